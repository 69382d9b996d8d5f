package azure

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// running is c1 with one node, and a healthy Service 9 on its public load balancer.
type running struct {
	*estate

	public *balancer
	live   sweep.Workloads
}

func newRunning() *running {
	r := &running{estate: newEstate(), live: sweep.Workloads{Now: time.Unix(1e9, 0)}}
	r.req.OrphansOnly, r.req.MinAge = true, time.Hour
	r.public = r.lb("home", "c1", "c1")
	r.public.serve(9, r.madeIP("home", "c1", 9), "c1")
	r.live.Nodes = []sweep.Node{nodeOn(r.vm("home", "n", "10.0.1.1", r.public)), {Name: "virtual"}}
	r.service(9, "203.0.113.1")
	return r
}

func nodeOn(vm *provisioned) sweep.Node {
	return sweep.Node{Name: vm.Name, ProviderID: "azure://" + vm.ID}
}

func (r *running) service(n int, addresses ...string) *sweep.Owner {
	r.live.Owners = append(r.live.Owners, sweep.Owner{
		Kind: sweep.Service, Namespace: "ns", Name: fmt.Sprint("s", n), UID: uid(n)[1:] + "0",
		Changed: r.live.Now.Add(-2 * time.Hour), WantsBalancer: true, Addresses: addresses,
	})
	return &r.live.Owners[len(r.live.Owners)-1]
}

func (r *running) leak() { r.public.serve(1, r.madeIP("home", "c1", 1), "c1") }

func TestOrphans(t *testing.T) {
	const leaked = "-c1-U1" + service1
	for _, c := range []struct {
		name, want string
		build      func(r *running)
	}{
		{"none", "", func(r *running) {
			r.include(sweep.Volumes, sweep.Unattributed).disk("pvc")
			r.route("gone____102441024", "10.244.1.0/24", "10.0.3.1")
			r.allow(allowRule, "203.0.113.1", "10.5.5.5")
		}},
		{"the Service is gone", leaked + "~203.0.113.2", func(r *running) {
			r.leak()
			r.allow(allowRule, "203.0.113.1", "203.0.113.2")
		}},
		{"recreated", leaked, func(r *running) { r.leak(); r.service(2, "198.51.100.1").Name = "s1" }},
		{"being recreated", "", func(r *running) { r.leak(); r.service(2).Name = "s1" }},
		{"no longer a load balancer", leaked, func(r *running) { r.leak(); r.service(1).WantsBalancer = false }},
		{"being deleted", "", func(r *running) { r.leak(); r.service(1, "198.51.100.1").Deleting = true }},
		{"moved to a user's address", "-c1-U1", func(r *running) {
			r.madeIP("extra", "c1", 1)
			r.public.serve(1, r.ip("extra", "mine"), "c1")
			r.service(1, "203.0.113.3")
		}},
		{"moved just now", "", func(r *running) { r.madeIP("home", "c1", 1); r.service(1, "198.51.100.1").Changed = r.live.Now }},
		{"young", "", func(r *running) {
			r.leak()
			r.ages = []dated{{r.publicIPs[1].ref, r.live.Now.Add(-time.Minute)}}
		}},
		{"asked for by name", "", func(r *running) {
			r.madeIP("home", "c1", 1)
			r.service(2, "198.51.100.1").Annotations = tagged("service.beta.kubernetes.io/azure-pip-name", "c1-"+uid(1))
		}},
		{"its frontend is shared with a living Service", "~U1-TCP-80 ~probe:U1-TCP-80", func(r *running) {
			r.public.rule(uid(2)+"-TCP-81", r.public.serve(1, r.madeIP("home", "c1", 1), "c1"), "c1")
			r.service(2, "203.0.113.2")
			r.allow(allowRule, "203.0.113.2")
		}},
		{"the internal load balancer outlived it", "-c1-internal ~set ~0", func(r *running) {
			r.scaleSet("home", "set", 1, r.internal("home"))
			r.live.Nodes = append(r.live.Nodes, sweep.Node{ProviderID: "azure://" + r.instances[0].ID})
		}},
		{"another internal Service is on its way", "", func(r *running) {
			r.internal("home")
			r.service(2).Annotations = tagged("service.beta.kubernetes.io/azure-load-balancer-internal", "true")
		}},
		{"a namesake's load balancer on an address in this group", "=lb =c1-U1", func(r *running) {
			lb := r.lb("extra", "lb", "c1")
			lb.serve(1, r.madeIP("home", "c1", 1), "c1")
			r.vm("extra", "stranger", "10.0.1.2", lb)
		}},
		{"a namesake's address", "=c1-U1", func(r *running) { r.include(sweep.Unscoped).madeIP("extra", "c1", 1) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRunning()
			c.build(r)
			plan, err := r.JudgeOrphans(r.req, r.live)
			if err != nil {
				t.Fatal(err)
			}
			checkPlan(t, plan, c.want+" running")
		})
	}
}

func TestOrphansNeedThisClustersNodes(t *testing.T) {
	for name, node := range map[string]func(r *running) sweep.Node{
		"on another cloud": func(*running) sweep.Node { return sweep.Node{ProviderID: "aws:///a/i-1"} },
		"in another group": func(r *running) sweep.Node { return nodeOn(r.vm("extra", "x", "10.0.1.2", nil)) },
		"in no pool":       func(r *running) sweep.Node { return nodeOn(r.vm("home", "x", "10.0.1.2", nil)) },
		"in a neighbour's pool": func(r *running) sweep.Node {
			other := r.lb("home", "c2", "c2")
			other.serve(2, nil, "c2")
			return nodeOn(r.vm("home", "x", "10.0.1.2", other))
		},
	} {
		r := newRunning()
		r.live.Nodes = []sweep.Node{node(r)}
		_, err := r.JudgeOrphans(r.req, r.live)
		if _, refused := errors.AsType[*sweep.WrongClusterError](err); !refused {
			t.Errorf("a node %s: got %v", name, err)
		}
	}
}

func TestSurveyNamesEachClusterInItsGroup(t *testing.T) {
	e := newEstate()
	local := e.localPool("10.0.1.1")
	local.serve(1, e.madeIP("ips", "c1", 1), "c1")
	local.serve(2, nil, "ns-web")
	e.shared()
	e.madeIP("old", "c2", 3)
	e.ip("users", "mine", "k8s-azure-cluster-name", "c3", "service", "ns/a")
	const want = "[{home map[c1:true]} {old map[c2:true]}]"
	if got := fmt.Sprint(suspects(e.balancers, e.publicIPs)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
