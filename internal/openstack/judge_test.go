package openstack

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func TestGroupTwins(t *testing.T) {
	web := func(s *scene) *group { s.web(); return s.group("sg", "c1", "web") }
	named := func(name, description string) func(*scene) {
		return func(s *scene) {
			add(&s.groups, group{resource: owned("sg", name, description)})
			s.port("p", home, nodeIP, "sg")
		}
	}
	const ingress, early = "Security group created for Ingress default/web from cluster c1", "Securty Group for web Service LoadBalancer"
	judgeTwins(t, []twin{
		{"by its load balancer", "lb sg", func(s *scene) { web(s) }},
		{"by a shared load balancer", "sg " + webShare + " =lb", func(s *scene) {
			s.plainBalancer("lb", home, "edge", "").serving("c1", "web")
			s.group("sg", "c1", "web")
		}},
		{"by another cluster's load balancer", "=lb =sg?unscoped", func(s *scene) { s.balancer("lb", home, "c2", "web"); s.group("sg", "c1", "web") }},
		{"by a port", "sg -sg =p", func(s *scene) { s.group("sg", "c1", "web"); s.port("p", home, nodeIP, "other", "sg") }},
		{"by an earlier sweep", "sg", func(s *scene) { s.group("sg", "c1", "web").Tags = []string{"kubesweep-network=home"} }},
		{"by another network's sweep", "lb =sg?unscoped", func(s *scene) { web(s).Tags = []string{"kubesweep-network=away"} }},
		{"by nothing", "=sg?unscoped", func(s *scene) { s.group("sg", "c1", "web") }},
		{"by nothing, opted in", "sg", func(s *scene) { s.group("sg", "c1", "web"); s.include("unscoped") }},
		{"by two networks' load balancers", "lb =sg", func(s *scene) { web(s); s.balancer("lb2", away, "c1", "web"); s.include("unscoped") }},
		{"on a namesake's machine", "lb =sg", func(s *scene) { web(s); s.machine("m", away, nodeIP, "sg"); s.include("unscoped") }},
		{"on a machine", "lb sg -sg !", func(s *scene) { web(s); s.machine("m", home, "10.0.0.9", "sg") }},
		{"on another project's port", "lb =p =sg", func(s *scene) { web(s); s.port("p", home, nodeIP, "sg").ProjectID = "theirs" }},
		{"on its load balancer's port", "lb sg", func(s *scene) { web(s); s.ports[0].Groups = []string{"sg"} }},
		{"on a user's load balancer's port", "=lb =sg", func(s *scene) {
			s.plainBalancer("lb", home, "edge", "")
			s.group("sg", "c1", "web")
			s.ports[0].Groups = []string{"sg"}
		}},
		{"named by a kept group's rule", "lb sg -rule", func(s *scene) {
			web(s).Rules = []groupRule{{"self", "sg"}}
			add(&s.groups, group{resource: owned("nodes", "", ""), Rules: []groupRule{{"rule", "sg"}, {"cidr", ""}}})
			s.keep("nodes")
		}},
		{"kept", "lb =sg", func(s *scene) { web(s); s.keep("SG") }},
		{"another cluster's", "lb", func(s *scene) { web(s).Description += "0" }},
		{"another project's", "lb", func(s *scene) { web(s).ProjectID = "theirs" }},
		{"the description alone", "lb", func(s *scene) { web(s).Name = "web" }},
		{"the name alone", "lb", func(s *scene) { web(s).Description = "" }},
		{"another Service's name", "lb", func(s *scene) { web(s).Name += "2" }},
		{"an ingress's", "sg -sg =p", named("kube_ingress_c1_default_web", ingress)},
		{"an ingress's description alone", "=p", named("web", ingress)},
		{"an early one", "sg -sg =p", named("lb-sg-c1-web", early)},
		{"an early one without the prefix", "=p", named("c1-web", early)},
		{"an early one without the Service", "=p", named("lb-sg-c1", early)},
	})
}

func TestRouteTwins(t *testing.T) {
	pod := route{"10.244.1.0/24", nodeIP}
	const id = "10.244.1.0/24 via 10.0.0.5"
	judgeTwins(t, []twin{
		{"a dead node's", "-" + id, func(s *scene) { s.router(pod); s.pods() }},
		{"without pod ranges", "=router/" + id + "?pod_cidrs", func(s *scene) { s.router(pod) }},
		{"a user's", "=router/10.0.0.0/8 via 10.0.0.5", func(s *scene) { s.router(route{"10.0.0.0/8", nodeIP}); s.pods() }},
		{"a living node's", "=router/" + id + " !", func(s *scene) { s.router(pod); s.pods(); s.machine("m", home, nodeIP) }},
		{"a gateway machine's", "", func(s *scene) { s.router(pod); s.machine("m", home, nodeIP) }},
		{"through a port", "=p =router/" + id, func(s *scene) { s.router(pod); s.pods(); s.port("p", home, nodeIP) }},
		{"through another subnet", "", func(s *scene) { s.router(route{pod.Destination, "10.9.0.5"}); s.pods() }},
		{"another network's router", "", func(s *scene) { s.router(pod); s.pods(); s.ports[0].NetworkID = away }},
		{"a router with only its gateway here", "", func(s *scene) { s.router(pod); s.pods(); s.ports[0].DeviceOwner = "network:router_gateway" }},
		{"another project's router", "", func(s *scene) { s.router(pod).ProjectID = "theirs"; s.pods() }},
		{"kept", "=router/" + id, func(s *scene) { s.router(pod); s.pods(); s.keep(pod.Destination) }},
	})
}

