package openstack

import (
	"strings"
	"testing"
)

const webShare = "-lb-c1-web-listener -lb-c1-web-pool -kube_service_c1_default_web"

func TestBalancerTwins(t *testing.T) {
	judgeTwins(t, []twin{
		{"the cluster's", "lb", func(s *scene) { s.web() }},
		{"a longer name's", "=lb", func(s *scene) { s.balancer("lb", home, "c1_eu", "web") }},
		{"another case's", "=lb", func(s *scene) { s.balancer("lb", home, "C1", "web") }},
		{"a namesake's on another network", "", func(s *scene) { s.balancer("lb", away, "c1", "web") }},
		{"another project's", "=lb-vip", func(s *scene) { s.web().ProjectID, s.ports[0].ProjectID = "theirs", "theirs" }},
		{"members on the network", "lb", func(s *scene) { s.balancer("lb", away, "c1", "web").pools[0].members[0].SubnetID = "home-subnet" }},
		{"LBaaS v2", "lb", func(s *scene) { b := s.ingress(); b.VIPNetworkID, b.ProjectID, b.TenantID = "", "", project }},
		{"no network at all", "", func(s *scene) { b := s.ingress(); b.VIPNetworkID, b.VIPSubnetID, s.req.Scope = "", "", nil }},
		{"the name alone", "=lb", func(s *scene) { s.web().Description = "mine" }},
		{"the description alone", "=lb", func(s *scene) { s.web().Name = "edge" }},
		{"renamed away", "=lb", func(s *scene) { s.web().Name = lbName("c2", "web") }},
		{"nameless", "=lb", func(s *scene) { s.plainBalancer("lb", home, "", "") }},
		{"a cut name", "lb", func(s *scene) {
			s.req.ClusterName = strings.Repeat("c", 190)
			b := s.balancer("lb", home, s.req.ClusterName, strings.Repeat("w", 60))
			b.Name = b.Name[:255]
			b.Tags, b.listeners[0].Tags = []string{b.Name}, []string{b.Name}
		}},
		{"an ingress", "lb", func(s *scene) { s.ingress() }},
		{"a synced ingress", "lb", func(s *scene) {
			s.ingress().Description = "Kubernetes Ingress web in namespace default from cluster c1, version: 12"
		}},
		{"a legacy name", "lb", func(s *scene) { s.inTree().Description += " from cluster c1" }},
		{"another cluster's legacy name", "=lb", func(s *scene) { s.inTree().Description += " from cluster c2"; s.include("unattributed") }},
		{"in-tree", "=lb?unattributed", func(s *scene) { s.inTree() }},
		{"in-tree, opted in", "lb", func(s *scene) { s.inTree(); s.include("unattributed") }},
		{"in-tree, with a living member", "=lb", func(s *scene) { s.inTree(); s.machine("m", home, nodeIP); s.include("unattributed") }},
		{"in-tree, beside a living cluster", "=lb", func(s *scene) {
			s.inTree()
			s.group("sg", "c2", "api").Name = "lb-sg-ffffffff" + uid[8:] + "-default-api"
			s.machine("m", home, "10.0.0.9", "sg")
			s.include("unattributed")
		}},
		{"in-tree, named by its group", "lb sg", func(s *scene) { s.inTree(); s.group("sg", "c1", "web") }},
		{"in-tree, named by another cluster's group", "=lb", func(s *scene) { s.inTree(); s.group("sg", "c2", "web"); s.include("unattributed") }},
		{"kept by name", "=ip =lb =sg", func(s *scene) {
			s.web()
			s.address("ip", "c1", "lb-vip")
			s.group("sg", "c1", "web")
			s.keep(lbName("c1", "web"))
		}},
		{"with a kept listener", "=lb", func(s *scene) { s.web(); s.keep("lb-c1-web-listener") }},
		{"with a kept port", "=lb", func(s *scene) { s.web(); s.keep("lb-vip") }},
	})
}

func TestSharedBalancerTwins(t *testing.T) {
	edge := func(s *scene) *balancer { return s.plainBalancer("lb", home, "edge", "").serving("c1", "web") }
	judgeTwins(t, []twin{
		{"within the cluster", "lb", func(s *scene) { s.web().serving("c1", "api") }},
		{"harmless tags", "lb", func(s *scene) { s.web().Tags = []string{"", "team"} }},
		{"with another cluster", webShare + " =lb", func(s *scene) { s.web().serving("c2", "api") }},
		{"made by another cluster", webShare + " =lb", func(s *scene) { s.balancer("lb", home, "c2", "api").serving("c1", "web") }},
		{"an unreadable tag", webShare + " =lb", func(s *scene) { add(&s.web().Tags, lbName("c1", strings.Repeat("w", 231))) }},
		{"another cluster's pool", webShare + " =lb", func(s *scene) {
			add(&s.web().pools, pool{resource: owned("p", "pool_0_"+lbName("c2", "api"), "")})
		}},
		{"a user's", webShare + " =lb", func(s *scene) { add(&edge(s).listeners, listener{resource: owned("l", "https", "")}) }},
		{"a user's, kept", "=lb", func(s *scene) { edge(s); s.keep("edge") }},
		{"an untagged listener", webShare + " =lb", func(s *scene) { edge(s).listeners[0].Tags = nil }},
		{"a listener with the user's tag", "-kube_service_c1_default_web =lb", func(s *scene) { edge(s).listeners[0].Tags = []string{"team"} }},
		{"a listener of two clusters", "-kube_service_c1_default_web =lb", func(s *scene) { add(&edge(s).listeners[0].Tags, lbName("c2", "web")) }},
		{"a pool behind the user's policy", "-lb-c1-web-listener -kube_service_c1_default_web =lb", func(s *scene) {
			add(&edge(s).pools[0].Listeners, reference{"l"})
		}},
		{"a pool behind the user's listener", "-lb-c1-web-listener -kube_service_c1_default_web =lb", func(s *scene) {
			add(&edge(s).listeners, listener{resource: owned("l", "https", ""), DefaultPoolID: "lb-c1-web-pool"})
		}},
		{"the other cluster runs", webShare + " =lb", func(s *scene) {
			s.web().serving("c2", "api").pools[1].members[0].Address = "10.0.0.9"
			s.machine("m", home, "10.0.0.9")
		}},
		{"this cluster runs", webShare + " =lb !", func(s *scene) { edge(s); s.machine("m", home, nodeIP) }},
	})
}

