package aws

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	classicKey = kindClassic + ":" + webName
	revokeKey  = "revoke:sg-nodes:sg-elb:false"
)

func keeping(entries ...string) sweep.Request {
	req := request()
	req.Keep = entries
	return req
}

func TestRuleGoesOnlyOnceItsGroupIsFree(t *testing.T) {
	e := classicLeak()
	e.addRule("sgr-own", "sg-nodes", "sg-nodes", "")
	plan := e.Judge(request())
	wantChanges(t, plan, webName, "sg-elb", "sgr-elb")
	wantOrder(t, plan, classicKey, "drain:load balancer "+webName, revokeKey, "security_group:sg-elb")
	if kept := wantKept(t, plan, "sg-nodes", "no Kubernetes controller"); !kept.Blocking || kept.Unresolved() {
		t.Errorf("the nodes' group should only warn: %+v", kept)
	}
}

func TestKeptBalancerKeepsItsGroupAndRule(t *testing.T) {
	for _, entry := range []string{webName, webName + ".classic.example", "arn:aws:elasticloadbalancing:us-east-1:1:loadbalancer/" + webName} {
		plan := classicLeak().Judge(keeping(entry, "typo"))
		wantChanges(t, plan)
		if wantKept(t, plan, "sg-elb", "which is kept"); len(plan.Unresolved()) > 0 || !slices.Equal(plan.UnmatchedKeep, []string{"typo"}) {
			t.Errorf("%s: unresolved %v, unmatched %v", entry, plan.Unresolved(), plan.UnmatchedKeep)
		}
	}
	wantChanges(t, classicLeak().Judge(keeping("sg-nodes")), webName, "sg-elb", "sgr-elb")
	wantChanges(t, classicLeak().Judge(keeping("sgr-elb")), webName)
}

func TestForeignHolderFailsTheSweep(t *testing.T) {
	e := classicLeak()
	e.interfaces = append(e.interfaces, netInterface{resource: object(kindInterface, "eni-rds", "", "RDS", nil), managed: true, groups: []string{"sg-elb"}})
	plan := e.Judge(request())
	wantChanges(t, plan, webName)
	if !wantKept(t, plan, "sg-elb", "eni-rds").Unresolved() || wantKept(t, plan, "eni-rds", "AWS service").Unresolved() {
		t.Errorf("only the group should be unresolved: %+v", plan.Kept)
	}
}

func TestCycleCostsOneRevocation(t *testing.T) {
	e := emptyEstate()
	e.addClassicGroup("sg-a", webName, owned("c1"))
	e.addClassicGroup("sg-b", apiName, owned("c1"))
	e.addRule("sgr-ab", "sg-a", "sg-b", "")
	e.addRule("sgr-ba", "sg-b", "sg-a", "").egress = true
	e.addRule("sgr-aa", "sg-a", "sg-a", "")
	plan := e.Judge(request())
	wantChanges(t, plan, "sg-a", "sg-b")
	wantOrder(t, plan, "revoke:sg-b:sg-a:true", "security_group:sg-a", "security_group:sg-b")
	if len(plan.Steps) != 3 {
		t.Errorf("want 3 steps: %v", plan.Steps)
	}
}

func TestEvidenceIsRecordedOnlyWhenItWouldBeLost(t *testing.T) {
	e := classicLeak()
	e.groups[1].tags = nil
	e.addNLB()
	plan := e.Judge(request())
	wantChanges(t, plan, webName, "sg-elb", "sgr-elb", nlbLabel, "tg-web", "sgr-client", "sgr-mtu")
	wantOrder(t, plan, "evidence:sg-elb", classicKey)
	wantOrder(t, plan, "evidence:sgr-client", e.balancers[1].key(), "revoke:sg-nodes:"+webName+":false")

	e.groups[0].tags, e.groups[1].tags = owned("c1"), owned("c1")
	if slices.ContainsFunc(e.Judge(request()).Steps, func(s sweep.Step) bool { _, tags := s.Op.(tagging); return tags }) {
		t.Error("it tags what its group's tag proves")
	}
}

