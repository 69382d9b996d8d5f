package openstack_test

import (
	"net/http"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/fake"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
)

// Each test here is a state reduced from a public report.

// kubernetes/kops 6445. The load balancer has no health monitor.
func TestALoadBalancerAndItsAddressGoAndFreeTheNetwork(t *testing.T) {
	test := func(w *world) {
		web := w.Expose(w.net, service("web"))
		w.answers(w.Disconnect(w.net), http.StatusConflict)
		w.sweeps(web.IDs()...)
		w.Demolish(w.net)
	}
	t.Run("LBaaS v2", func(t *testing.T) { test(inFake(t, fake.Options{LBaaSv2: true})) })
	onBoth(t, test)
}

// kubernetes/cloud-provider-openstack 930.
func TestTheUsersAddressStaysDetached(t *testing.T) {
	onBoth(t, func(w *world) {
		var gone []string
		for name, description := range map[string]string{"web": "the shop's address", "api": ""} {
			s := service(name)
			s.Internal = true
			lb := w.Expose(w.net, s)
			w.FloatingIP(lb.Port, description)
			gone = append(gone, lb.ID)
		}
		w.set("include", sweep.Unscoped, sweep.Unattributed)
		w.sweeps(gone...)
		w.Demolish(w.net)
	})
}

// kubernetes/cloud-provider-openstack 1273.
func TestANamesakeOnAnotherNetworkStays(t *testing.T) {
	onBoth(t, func(w *world) {
		web := project.Service{Cluster: "kubernetes", Name: "web"}
		w.Expose(w.RoutedNetwork("10.0.0.0/24"), web)
		here := w.Expose(w.net, web)
		w.set("cluster_name", "kubernetes")
		w.set("include", sweep.Unscoped, sweep.Unattributed)
		w.sweeps(here.IDs()...)
	})
}

// infraly/k8s-on-openstack 34.
func TestOnlyTheDeadNodesPodRouteGoes(t *testing.T) {
	test := func(w *world) {
		w.Route(w.net.Router, "10.244.1.0/24", deadNode)
		w.Route(w.net.Router, "192.168.0.0/24", deadNode)
		w.Route(w.net.Router, "10.0.0.0/8", deadNode)
		neighbour := w.Network("10.0.9.0/24")
		w.Connect(w.net.Router, neighbour.Subnet)
		w.Route(w.net.Router, "10.244.9.0/24", "10.0.9.250")
		w.sweeps()
		w.set("pod_cidrs", podCIDR)
		w.sweeps("10.244.1.0/24")
	}
	t.Run("no atomic removal", func(t *testing.T) { test(inFake(t, fake.Options{NoAtomicRoutes: true})) })
	onBoth(t, test)
}
