package azure

import (
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func TestPublicIPs(t *testing.T) {
	tags := []string{"k8s-azure-cluster-name", "c1", "k8s-azure-service", "ns/a,ns/b"}
	long := strings.Repeat("x", 60)
	cut := func(e *estate, name string) {
		e.req.ClusterName = long
		e.ip("home", name, "k8s-azure-cluster-name", long, "k8s-azure-service", "ns/a")
	}
	checkVerdicts(t, []verdict{
		{"shared, dual-stack and from a prefix", "-c1-U1 -c1-U1-IPv6 -c1-U2-prefix", func(e *estate) {
			e.ip("home", "c1-"+uid(1), tags...)
			e.ip("home", "c1-"+uid(1)+"-IPv6", tags...)
			e.ip("home", "c1-"+uid(2)+"-prefix", tags...)
		}},
		{"legacy tags", "-c1-U1", func(e *estate) { e.ip("home", "c1-"+uid(1), "Kubernetes-Cluster-Name", "c1", "service", "ns/a") }},
		{"a user's, with the tags", "=ingress-ip =c1-web =c1-a1 =U1", func(e *estate) {
			for _, name := range []string{"ingress-ip", "c1-web", "c1-a1", uid(1)} {
				e.ip("home", name, tags...)
			}
		}},
		{"a user's, on the controller's frontend", "-c1 =ingress-ip ~allow", func(e *estate) {
			e.lb("home", "c1", "c1").serve(1, e.ip("extra", "ingress-ip"), "c1")
			e.allow(allowRule, "203.0.113.1")
		}},
		{"a user's with another cluster's tag, on the controller's frontend", "-c1 =ingress-ip", func(e *estate) {
			e.lb("home", "c1", "c1").serve(1, e.ip("home", "ingress-ip", "k8s-azure-cluster-name", "c2"), "c1")
		}},
		{"a user's service tag", "=c1-U1", func(e *estate) { e.ip("home", "c1-"+uid(1), tags[0], "c1", "service", "billing") }},
		{"another cluster's tag", "", func(e *estate) {
			e.include(sweep.Unattributed).ip("home", "c1-"+uid(1), tags[0], "C1", tags[2], "ns/a")
		}},
		{"no cluster tag", "=c1-U1?unattributed", func(e *estate) { e.ip("home", "c1-"+uid(1), "service", "ns/a") }},
		{"no cluster tag, opted in", "-c1-U1", func(e *estate) { e.include(sweep.Unattributed).ip("home", "c1-"+uid(1), "service", "ns/a") }},
		{"no cluster tag, on its frontend", "-c1 -c1-U1", func(e *estate) {
			e.lb("home", "c1", "c1").serve(1, e.ip("home", "c1-"+uid(1), "service", "ns/a"), "c1")
		}},
		{"on a NAT gateway", "=c1-U1", func(e *estate) { e.madeIP("home", "c1", 1).Properties.NatGateway.ID = "nat" }},
		{"on Terraform's frontend", "=c1-U1", func(e *estate) { e.shared().front("mine", e.madeIP("home", "c1", 1), "") }},
		{"on a frontend that has just gone", "-c1-U1 -c1-U2 =c1-U3", func(e *estate) {
			e.req.Scope[argExtraGroups] = []string{"Extra"}
			for n, group := range []string{"home", "extra", "unlisted"} {
				e.lb(group, "c1", "c1").serve(n+1, e.madeIP("home", "c1", n+1), "c1")
			}
			e.balancers = nil
		}},
		{"kept by address", "=c1-U1", func(e *estate) { e.keep("203.0.113.1").madeIP("home", "c1", 1) }},
		{"cut short by a long cluster name", "-" + long + "-abcdefabcdefab", func(e *estate) { cut(e, long+"-abcdefabcdefab") }},
		{"as long, but no UID", "=" + long + "-ingress-public", func(e *estate) { cut(e, long+"-ingress-public") }},
	})
}

func TestSecurityRules(t *testing.T) {
	const deny = "k8s-azure-lb_deny-all_IPv4"
	changed := func(change func(*securityRule)) func(*estate) {
		return func(e *estate) {
			e.internal("home")
			change(e.allow(allowRule, "10.0.0.1"))
		}
	}
	renamed := func(name string) func(*estate) { return changed(func(r *securityRule) { r.Name = name }) }
	const lb = "-c1-internal "
	checkVerdicts(t, []verdict{
		{"its last destination", lb + "~allow", changed(func(*securityRule) {})},
		{"one of two", lb + "~10.0.0.1 =allow?unattributed", changed(func(r *securityRule) {
			r.Properties.Destinations = []string{"10.0.0.1", "10.5.5.5"}
		})},
		{"a range", lb, changed(func(r *securityRule) { r.Properties.Destinations = []string{"10.0.0.1/24"} })},
		{"edited ports", lb, changed(func(r *securityRule) { r.Properties.Ports = []string{"22"} })},
		{"turned to deny", lb, changed(func(r *securityRule) { r.Properties.Access = "Deny" })},
		{"outbound", lb, changed(func(r *securityRule) { r.Properties.Direction = "Outbound" })},
		{"priority too low", lb, changed(func(r *securityRule) { r.Properties.Priority = 499 })},
		{"priority too high", lb, changed(func(r *securityRule) { r.Properties.Priority = 4097 })},
		{"a user's", lb, renamed("allow-web")},
		{"old and shared", lb + "~allow", renamed("shared-TCP-80-Internet")},
		{"deny-all", lb + "~allow", changed(func(r *securityRule) { r.Name, r.Properties.Access = deny, "Deny" })},
		{"deny-all turned to allow", lb, renamed(deny)},
		{"old, by UID", lb + "~U1-TCP-80-Internet", func(e *estate) {
			e.internal("home")
			e.allow(uid(1)+"-TCP-80-Internet", "*")
			e.allow(uid(2)+"-TCP-80-Internet", "*")
		}},
		{"an address that a neighbour also has", lb, func(e *estate) {
			e.internal("home")
			e.lb("home", "c2", "c2").serve(1, nil, "c2")
			e.allow(allowRule, "10.0.0.1")
		}},
		{"nobody's, opted in", "~allow", func(e *estate) { e.include(sweep.Unattributed).allow(allowRule, "10.5.5.5") }},
		{"nobody's, in a group that guards a machine", "=allow", func(e *estate) {
			e.include(sweep.Unattributed).allow(allowRule, "10.5.5.5")
			e.securityGroups[0].Properties.NetworkInterfaces = []ref{{"nic"}}
		}},
	})
}

func TestRoutes(t *testing.T) {
	const name, pods = "n1____102441024", "10.244.1.0/24"
	checkVerdicts(t, []verdict{
		{"through a deleted node", "~" + name, func(e *estate) { e.route(name, pods, "10.9.0.1") }},
		{"through a node", "running =" + name, func(e *estate) {
			e.route(name, pods, "10.0.2.0")
			e.scaleSet("elsewhere", "set", 1, nil)
		}},
		{"without pod ranges", "=" + name + "?pod_cidrs", func(e *estate) {
			e.route(name, pods, "10.0.1.1")
			e.req.PodCIDRs = nil
		}},
		{"outside the pod ranges", "", func(e *estate) { e.route("n1____102451024", "10.245.1.0/24", "10.0.1.1") }},
		{"to a gateway", "", func(e *estate) { e.route(name, pods, "10.0.1.1").Properties.NextHopType = "VirtualNetworkGateway" }},
		{"with no hop", "", func(e *estate) { e.route(name, pods, "") }},
		{"the older name", "~n1", func(e *estate) { e.route("n1", pods, "10.0.1.1") }},
		{"to a firewall", "=fw =____102441024", func(e *estate) {
			e.route("fw", pods, "10.9.0.4")
			e.route("____102441024", pods, "10.9.0.4")
		}},
		{"for the whole pod range", "=all", func(e *estate) { e.route("all", "10.244.0.0/16", "10.0.1.1") }},
		{"to Terraform's frontend", "=nva", func(e *estate) {
			e.route("nva", pods, "10.0.9.9")
			e.shared()
		}},
	})
}

func TestStorage(t *testing.T) {
	checkVerdicts(t, []verdict{
		{"not opted in", "=pvc?volumes", func(e *estate) { e.include(sweep.Snapshots).disk("pvc") }},
		{"opted in", "-pvc", func(e *estate) { e.include(sweep.Volumes).disk("pvc") }},
		{"a snapshot", "-snap", func(e *estate) {
			e.include(sweep.Snapshots).disk("snap").Properties.DiskState = ""
			e.disks, e.snapshots = nil, e.disks
		}},
		{"a user's", "", func(e *estate) { e.include(sweep.Volumes).disk("pvc").Tags = tagged("created-by", "terraform") }},
		{"being exported", "=pvc", func(e *estate) { e.include(sweep.Volumes).disk("pvc").Properties.DiskState = "ActiveSAS" }},
		{"held", "=pvc running", func(e *estate) { e.include(sweep.Volumes).disk("pvc").ManagedByExtended = []string{"vm"} }},
		{"beside a living neighbour", "=pvc", func(e *estate) {
			e.include(sweep.Volumes).disk("pvc")
			other := e.lb("home", "c2", "c2")
			other.serve(2, nil, "c2")
			e.vm("home", "n", "10.0.1.1", other)
		}},
	})
}

func FuzzPublicIPNames(f *testing.F) {
	f.Add("c1", "c1-"+uid(1)+"-IPv6", "c1", "ns/a")
	f.Add(strings.Repeat("x", 80), strings.Repeat("x", 75), "", "ns/a, ns/b")
	f.Fuzz(func(t *testing.T, cluster, name, clusterTag, serviceTag string) {
		ip := newEstate().ip("home", name, "k8s-azure-cluster-name", clusterTag, "k8s-azure-service", serviceTag)
		found, made := ip.madeFor(cluster)
		switch {
		case !made:
		case clusterTag != "" && clusterTag != cluster, !strings.Contains(serviceTag, "/"):
			t.Errorf("claimed with tags %q and %q", clusterTag, serviceTag)
		case len(name) < cutNameLength && (len(found) != 32 || !strings.HasPrefix(name, cluster+"-"+found)):
			t.Errorf("claimed %q for %q, with UID %q", name, cluster, found)
		}
	})
}

func FuzzPartNames(f *testing.F) {
	f.Add(uid(1) + "-subnet-TCP-80-IPv6")
	f.Add(uid(1) + "-TCP-80-10.0.0.0_8")
	f.Fuzz(func(t *testing.T, name string) {
		for _, found := range []string{uidIn(frontendShape, name), uidIn(ruleShape, name), uidIn(oldRuleShape, name)} {
			if found != "" && (len(found) != 32 || strings.Trim(found, "0123456789abcdef") != "" || !strings.HasPrefix(name+"-", found+"-")) {
				t.Errorf("found UID %q in %q", found, name)
			}
		}
	})
}

func FuzzIDs(f *testing.F) {
	f.Add(exampleNetwork + "routeTables/nodes")
	f.Add("/providers/")
	check := checkNetworkID("routeTables")
	f.Fuzz(func(t *testing.T, id string) {
		k, action := keyOf(id), actionOn(id, "read")
		if !k.within(k.group()) || len(shortID(id)) > len(id) {
			t.Errorf("%q has group %q and short form %q", id, k.group(), shortID(id))
		}
		if check(id) == nil && (k.cut(resourceDepth) != k || strings.ContainsAny(id, "?#% ")) {
			t.Errorf("accepted %q, which needs %s", id, action)
		}
	})
}
