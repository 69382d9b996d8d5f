package openstack_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/fake"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
)

func TestEachControllersLoadBalancerGoesAndItsLookalikesStay(t *testing.T) {
	onFake(t, func(w *world) {
		var gone []string
		for _, controller := range []project.Controller{project.Current, project.Legacy, project.Ingress} {
			s := project.Service{Controller: controller, Name: "web", Monitor: true, Internal: controller == project.Legacy}
			for _, s.Cluster = range []string{"c10", "c1_eu", "C1", "other from cluster c1"} {
				w.Expose(w.net, s)
			}
			s.Cluster = cluster
			gone = append(gone, w.Expose(w.net, s).IDs()...)
		}
		w.UserBalancer(w.net, "c1-api")
		w.set("include", sweep.Unscoped, sweep.Unattributed)
		w.sweeps(gone...)
	})
}

func TestALoadBalancerWhoseMarksDisagreeStays(t *testing.T) {
	onFake(t, func(w *world) {
		ours, theirs := service("web").Fields(w.net.Subnet), project.Service{Cluster: "c2", Name: "web"}.Fields(w.net.Subnet)
		for _, marks := range []record.Record{
			{"name": ours["name"], "description": theirs["description"]},
			{"name": theirs["name"], "description": ours["description"]},
			{"name": ours["name"], "description": "made by hand"},
			{"name": "edge", "description": ours["description"]},
		} {
			marks["vip_subnet_id"] = w.net.Subnet
			w.Balancer(marks)
		}
		before := w.State()
		report, _ := w.job().Sweep(w.t.Context())
		w.State().Require(w.t, before)
		if len(report.Kept) < 4 {
			w.t.Fatalf("want all four reported as kept, got %#v", report.Kept)
		}
	})
}

func TestAnInTreeLoadBalancerNeedsAnOptIn(t *testing.T) {
	for name, options := range map[string]fake.Options{"Octavia": {}, "LBaaS v2": {LBaaSv2: true}} {
		t.Run(name, func(t *testing.T) {
			w := inFake(t, options)
			old := service("web")
			old.Controller = project.InTree
			lb := w.Expose(w.net, old)
			w.Expose(w.RoutedNetwork("10.0.0.0/24"), old)
			w.UserBalancer(w.net, old.BalancerName())
			w.keeps(lb.ID, sweep.Unattributed)
			w.sweeps()
			w.set("include", sweep.Unattributed)
			// Its floating IP bears no mark, so it cannot be told from the user's.
			w.sweeps(lb.ID)
		})
	}
}

func TestOnLBaaSv2ChildrenGoOneByOne(t *testing.T) {
	w := inFake(t, fake.Options{LBaaSv2: true})
	web := service("web")
	web.Controller, web.Monitor, web.Internal = project.Legacy, true, true
	lb := w.Expose(w.net, web)
	w.AddFrontend(lb.ID, project.Frontend{Listener: "listener_" + web.BalancerName() + "_1", Pool: "pool_" + web.BalancerName() + "_1", Port: 443})
	w.Create(record.Listener, record.Record{"loadbalancer_id": lb.ID, "name": "listener_" + web.BalancerName() + "_2", "protocol_port": 8080})
	w.Activate(lb.ID)
	web.Cluster = "c10"
	w.Expose(w.net, web)
	w.sweeps(lb.ID)
}

func TestOnLBaaSv2TheUsersPolicyIsNamedAsTheHolder(t *testing.T) {
	w := inFake(t, fake.Options{LBaaSv2: true})
	lb := w.Expose(w.net, project.Service{Controller: project.Legacy, Cluster: cluster, Name: "web", Internal: true})
	policy := w.Create(record.Policy, record.Record{"listener_id": lb.Listener, "action": "REJECT"})
	w.Activate(lb.ID)
	said, _ := w.fails(lb.Pool)
	mentions(t, said, lb.ID, policy.ID())
}