func TestPortTwins(t *testing.T) {
	stranded := func(s *scene) *port { s.web(); s.balancers = nil; return &s.ports[0] }
	amphora := func(s *scene) {
		p := s.machine("amphora", home, "10.0.0.201")
		p.Name, p.AddressPairs = "octavia-lb-vrrp-1", []portAddress{{Address: "10.0.0.200"}}
	}
	judgeTwins(t, []twin{
		{"a deleted load balancer's", "~lb-vip", func(s *scene) { stranded(s) }},
		{"a deleted LBaaS v2 load balancer's", "~lb-vip", func(s *scene) { stranded(s).DeviceOwner = "neutron:LOADBALANCERV2" }},
		{"kept", "=lb-vip", func(s *scene) { stranded(s); s.keep("lb-vip") }},
		{"on another network", "", func(s *scene) { stranded(s).NetworkID = away }},
		{"a deleted load balancer's amphora", "~amphora-port", amphora},
		{"another project's amphora", "=amphora-port =lb-vip", func(s *scene) { stranded(s).ProjectID = "theirs"; amphora(s) }},
	})
}

func TestStorageTwins(t *testing.T) {
	inTree := func(name, pv string) func(*scene) {
		return func(s *scene) {
			add(&s.volumes, volume{ID: "v", Name: name, Metadata: map[string]string{"kubernetes.io/created-for/pv/name": pv}})
			s.include("volumes")
		}
	}
	judgeTwins(t, []twin{
		{"by default", "=s?snapshots =v?volumes", func(s *scene) { s.volume("v", "c1"); s.snapshot("s", "c1", "v") }},
		{"opted in", "s v", func(s *scene) { s.volume("v", "c1"); s.snapshot("s", "c1", "v"); s.include("volumes", "snapshots") }},
		{"under a user's snapshot", "=v", func(s *scene) { s.volume("v", "c1"); s.snapshot("s", "", "v"); s.include("volumes", "snapshots") }},
		{"another cluster's", "", func(s *scene) { s.volume("v", "c10"); s.include("volumes") }},
		{"another project's", "", func(s *scene) { s.volume("v", "c1").VolumeProject = "theirs"; s.include("volumes") }},
		{"the metadata alone", "", func(s *scene) { s.volume("v", "c1").Description = "restored"; s.include("volumes") }},
		{"kept", "=v", func(s *scene) { s.volume("v", "c1"); s.include("volumes"); s.keep("v") }},
		{"attached to a node", "=v?volumes !", func(s *scene) { s.volume("v", "c1").Attachments = []attachment{{"m"}}; s.machine("m", home, nodeIP) }},
		{"while a namesake holds another", "=v =w", func(s *scene) {
			s.volume("v", "c1")
			s.volume("w", "c1").Attachments = []attachment{{"m"}}
			s.machine("m", away, nodeIP)
			s.include("volumes")
		}},
		{"attached to a router's ID", "=v", func(s *scene) { s.volume("v", "c1").Attachments = []attachment{{"router"}}; s.router() }},
		{"in-tree", "v", inTree("c1-dynamic-pvc-1", "pvc-1")},
		{"in-tree, by name alone", "", inTree("c1-dynamic-", "")},
		{"named like the cluster", "", inTree("c1", "pvc-1")},
	})
}

func TestEvidenceOutlivesWhatItProves(t *testing.T) {
	s := newScene()
	s.web()
	s.address("ip", "c1", "lb-vip")
	s.group("sg", "c1", "web")
	s.port("p", home, nodeIP, "sg")
	steps := s.Judge(s.req).Steps
	got := map[string][]string{}
	for _, step := range steps {
		got[step.Key] = step.After
	}
	want := map[string][]string{
		"floating_ip/ip": nil, "tag/sg": nil,
		"load_balancer/lb":            {"floating_ip/ip", "tag/sg"},
		"security_group_membership/p": {"tag/sg"},
		"security_group/sg":           {"tag/sg", "security_group_membership/p"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHints(t *testing.T) {
	s := newScene()
	s.balancer("named", home, "c2", "web").Description = ""
	s.balancers[0].Tags, s.balancers[0].listeners, s.balancers[0].pools = nil, nil, nil
	s.ingress().Description += "0"
	s.plainBalancer("edge", home, "edge", "").serving("c3", "web")
	s.balancer("far", away, "c4", "web")
	s.keep("edge", "typo")
	s.networkMissing = true
	plan := s.Judge(s.req)
	if got := slices.Compact(slices.Sorted(slices.Values(plan.OtherClusters))); !slices.Equal(got, []string{"c10", "c2", "c3"}) {
		t.Errorf("other clusters: %q", got)
	}
	if !slices.Equal(plan.UnmatchedKeep, []string{"typo"}) || len(plan.Warnings) != 1 || len(plan.Unresolved()) != 0 {
		t.Errorf("unmatched %q, warnings %q, unresolved %v", plan.UnmatchedKeep, plan.Warnings, plan.Unresolved())
	}
}

func TestSurvey(t *testing.T) {
	s := newScene()
	s.web()
	s.address("ip", "c1", "lb-vip")
	s.balancer("twin", away, "c1", "web")
	s.machine("m", away, nodeIP)
	s.volume("v", "old")
	s.plainBalancer("edge", home, "edge", "")
	want := []sweep.Sighting{
		{Name: "c1", Scope: map[string]string{"network_id": away, "region": "r"}, State: sweep.Running, Counts: map[string]int{"load_balancer": 1}},
		{Name: "c1", Scope: map[string]string{"network_id": home, "region": "r"}, State: sweep.Gone, Counts: map[string]int{"load_balancer": 1, "floating_ip": 1}},
		{Name: "old", Scope: map[string]string{"region": "r"}, State: sweep.Gone, Counts: map[string]int{"volume": 1}},
	}
	if diff := cmp.Diff(want, s.survey("r")); diff != "" {
		t.Error(diff)
	}
}
