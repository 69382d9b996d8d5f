package aws

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const typeAnnotation = "service.beta.kubernetes.io/aws-load-balancer-type"

var (
	classicHost = webName + ".classic.example"
	nlbHost     = webName + ".network.example"
	classicAll  = []string{webName, "sg-elb", "sgr-elb"}
	nlbAll      = []string{nlbLabel, "tg-web", "sgr-client"}
)

// owner returns a settled shop/web, with the changes applied.
func owner(kind sweep.OwnerKind, address string, changes ...func(*sweep.Owner)) sweep.Owner {
	o := sweep.Owner{
		Kind: kind, Namespace: "shop", Name: "web", UID: webUID, WantsBalancer: true,
		Addresses: []string{address}, Changed: testNow.Add(-2 * time.Hour),
	}
	for _, change := range changes {
		change(&o)
	}
	return o
}

func recreated(o *sweep.Owner) { o.UID = "77777777-2222-3333-4444-555555555555" }
func clusterIP(o *sweep.Owner) { o.WantsBalancer, o.Addresses = false, nil }
func deleting(o *sweep.Owner)  { o.Deleting = true }
func edited(o *sweep.Owner)    { o.Changed = testNow.Add(-time.Minute) }
func renamed(o *sweep.Owner)   { o.Name, o.UID = "other", "8" }
func classed(o *sweep.Owner)   { o.Class = "service.k8s.aws/nlb" }

func annotated(key, value string) func(*sweep.Owner) {
	return func(o *sweep.Owner) { o.Annotations = map[string]string{key: value} }
}

func finalized(name string) func(*sweep.Owner) {
	return func(o *sweep.Owner) { o.Finalizers = []string{name} }
}