func TestNLBRulesWithoutTheirBalancer(t *testing.T) {
	build := func(holder tags) *estate {
		e := emptyEstate()
		e.addGroup("sg-nodes", "nodes", "", holder)
		e.addNLB()
		e.balancers, e.targetGroups = nil, nil
		return e
	}
	wantChanges(t, build(owned("c1")).Judge(request()), "sgr-client", "sgr-mtu")
	wantChanges(t, build(nil).Judge(request()))
	wantChanges(t, build(tags{"kubernetes.io/cluster/c1": "shared"}).Judge(request()))
	wantChanges(t, build(nil).Judge(request(sweep.Unattributed)), "sgr-client", "sgr-mtu")
	wantChanges(t, build(owned("c2")).Judge(request(sweep.Unattributed)))

	e := build(owned("c1"))
	e.addBalancer(newTestBalancer(typeNetwork, apiName, serviceTags("c2")))
	e.addRule("sgr-other", "sg-nodes", "", "kubernetes.io/rule/nlb/health="+apiName)
	wantChanges(t, e.Judge(request()), "sgr-client")
}

func TestOptIns(t *testing.T) {
	for optIn, add := range map[string]func(*estate) string{
		customNamed: func(e *estate) string {
			return e.addBalancer(newTestBalancer(typeApplication, "edge", stackTags("c1", ingressStack, "a/b", "LoadBalancer")))
		},
		protectedBalancers: func(e *estate) string {
			b := newTestBalancer(typeNetwork, webName, serviceTags("c1"))
			b.protected = true
			return e.addBalancer(b)
		},
		sweep.Unattributed: func(e *estate) string { return e.addCNI("eni-1", "i-0a", nil).ID },
		sweep.Volumes:      func(e *estate) string { e.addVolume("vol-1", owned("c1")); return "vol-1" },
		sweep.Snapshots: func(e *estate) string {
			e.snapshots = []resource{{kind: kindSnapshot, ID: "snap-1", tags: owned("c1").with("CSIVolumeSnapshotName", "s")}}
			return "snap-1"
		},
		karpenterNodes: func(e *estate) string { return e.addMachine("i-0a", "running", karpenterTags("c1")).ID },
	} {
		t.Run(optIn, func(t *testing.T) {
			e := emptyEstate()
			id := add(e)
			others := slices.DeleteFunc(sweep.OptInNames(Cloud()), func(name string) bool { return name == optIn })
			plan := e.Judge(request(others...))
			wantChanges(t, plan)
			if kept := wantKept(t, plan, id, ""); kept.OptIn != optIn {
				t.Errorf("kept with opt-in %q", kept.OptIn)
			}
			req := request(optIn)
			wantChanges(t, e.Judge(req), id)
			req.Keep = []string{id}
			wantChanges(t, e.Judge(req))
		})
	}
}

func TestKarpenterNodeBlocksUnlessTheControlPlaneRuns(t *testing.T) {
	e := emptyEstate()
	e.addMachine("i-0a", "running", karpenterTags("c1"))
	plan := e.Judge(request())
	if len(plan.Unresolved()) != 1 || plan.Signs[0].OptIn != karpenterNodes {
		t.Errorf("without a control plane: %+v", plan)
	}
	if state := e.Judge(request(karpenterNodes)).State(); state != sweep.Gone {
		t.Errorf("opted in, the cluster is %s", state)
	}
	e.controlPlanes = []controlPlane{{"c1", testVPC, "ACTIVE"}}
	if unresolved := e.Judge(request()).Unresolved(); len(unresolved) > 0 {
		t.Errorf("under a control plane: %+v", unresolved)
	}
	wantOrder(t, e.Judge(request(karpenterNodes)), "gone:cluster", "instance:i-0a")
}

