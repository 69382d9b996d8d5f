package aws

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep/sweeptest"
)

const (
	testVPC = "vpc-0a1b2c3d"
	webUID  = "11111111-2222-3333-4444-555555555555"
	webName = "a1111111122223333444455555555555"
	apiName = "a9999999922223333444455555555555"
)

var testNow = time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)

func owned(cluster string) tags { return tags{"kubernetes.io/cluster/" + cluster: "owned"} }

// with returns a copy with the pairs added. An empty value removes its key.
func (t tags) with(pairs ...string) tags {
	changed := tags{}
	maps.Copy(changed, t)
	for pair := range slices.Chunk(pairs, 2) {
		if changed[pair[0]] = pair[1]; pair[1] == "" {
			delete(changed, pair[0])
		}
	}
	return changed
}

func stackTags(cluster, prefix, stack, role string) tags {
	return tags{"elbv2.k8s.aws/cluster": cluster, prefix + "/stack": stack, prefix + "/resource": role}
}

func karpenterTags(cluster string) tags {
	return owned(cluster).with("karpenter.sh/nodepool", "default", "eks:eks-cluster-name", cluster)
}

func object(kind, id, name, description string, t tags) resource {
	return resource{kind: kind, ID: id, name: name, description: description, vpc: testVPC, tags: t}
}

func emptyEstate() *estate {
	return &estate{region: "us-east-1", vpc: testVPC, vpcs: []string{testVPC}}
}

func newTestBalancer(typ, name string, t tags, groups ...string) balancer {
	kind, id := kindClassic, name
	if typ != typeClassic {
		kind, id = kindBalancer, fmt.Sprintf("arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/%.3s/%s/1", typ, name)
	}
	return balancer{
		resource: object(kind, id, name, "", t), typ: typ, scheme: "internal", groups: groups,
		host: name + "." + typ + ".example", created: testNow.Add(-2 * time.Hour),
	}
}

// addBalancer adds one with an interface, and returns its short ID.
func (e *estate) addBalancer(b balancer) string {
	label := shortID(b.ID)
	e.balancers = append(e.balancers, b)
	e.interfaces = append(e.interfaces, netInterface{
		resource: object(kindInterface, "eni-"+label, "", "ELB "+label, nil), managed: true, groups: b.groups,
	})
	return label
}

func (e *estate) addGroup(id, name, description string, t tags) {
	e.groups = append(e.groups, group{resource: object(kindGroup, id, name, description, t)})
}

func (e *estate) addRule(id, holderID, peer, description string) *rule {
	g := &e.groups[slices.IndexFunc(e.groups, func(g group) bool { return g.ID == holderID })]
	g.rules = append(g.rules, rule{resource: object(kindRule, id, "", description, nil), holder: holderID, peer: peer, port: "30080"})
	return &g.rules[len(g.rules)-1]
}

func (e *estate) addClassicGroup(id, name string, t tags) {
	e.addGroup(id, "k8s-elb-"+name, "Security group for Kubernetes ELB "+name+" (shop/web)", t)
}

func (e *estate) addTargetGroup(id, name string, t tags, balancers ...string) *targetGroup {
	e.targetGroups = append(e.targetGroups, targetGroup{resource: object(kindTargetGroup, id, name, "", t), balancers: balancers})
	return &e.targetGroups[len(e.targetGroups)-1]
}

func (e *estate) addMachine(id, state string, t tags, groups ...string) *machine {
	e.machines = append(e.machines, machine{resource: object(kindInstance, id, "", "", t), state: state, groups: groups})
	e.interfaces = append(e.interfaces, netInterface{
		resource: object(kindInterface, "eni-"+id, "", "", nil), machine: id, primary: true, groups: groups, addresses: []string{"ip-" + id},
	})
	return &e.machines[len(e.machines)-1]
}

func (e *estate) addCNI(id, node string, t tags, groups ...string) *netInterface {
	e.interfaces = append(e.interfaces, netInterface{
		resource:  object(kindInterface, id, "", "aws-K8S-"+node, t.with("node.k8s.amazonaws.com/instance_id", node)),
		available: true, groups: groups,
	})
	return &e.interfaces[len(e.interfaces)-1]
}

func (e *estate) addVolume(id string, t tags, machines ...string) {
	r := resource{kind: kindVolume, ID: id, tags: t.with("CSIVolumeName", "pvc-1")}
	e.volumes = append(e.volumes, volume{resource: r, machines: machines})
}

func serviceTags(cluster string) tags { return owned(cluster).with(serviceNameKey, "shop/web") }

// classicLeak is a classic load balancer, its group, and the rule in an untagged node group.
func classicLeak() *estate {
	e := emptyEstate()
	e.addGroup("sg-nodes", "nodes", "", nil)
	e.addClassicGroup("sg-elb", webName, owned("c1"))
	e.addRule("sgr-elb", "sg-nodes", "sg-elb", "")
	e.addBalancer(newTestBalancer(typeClassic, webName, serviceTags("c1"), "sg-elb"))
	return e
}

const nlbLabel = "net/" + webName + "/1"

// addNLB adds the Service's network load balancer, target group, and rules in sg-nodes.
func (e *estate) addNLB() {
	b := newTestBalancer(typeNetwork, webName, serviceTags("c1"))
	e.addBalancer(b)
	e.addTargetGroup("tg-web", "k8s-shop-web-0123456789", serviceTags("c1"), b.ID).ports = []string{"30080"}
	e.addRule("sgr-client", "sg-nodes", "", "kubernetes.io/rule/nlb/client="+webName)
	e.addRule("sgr-mtu", "sg-nodes", "", "kubernetes.io/rule/nlb/mtu")
}

func request(include ...string) sweep.Request {
	return sweep.Request{ClusterName: "c1", Scope: sweep.Values{scopeVPC: {testVPC}}, Include: include}
}

// changes returns the short IDs of all that a plan deletes or removes, sorted.
func changes(plan sweep.Plan) []string {
	ids := convert(plan.Leftovers(), func(o sweep.Object) string { return shortID(o.ID) })
	ids = append(ids, convert(plan.References(), func(r sweep.Reference) string { return r.ID })...)
	slices.Sort(ids)
	return ids
}

func wantChanges(t *testing.T, plan sweep.Plan, want ...string) {
	t.Helper()
	if err := sweeptest.CheckPlan(Cloud(), plan); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), changes(plan), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
}

func wantKept(t *testing.T, plan sweep.Plan, id, reason string) sweep.Kept {
	t.Helper()
	for _, kept := range plan.Kept {
		if shortID(kept.ID) == id && strings.Contains(kept.Reason, reason) {
			return kept
		}
	}
	t.Fatalf("%s is not kept because %q: %+v", id, reason, plan.Kept)
	return sweep.Kept{}
}

// waitsFor reports whether a step waits for another, directly or not.
func waitsFor(plan sweep.Plan, key, earlier string) bool {
	i := slices.IndexFunc(plan.Steps, func(s sweep.Step) bool { return s.Key == key })
	return i >= 0 && slices.ContainsFunc(plan.Steps[i].After, func(k string) bool { return k == earlier || waitsFor(plan, k, earlier) })
}

func wantOrder(t *testing.T, plan sweep.Plan, keys ...string) {
	t.Helper()
	for i, key := range keys[1:] {
		if !waitsFor(plan, key, keys[i]) {
			t.Errorf("%s does not wait for %s", key, keys[i])
		}
	}
}