func judgeOrphans(t *testing.T, e *estate, live sweep.Workloads) sweep.Plan {
	t.Helper()
	e.addMachine("i-0a", "running", owned("c1"))
	live.Now, live.Nodes = testNow, []sweep.Node{{Name: "n", ProviderID: "aws:///us-east-1a/i-0a"}}
	req := request(sweep.OptInNames(Cloud())...)
	req.OrphansOnly, req.MinAge = true, time.Hour
	plan, err := e.JudgeOrphans(req, live)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func bothTypes() *estate {
	e := classicLeak()
	e.addNLB()
	return e
}

func stackEstate(prefix, stack string) func() *estate {
	return func() *estate {
		e := emptyEstate()
		t := stackTags("c1", prefix, stack, "LoadBalancer")
		e.addGroup("sg-front", ingressName(t, stack, ""), managedDescription, t.with(prefix+"/resource", "ManagedLBSecurityGroup"))
		e.addGroup("sg-back", "k8s-traffic-c1-"+digest("c1"), backendDescription, tags{"elbv2.k8s.aws/cluster": "c1", "elbv2.k8s.aws/resource": "backend-sg"})
		b := newTestBalancer(typeApplication, ingressName(t, stack, "internal"), t, "sg-front", "sg-back")
		b.ID, b.host = "lb", "stack.example"
		e.addBalancer(b)
		e.addTargetGroup("tg-stack", "k8s-shop-web-0123456789", t, b.ID)
		return e
	}
}

func TestOrphans(t *testing.T) {
	stackAll := []string{"lb", "sg-front", "tg-stack"}
	ingress, grouped := stackEstate(ingressStack, "shop/web"), stackEstate(ingressStack, "public")
	gateway, stacked := stackEstate("gateway.k8s.aws.alb", "shop/web"), stackEstate("service.k8s.aws", "shop/web")
	twoControllers := func() *estate {
		e := stacked()
		e.addBalancer(newTestBalancer(typeClassic, webName, serviceTags("c1")))
		e.addBalancer(newTestBalancer(typeClassic, "mine", nil))
		return e
	}
	unbalanced := func(build func() *estate) func() *estate {
		return func() *estate {
			e := build()
			e.balancers, e.interfaces = nil, nil
			return e
		}
	}
	loose := func() *estate {
		e := emptyEstate()
		e.addTargetGroup("tg-web", "k8s-shop-web-0123456789", serviceTags("c1"))
		e.addGroup("sg-nlb", "k8s-shop-web-0123456789", managedDescription, owned("c1"))
		return e
	}
	service := func(address string, changes ...func(*sweep.Owner)) []sweep.Owner {
		return []sweep.Owner{owner(sweep.Service, address, changes...)}
	}
	other := func(kind sweep.OwnerKind, changes ...func(*sweep.Owner)) []sweep.Owner {
		return []sweep.Owner{owner(kind, "elsewhere", changes...)}
	}
	nlb, external := annotated(typeAnnotation, "nlb"), annotated(typeAnnotation, "external")
	for name, test := range map[string]struct {
		build  func() *estate
		owners []sweep.Owner
		want   []string
	}{
		"healthy":                   {classicLeak, service(classicHost), nil},
		"healthy, odd status":       {classicLeak, service("elsewhere"), nil},
		"healthy, balancer missing": {unbalanced(classicLeak), service(classicHost), nil},
		"healthy stack, spare target group": {func() *estate {
			e := stacked()
			e.targetGroups[0].balancers = nil
			return e
		}, service("stack.example"), nil},
		"gone":                          {classicLeak, nil, classicAll},
		"gone, address reused":          {classicLeak, service(classicHost, renamed), nil},
		"recreated":                     {classicLeak, service("new", recreated), classicAll},
		"just recreated":                {classicLeak, service("new", recreated, edited), nil},
		"ClusterIP":                     {classicLeak, service("", clusterIP), classicAll},
		"ClusterIP, being deleted":      {classicLeak, service("", clusterIP, deleting), nil},
		"switched to NLB":               {bothTypes, service(nlbHost, nlb), classicAll},
		"switched to classic":           {bothTypes, service(classicHost), nlbAll},
		"switch not published":          {bothTypes, service(classicHost, nlb), nil},
		"switch not made":               {classicLeak, service("elsewhere", nlb), nil},
		"moved by annotation":           {twoControllers, service("stack.example", external), []string{webName}},
		"moved by the old annotation":   {twoControllers, service("stack.example", annotated(typeAnnotation, "nlb-ip")), []string{webName}},
		"moved by class":                {twoControllers, service("stack.example", classed), []string{webName}},
		"moved to the cloud controller": {twoControllers, service(classicHost), stackAll},
		"points at a user's":            {twoControllers, service("mine.classic.example", external), nil},
		"no address yet":                {twoControllers, service("", external, func(o *sweep.Owner) { o.Addresses = nil }), nil},
		"unused, Service gone":          {loose, nil, []string{"tg-web", "sg-nlb"}},
		"unused, Service settled":       {loose, service("x"), []string{"tg-web", "sg-nlb"}},
		"unused, Service edited":        {loose, service("x", edited), nil},
		"Ingress gone":                  {ingress, other(sweep.Service), stackAll},
		"Ingress lives":                 {ingress, other(sweep.Ingress), nil},
		"Ingress lives, no balancer":    {unbalanced(ingress), other(sweep.Ingress), nil},
		"Gateway gone":                  {gateway, other(sweep.Ingress), stackAll},
		"Gateway lives":                 {gateway, other(sweep.Gateway), nil},
		"stack adopted":                 {stacked, other(sweep.Service, recreated), nil},
		"stack's Service is ClusterIP":  {stacked, other(sweep.Service, clusterIP), stackAll},
		"Service stack with no path":    {stackEstate("service.k8s.aws", "web"), nil, nil},
		"group empty":                   {grouped, other(sweep.Ingress, finalized("group.ingress.k8s.aws/private")), stackAll},
		"group by annotation":           {grouped, other(sweep.Ingress, annotated("alb.ingress.kubernetes.io/group.name", "public")), nil},
		"group by class":                {grouped, other(sweep.Ingress, finalized("group.ingress.k8s.aws/public")), nil},
		"an Ingress may be joining":     {grouped, other(sweep.Ingress, deleting), nil},
		"edited Ingress, other group":   {grouped, other(sweep.Ingress, edited), stackAll},
		"Ingress behind a Service's": {func() *estate {
			e := ingress()
			e.addBalancer(newTestBalancer(typeClassic, webName, serviceTags("c1")))
			return e
		}, append(service(classicHost), owner(sweep.Ingress, classicHost)), nil},
	} {
		t.Run(name, func(t *testing.T) {
			plan := judgeOrphans(t, test.build(), sweep.Workloads{Owners: test.owners})
			wantChanges(t, plan, test.want...)
			if len(plan.Unresolved()) > 0 {
				t.Errorf("unresolved: %+v", plan.Unresolved())
			}
		})
	}
}

func TestHealthyObjectsAreNotReported(t *testing.T) {
	e := emptyEstate()
	e.addGroup("sg-nodes", "nodes", "", owned("c1"))
	e.addGroup("sg-nlb", "k8s-shop-web-0123456789", managedDescription, owned("c1"))
	e.addGroup("sg-eks", "eks-cluster-sg-c1-1", "", tags{eksClusterKey: "c1"})
	e.addNLB()
	e.balancers[0].groups = []string{"sg-nlb"}
	e.addTargetGroup("tg-old", "k8s-shop-old-0123456789", nil)
	e.addBalancer(newTestBalancer(typeClassic, "api-c1", owned("c1")))
	e.addCNI("eni-1", "i-0b", owned("c1"))
	e.addVolume("vol-1", owned("c1"))
	plan := judgeOrphans(t, e, sweep.Workloads{Owners: []sweep.Owner{owner(sweep.Service, nlbHost, annotated(typeAnnotation, "nlb"))}})
	if wantChanges(t, plan); len(plan.Kept) > 0 {
		t.Errorf("kept: %+v", plan.Kept)
	}
}

func TestYoungBalancerStaysWithWhatItUses(t *testing.T) {
	e := classicLeak()
	e.balancers[0].created = testNow.Add(-time.Minute)
	plan := judgeOrphans(t, e, sweep.Workloads{})
	wantChanges(t, plan)
	wantKept(t, plan, webName, "is gone, but it is less than 1h old")
	plan = judgeOrphans(t, e, sweep.Workloads{Owners: []sweep.Owner{owner(sweep.Service, "new", recreated, deleting)}})
	wantKept(t, plan, webName, "new UID, but Service shop/web is still being")
}

func TestOrphansSharedWithTheLivingStay(t *testing.T) {
	for _, binding := range []string{"tg-web", "k8s-shop-web-0123456789"} {
		plan := judgeOrphans(t, bothTypes(), sweep.Workloads{TargetGroups: []string{binding}})
		wantChanges(t, plan, append([]string{nlbLabel}, classicAll...)...)
	}
}

func TestNodesMustProveTheCluster(t *testing.T) {
	e := classicLeak()
	e.addMachine("i-0a", "running", owned("c1"))
	e.addMachine("i-0b", "running", tags{"eks:eks-cluster-name": "c1"})
	e.addMachine("i-0c", "running", owned("c2").with("kubernetes.io/cluster/c1", "shared"))
	e.addMachine("i-0d", "running", nil)
	for _, test := range []struct {
		ids   []string
		wrong bool
	}{
		{[]string{"i-0a", "fargate-ip-1"}, false},
		{[]string{"i-0a", "i-0b", "i-0f"}, false},
		{[]string{"i-0a", "i-0f"}, true},
		{[]string{"i-0a", "i-0b", "i-0c"}, true},
		{[]string{"i-0d"}, true},
		{[]string{"fargate-ip-1"}, true},
	} {
		nodes := convert(test.ids, func(id string) sweep.Node { return sweep.Node{Name: id, ProviderID: "aws:///us-east-1a/" + id} })
		_, err := e.JudgeOrphans(request(), sweep.Workloads{Nodes: nodes})
		if _, wrong := errors.AsType[*sweep.WrongClusterError](err); wrong != test.wrong {
			t.Errorf("nodes %v: %v", test.ids, err)
		}
	}
}

func TestOrphanReasons(t *testing.T) {
	e := emptyEstate()
	e.addTargetGroup("tg-web", "k8s-shop-web-0123456789", serviceTags("c1"))
	if got := judgeOrphans(t, e, sweep.Workloads{}).Leftovers()[0].Reason; !strings.HasPrefix(got, "no Service matches shop/web") {
		t.Errorf("the reason is %q", got)
	}
	pending := owner(sweep.Service, "", func(o *sweep.Owner) { o.Addresses = nil })
	if kept := judgeOrphans(t, stackEstate("service.k8s.aws", "shop/web")(), sweep.Workloads{Owners: []sweep.Owner{pending}}).Kept; len(kept) > 0 {
		t.Errorf("a new Service's objects are reported: %+v", kept)
	}
}
