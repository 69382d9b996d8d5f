package openstack

import (
	"errors"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const newUID = "ffffffff-1111-4222-8333-444455556666"

type cluster struct{ sweep.Workloads }

func running() (*scene, *cluster) {
	s := newScene()
	s.machine("node", home, nodeIP)
	return s, &cluster{sweep.Workloads{Now: now, Nodes: []sweep.Node{{Name: "n1", ProviderID: "openstack:///node"}}}}
}

func (c *cluster) service(name string) *sweep.Owner {
	return add(&c.Owners, sweep.Owner{
		Kind: sweep.Service, Namespace: "default", Name: name, UID: uid, Changed: yesterday.Time,
		WantsBalancer: true, Addresses: []string{"198.51.100.1"}, Annotations: map[string]string{},
	})
}

func TestOrphanTwins(t *testing.T) {
	web := func(s *scene) *balancer {
		s.address("ip", "c1", "lb-vip")
		s.group("sg", "c1", "web")
		s.ports[0].Groups = []string{"sg"}
		return s.web()
	}
	moved := func(s *scene, c *cluster) *sweep.Owner {
		s.web()
		s.address("ip", "c1", "")
		add(&s.floatingIPs, floatingIP{resource: owned("users", "", ""), Address: "198.51.100.1", PortID: "lb-vip"})
		owner := c.service("web")
		owner.RequestedIP = "198.51.100.1"
		return owner
	}
	const all = "ip lb sg -sg !"
	for _, c := range []struct {
		name, want string
		build      func(*scene, *cluster)
	}{
		{"the Service is gone", all, func(s *scene, _ *cluster) { web(s) }},
		{"the Service is healthy", "!", func(s *scene, c *cluster) { web(s); c.service("web") }},
		{"no longer a LoadBalancer", all, func(s *scene, c *cluster) { web(s); c.service("web").WantsBalancer = false }},
		{"changed a minute ago", "!", func(s *scene, c *cluster) {
			web(s)
			c.service("web").WantsBalancer, c.Owners[0].Changed = false, justNow.Time
		}},
		{"being deleted", "!", func(s *scene, c *cluster) { web(s); c.service("web").Deleting = true }},
		{"being created", "!", func(s *scene, c *cluster) { web(s); c.service("web").Addresses = nil }},
		{"recreated, without a group yet", "!", func(s *scene, c *cluster) { web(s); c.service("web").UID = newUID }},
		{"recreated, with a new group", "sg -sg !", func(s *scene, c *cluster) {
			web(s)
			c.service("web").UID = newUID
			s.group("new", "c1", "web").Name = "lb-sg-" + newUID + "-default-web"
		}},
		{"a legacy name, recreated", "lb !", func(s *scene, c *cluster) {
			s.inTree().Description += " from cluster c1"
			c.service("web").UID = newUID
		}},
		{"a legacy name, healthy", "!", func(s *scene, c *cluster) { s.inTree().Description += " from cluster c1"; c.service("web") }},
		{"in-tree", "", func(s *scene, _ *cluster) { s.inTree().pools = nil; s.include("unattributed") }},
		{"a duplicate", "lb !", func(s *scene, c *cluster) {
			s.web()
			s.balancer("used", home, "c1", "web")
			c.service("web").Annotations[balancerAnnotation] = "used"
		}},
		{"shared with a living Service", "!", func(s *scene, c *cluster) { s.web().serving("c1", "api"); c.service("api") }},
		{"annotated by another Service", "!", func(s *scene, c *cluster) { s.web(); c.service("api").Annotations[balancerAnnotation] = "lb" }},
		{"in another Service's status", "!", func(s *scene, c *cluster) { s.web(); c.service("api").Addresses = []string{"10.0.0.200"} }},
		{"shared with another cluster", "=lb !", func(s *scene, _ *cluster) { s.web().serving("c2", "api") }},
		{"young", "=lb =sg !", func(s *scene, _ *cluster) { web(s).Created = justNow }},
		{"of unknown age", "=lb =sg !", func(s *scene, _ *cluster) { web(s).Created = timestamp{} }},
		{"busy", "=lb =sg !", func(s *scene, _ *cluster) { web(s).Status = "PENDING_UPDATE" }},
		{"kept", "=lb =sg !", func(s *scene, _ *cluster) { web(s); s.keep("lb") }},
		{"serving a stranger too", "=lb !", func(s *scene, _ *cluster) {
			add(&s.web().pools[0].members, member{Address: "10.0.0.9"})
			s.machine("stranger", home, "10.0.0.9")
		}},
		{"asked to keep its address", "lb sg -sg =ip !", func(s *scene, c *cluster) {
			web(s)
			c.service("web").WantsBalancer, c.Owners[0].Annotations[keepAddressAnnotation] = false, "true"
		}},
		{"an Ingress is gone, and a Service has its name", "lb", func(s *scene, c *cluster) { s.ingress(); c.service("web") }},
		{"an Ingress is healthy", "", func(s *scene, c *cluster) { s.ingress(); c.service("web").Kind = sweep.Ingress }},
		{"moved to the user's address", "ip !", func(s *scene, c *cluster) { moved(s, c) }},
		{"moving to the user's address", "!", func(s *scene, c *cluster) { moved(s, c).RequestedIP = "198.51.100.2" }},
		{"moved, and another Service asks for it", "!", func(s *scene, c *cluster) { moved(s, c); c.service("api").RequestedIP = "203.0.113.7" }},
		{"what has no owner to ask", "", func(s *scene, _ *cluster) {
			s.address("ip", "c1", "")
			s.volume("v", "c1")
			s.router(route{"10.244.1.0/24", "10.0.0.9"})
			s.pods()
			s.include("unscoped", "volumes")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, live := running()
			c.build(s, live)
			plan, err := s.JudgeOrphans(s.req, live.Workloads)
			if got := summary(t, plan); got != c.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestOrphansRefuseAnotherCluster(t *testing.T) {
	for name, build := range map[string]func(*scene, *sweep.Node){
		"on another network":  func(s *scene, n *sweep.Node) { s.machine("m", away, nodeIP); n.ProviderID = "openstack:///m" },
		"on the same network": func(s *scene, n *sweep.Node) { s.machine("m", home, "10.0.0.9"); n.ProviderID = "openstack://r1/m" },
		"in another cloud":    func(_ *scene, n *sweep.Node) { n.ProviderID = "aws:///zone/node" },
		"uninitialised":       func(_ *scene, n *sweep.Node) { n.ProviderID = "" },
		"with other work":     func(s *scene, _ *sweep.Node) { s.balancers[0].pools = nil; s.balancer("theirs", home, "c2", "web") },
	} {
		t.Run(name, func(t *testing.T) {
			s, live := running()
			s.web()
			build(s, &live.Nodes[0])
			plan, err := s.JudgeOrphans(s.req, live.Workloads)
			if _, refused := errors.AsType[*sweep.WrongClusterError](err); !refused || plan.Writes() {
				t.Errorf("got %q, %v", summary(t, plan), err)
			}
		})
	}
}