func TestClusterNamesStayText(t *testing.T) {
	for _, name := range []string{"a&project_id=b#c", "100% (prod).+[x]", "grüße,tags", strings.Repeat("long", 35)} {
		w := inFake(t, fake.Options{})
		s := project.Service{Cluster: name, Name: "web"}
		lb := w.Expose(w.net, s)
		group := w.ServiceGroup(s, w.Port(w.net))
		s.Cluster += "2"
		w.Expose(w.net, s)
		w.set("cluster_name", name)
		w.sweeps(append(lb.IDs(), group)...)
	}
}

func TestAPendingLoadBalancerIsWaitedFor(t *testing.T) {
	onBoth(t, func(w *world) {
		empty, web := w.State(), service("web")
		release := w.Hold()
		w.StartBalancer(web.Fields(w.net.Subnet), web.Frontend(w.net.Subnet))
		var polls, deletes atomic.Int64
		w.intercept(func(r *http.Request) {
			switch {
			case kindOf(r.URL.Path) != record.Balancer:
			case r.Method == http.MethodDelete:
				deletes.Add(1)
			case polls.Add(1) == 4:
				release()
			}
		})
		_, err := w.job().Sweep(w.t.Context())
		harness.Check(w.t, err)
		w.State().Require(w.t, empty)
		if deletes.Load() != 1 {
			w.t.Fatalf("it took %d deletes, want one after waiting", deletes.Load())
		}
	})
}

func TestALoadBalancerThatStaysPendingIsNamed(t *testing.T) {
	w := inFake(t, fake.Options{})
	w.Hold()
	lb := w.StartBalancer(service("web").Fields(w.net.Subnet))
	ctx, cancel := context.WithCancel(t.Context())
	var polls atomic.Int64
	w.intercept(func(r *http.Request) {
		if kindOf(r.URL.Path) == record.Balancer && polls.Add(1) == 5 {
			cancel()
		}
	})
	report, err := w.job().Sweep(ctx)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the cancellation", err)
	}
	mentions(t, fmt.Sprintf("%#v", report.Failed), lb.ID)
}

func TestALoadBalancerInErrorIsNamedUntilItCanGo(t *testing.T) {
	onBoth(t, func(w *world) {
		empty := w.State()
		lb := w.Balancer(service("web").Fields(w.net.Subnet))
		mend := w.Break()
		report, err := w.job().Sweep(w.t.Context())
		if err == nil || len(report.Deleted) > 0 {
			w.t.Fatalf("got %v, and deleted %v", err, report.Deleted)
		}
		mentions(w.t, fmt.Sprintf("%#v", report.Failed), lb.ID, "ERROR")
		w.settlesAs(lb.ID, "ERROR")
		mend()
		_, err = w.job().Sweep(w.t.Context())
		harness.Check(w.t, err)
		w.State().Require(w.t, empty)
	})
}

func TestTheUsersLoadBalancerLosesOnlyThisClustersParts(t *testing.T) {
	onFake(t, func(w *world) {
		edge := w.UserBalancer(w.net, "edge")
		web := service("web")
		web.Monitor = true
		listener, pool := w.Share(edge.ID, web)
		w.Share(edge.ID, project.Service{Cluster: "c1_eu", Name: "web", Port: 81})
		w.FloatingIP(edge.Port, "the edge")
		w.sweeps(listener, pool, web.BalancerName())
	})
}

func TestALoadBalancerThatAnotherClusterSharesStays(t *testing.T) {
	onFake(t, func(w *world) {
		web := service("web")
		lb := w.Expose(w.net, web)
		w.Share(lb.ID, project.Service{Cluster: "c2", Name: "shop", Port: 81})
		w.sweeps(lb.Listener, lb.Pool, web.BalancerName())
		w.keeps(lb.ID, "")
	})
}