func TestSignsOfLife(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*estate)
		want   sweep.ClusterState
	}{
		"EKS":                {func(e *estate) { e.controlPlanes = []controlPlane{{"c1", testVPC, "ACTIVE"}} }, sweep.Running},
		"EKS deleting":       {func(e *estate) { e.controlPlanes = []controlPlane{{"c1", testVPC, "DELETING"}} }, sweep.Stopping},
		"EKS in another VPC": {func(e *estate) { e.controlPlanes = []controlPlane{{"c1", "vpc-2", "ACTIVE"}} }, sweep.Gone},
		"stopped node":       {func(e *estate) { e.addMachine("i-0a", "stopped", owned("c1")) }, sweep.Running},
		"terminating node":   {func(e *estate) { e.addMachine("i-0a", "shutting-down", owned("c1")) }, sweep.Stopping},
		"another's node":     {func(e *estate) { e.addMachine("i-0a", "running", owned("c2")) }, sweep.Gone},
		"bastion":            {func(e *estate) { e.addMachine("i-0a", "running", nil, "sg-nodes") }, sweep.Gone},
		"in the ELB's group": {func(e *estate) { e.addMachine("i-0a", "running", nil, "sg-elb") }, sweep.Running},
		"in the nodes' group": {func(e *estate) {
			e.groups[0].tags = owned("c1")
			e.addMachine("i-0a", "running", nil, "sg-nodes")
		}, sweep.Running},
		"member":      {func(e *estate) { e.balancers[0].members = []string{e.addMachine("i-0a", "running", nil).ID} }, sweep.Running},
		"dead member": {func(e *estate) { e.balancers[0].members = []string{"i-0a"} }, sweep.Gone},
		"target by address": {func(e *estate) {
			e.addNLB()
			e.targetGroups[0].members = []string{"ip-" + e.addMachine("i-0a", "running", nil).ID}
		}, sweep.Running},
		"holds a volume": {func(e *estate) { e.addVolume("vol-1", owned("c1"), e.addMachine("i-0a", "running", nil).ID) }, sweep.Running},
	} {
		e := classicLeak()
		test.change(e)
		if got := e.Judge(request()).State(); got != test.want {
			t.Errorf("%s: the cluster is %s, want %s", name, got, test.want)
		}
	}
}

func TestEKSGroupGoesOnlyAfterTheCluster(t *testing.T) {
	e := emptyEstate()
	e.addGroup("sg-eks", "eks-cluster-sg-c1-1", "", owned("c1").with(eksClusterKey, "c1"))
	wantChanges(t, e.Judge(request()), "sg-eks")
	e.controlPlanes = []controlPlane{{"c1", testVPC, "DELETING"}}
	wantOrder(t, e.Judge(request()), "gone:eks", "security_group:sg-eks")
	for _, vpc := range []string{testVPC, "vpc-2"} {
		e.controlPlanes = []controlPlane{{"c1", vpc, "ACTIVE"}}
		wantChanges(t, e.Judge(request()))
	}
}

func TestLifeElsewhereGuardsWhatIsNotProven(t *testing.T) {
	e := emptyEstate()
	e.addVolume("vol-1", owned("c1"))
	e.addCNI("eni-1", "i-0a", nil)
	e.addMachine("i-0b", "running", owned("c2"))
	e.machines = append(e.machines, machine{resource: resource{kind: kindInstance, ID: "i-0c", vpc: "vpc-2", tags: owned("c1")}, state: "stopped"})
	plan := e.Judge(request(sweep.Volumes, sweep.Unattributed))
	wantChanges(t, plan)
	wantKept(t, plan, "vol-1", "same name")
	wantKept(t, plan, "eni-1", "i-0b")
}