func TestAddressTwins(t *testing.T) {
	judgeTwins(t, []twin{
		{"the controller's", "ip lb", func(s *scene) { s.web(); s.address("ip", "c1", "lb-vip") }},
		{"of unknown age", "ip lb", func(s *scene) { s.web(); s.address("ip", "c1", "lb-vip").Created = timestamp{} }},
		{"the user's", "lb", func(s *scene) { s.web(); s.address("ip", "c1", "lb-vip").Description = "" }},
		{"another cluster's", "lb", func(s *scene) { s.web(); s.address("ip", "c10", "lb-vip") }},
		{"another project's", "lb", func(s *scene) { s.web(); s.address("ip", "c1", "lb-vip").ProjectID = "theirs" }},
		{"kept", "lb =ip", func(s *scene) { s.web(); s.address("ip", "c1", "lb-vip"); s.keep("203.0.113.7") }},
		{"reused", "lb =ip?unscoped", func(s *scene) { s.web().Created = justNow; s.address("ip", "c1", "lb-vip") }},
		{"an ingress's", "ip lb", func(s *scene) { s.ingress(); s.ingressAddress("lb-vip") }},
		{"the user's, described by an ingress", "lb =ip", func(s *scene) { s.ingress().Created = justNow; s.ingressAddress("lb-vip"); s.include("unscoped") }},
		{"the user's, given to an ingress later", "lb =ip", func(s *scene) { s.ingress(); s.ingressAddress("lb-vip").Created = justNow }},
		{"an ingress's, of unknown age", "lb =ip", func(s *scene) { s.ingress().Created, s.ingressAddress("lb-vip").Created = timestamp{}, timestamp{} }},
		{"a Service's, allocated later", "ip lb", func(s *scene) { s.web(); s.address("ip", "c1", "lb-vip").Created = justNow }},
		{"an ingress's, unattached", "=ip", func(s *scene) { s.ingressAddress(""); s.include("unscoped") }},
		{"on a machine", "=ip", func(s *scene) { s.machine("m", home, nodeIP); s.address("ip", "c1", "m-port"); s.include("unscoped") }},
		{"a namesake's", "", func(s *scene) {
			s.balancer("lb", away, "c1", "web")
			s.address("ip", "c1", "lb-vip")
			s.include("unscoped")
		}},
		{"unattached", "=ip?unscoped", func(s *scene) { s.address("ip", "c1", "") }},
		{"unattached, opted in", "ip", func(s *scene) { s.address("ip", "c1", ""); s.include("unscoped") }},
		{"unattached, while a namesake runs", "=ip", func(s *scene) {
			s.address("ip", "c1", "")
			s.balancer("lb", away, "c1", "web")
			s.machine("m", away, nodeIP)
			s.include("unscoped")
		}},
	})
}

func TestLifeTwins(t *testing.T) {
	judgeTwins(t, []twin{
		{"a member", "lb !", func(s *scene) { s.web(); s.machine("m", home, nodeIP) }},
		{"a bare-metal member", "lb !", func(s *scene) { s.web(); s.machine("m", home, nodeIP).DeviceOwner = "baremetal:none" }},
		{"a bastion", "lb", func(s *scene) { s.web(); s.machine("m", home, "10.0.0.9") }},
		{"the same address on another network", "lb", func(s *scene) { s.web(); s.machine("m", away, nodeIP) }},
		{"a routed member", "lb !", func(s *scene) { s.web().pools[0].members[0].Address = "10.9.0.5"; s.machine("m", away, "10.9.0.5") }},
		{"a member's port without its server", "lb =m-port", func(s *scene) { s.web(); s.machine("m", home, nodeIP).DeviceID = "" }},
		{"another device at a member's address", "lb =m-port", func(s *scene) { s.web(); s.machine("m", home, nodeIP).DeviceOwner = "manila:share" }},
		{"an amphora", "lb", func(s *scene) { s.web(); s.machine("m", home, nodeIP).Name = "octavia-lb-vrrp-1" }},
		{"an amphora's member port", "lb", func(s *scene) { s.web(); s.machine("m", home, nodeIP).Name = "octavia-lb-member-1" }},
		{"an IPv6 member", "lb !", func(s *scene) { s.web().pools[0].members[0].Address = "fd00:0::5"; s.machine("m", home, "fd00::5") }},
		{"behind a renamed load balancer", "=lb !", func(s *scene) { s.web().Description = ""; s.machine("m", home, nodeIP) }},
		{"behind an in-tree one named by its group", "lb sg !", func(s *scene) { s.inTree(); s.group("sg", "c1", "web"); s.machine("m", home, nodeIP) }},
	})
}