func TestTheUsersLoadBalancerInErrorIsNamedAndLeftAlone(t *testing.T) {
	onFake(t, func(w *world) {
		edge := w.UserBalancer(w.net, "edge")
		w.Share(edge.ID, service("web"))
		mend := w.Break()
		w.Delete(record.Balancer, edge.ID+"?cascade=true")
		w.settlesAs(edge.ID, "ERROR")
		mend()
		said, _ := w.fails()
		mentions(w.t, said, edge.ID, "ERROR")
	})
}

func TestALoadBalancerThatTwoOwnServicesShareGoes(t *testing.T) {
	onFake(t, func(w *world) {
		lb, second := w.Expose(w.net, service("web")), service("api")
		second.Port = 81
		w.Share(lb.ID, second)
		w.sweeps(lb.IDs()...)
	})
}

func TestTheUsersPortOutlivesItsLoadBalancer(t *testing.T) {
	onFake(t, func(w *world) {
		port := w.Port(w.net)
		want := slices.Sorted(maps.Keys(w.State()))
		fields := service("web").Fields(w.net.Subnet)
		fields["vip_port_id"] = port
		w.Balancer(fields)
		_, err := w.job().Sweep(w.t.Context())
		harness.Check(w.t, err)
		// Octavia itself rewrites the port's fields, so only what exists is compared.
		if got := slices.Sorted(maps.Keys(w.State())); !slices.Equal(got, want) {
			w.t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestALoadBalancerWithOnlyMembersOnTheNetworkFreesIt(t *testing.T) {
	onFake(t, func(w *world) {
		front, web := w.Network("10.0.1.0/24"), service("web")
		want := w.State()
		web.NodeSubnet, web.Internal = w.net.Subnet, true
		w.Expose(front, web)
		_, err := w.job().Sweep(w.t.Context())
		harness.Check(w.t, err)
		w.State().Require(w.t, want)
		w.Demolish(w.net)
	})
}

func TestAPortThatOutlivesItsLoadBalancerFailsTheSweep(t *testing.T) {
	w := inFake(t, fake.Options{})
	const balancer = "0b0b0b0b-0000-4000-8000-000000000000"
	port := w.Create(record.Port, record.Record{
		"network_id": w.net.ID, "name": "octavia-lb-" + balancer, "device_owner": "Octavia", "device_id": "lb-" + balancer,
	})
	said, _ := w.fails()
	mentions(t, said, port.ID())
}

func TestKeepProtectsALoadBalancerAndWhatItUses(t *testing.T) {
	onFake(t, func(w *world) {
		web := service("web")
		kept, other := w.Expose(w.net, web), w.Expose(w.net, service("api"))
		w.ServiceGroup(web, w.Port(w.net))
		w.set("include", sweep.Unscoped)
		w.set("keep", web.BalancerName(), other.FloatingIP, "no-such-thing")
		w.sweeps(other.ID)
		w.keeps(kept.ID, "")
		if unmatched := w.scan().UnmatchedKeep; !slices.Equal(unmatched, []string{"no-such-thing"}) {
			w.t.Fatalf("the unmatched entries are %q", unmatched)
		}
	})
}

func TestAnAdministratorSweepsOnlyItsOwnProject(t *testing.T) {
	onFake(t, func(w *world) {
		neighbour, web := project.Open(w.t, w.Cloud), service("web")
		theirs := neighbour.RoutedNetwork("10.0.0.0/24")
		lb := w.Expose(w.net, web)
		neighbour.Expose(theirs, web)
		neighbour.ServiceGroup(web)
		neighbour.FloatingIP("", web.AddressDescription())
		neighbour.Route(theirs.Router, "10.244.0.0/24", deadNode)
		before := neighbour.State()

		w.login = loginOf(w.As("admin"))
		w.set("include", sweep.Unscoped, sweep.Unattributed)
		w.set("pod_cidrs", podCIDR)
		w.sweeps(lb.IDs()...)
		w.set("network_id", theirs.ID)
		_, _ = w.job().Sweep(w.t.Context())
		neighbour.State().Require(w.t, before)
	})
}