func TestInterfacesOfADeletedBalancerAreAwaited(t *testing.T) {
	e := emptyEstate()
	e.addBalancer(newTestBalancer(typeNetwork, webName, nil))
	e.addBalancer(newTestBalancer(typeNetwork, "mine", nil))
	e.balancers = nil
	plan := e.Judge(request())
	if len(plan.Steps) != 1 || plan.Writes() || plan.Steps[0].Awaits[0].ID != "eni-"+nlbLabel {
		t.Errorf("want one wait: %+v", plan.Steps)
	}
	wantKept(t, plan, "eni-net/mine/1", "")
}

func TestFrontendGoesBeforeItsTarget(t *testing.T) {
	e := emptyEstate()
	stack := stackTags("c1", ingressStack, "a/b", "LoadBalancer")
	alb := newTestBalancer(typeApplication, ingressName(stack, "a/b", "internal"), stack)
	nlb := newTestBalancer(typeNetwork, alb.name+"-nlb", stack.with(ingressStack+"/resource", "FrontendNlb"))
	e.balancers = []balancer{alb, nlb}
	e.addTargetGroup("tg-alb", "k8s-a-b-0123456789", stack, nlb.ID).ofBalancers = true
	wantOrder(t, e.Judge(request()), nlb.key(), "target_group:tg-alb", alb.key())
}

func TestRoutes(t *testing.T) {
	e := emptyEstate()
	dead := []route{{"10.244.1.0/24", "i-0a", "eni-1"}, {"10.244.2.0/24", "", "eni-2"}, {"0.0.0.0/0", "i-0a", ""}}
	e.tables = []routeTable{
		{object(kindTable, "rtb-1", "", "", owned("c1")), dead},
		{object(kindTable, "rtb-2", "", "", owned("c2")), []route{{"10.244.3.0/24", "i-0a", ""}}},
	}
	if kept := wantKept(t, e.Judge(request()), "rtb-1_10.244.1.0/24", "next hop"); kept.Needs != "pod_cidrs" {
		t.Errorf("it needs %q", kept.Needs)
	}
	req := request()
	req.PodCIDRs = []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16")}
	wantChanges(t, e.Judge(req), "10.244.1.0/24", "10.244.2.0/24")
	e.addMachine("i-0a", "running", nil)
	plan := e.Judge(req)
	wantOrder(t, plan, "gone:i-0a", "route:rtb-1_10.244.1.0/24")
	if plan.State() != sweep.Running {
		t.Error("a pod route's next hop is no sign of life")
	}
}

func TestSurveyPlacesEachCluster(t *testing.T) {
	e := classicLeak()
	e.vpc, e.vpcs = "", append(e.vpcs, "vpc-2")
	e.addClassicGroup("sg-2", apiName, owned("c2"))
	e.groups[2].vpc = "vpc-2"
	e.addMachine("i-0a", "running", owned("c2")).vpc = "vpc-2"
	e.addMachine("i-0b", "running", owned("tidy"))
	e.addVolume("vol-1", owned("c3"))
	got := convert(e.survey(), func(s sweep.Sighting) [3]string { return [3]string{s.Name, s.Scope[scopeVPC], string(s.State)} })
	if want := [][3]string{{"c1", testVPC, "gone"}, {"c2", "vpc-2", "running"}, {"c3", testVPC, "gone"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMachineTerminatedBetweenListingsHoldsNothing(t *testing.T) {
	e := classicLeak()
	e.addMachine("i-0a", "running", nil, "sg-elb").vpc = "vpc-2"
	e.interfaces[1].ephemeral = true
	e.addVolume("vol-1", owned("c1"), "i-0a")
	wantKept(t, e.Judge(request(sweep.Volumes)), "vol-1", "not in the VPC")

	e.machines = nil
	plan := e.Judge(request(sweep.Volumes))
	wantChanges(t, plan, webName, "sg-elb", "sgr-elb", "vol-1")
	wantOrder(t, plan, "drain:instance i-0a", revokeKey)
}
