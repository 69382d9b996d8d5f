package azure_test

import (
	"errors"
	"path"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/arm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/controller"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/estate"
)

// run has the real controller reconcile Services on one node, which then goes.
func (w world) run(services func(*controller.Controller)) {
	w.t.Helper()
	node := w.AddMachine("node-0")
	services(controller.Start(w.Cluster, []estate.Machine{node}))
	w.RemoveMachine(node)
}

// Reduced from kubernetes-sigs/cloud-provider-azure#914.
func TestUsersIPThatAnOldControllerTaggedStays(t *testing.T) {
	w := newWorld(t)
	ip := w.Put(w.ID(arm.PublicIP, "ingress-ip"), nil)
	w.run(func(c *controller.Controller) { c.Ensure(c.Service("web", "azure-pip-name=ingress-ip")) })
	w.Edit(ip, func(doc arm.Object) {
		doc["tags"] = arm.Object{"service": "default/web", "kubernetes-cluster-name": "c1"}
	})
	w.with("include", sweep.Unattributed, sweep.Unscoped).sweeps(w.Balancer(), w.AllowRule(80))
}

// Reduced from kubernetes-sigs/cloud-provider-azure#2125.
func TestConnectedPrivateLinkServiceNeedsItsOptIn(t *testing.T) {
	w := newWorld(t)
	w.run(func(c *controller.Controller) {
		c.Ensure(c.Service("api", controller.Internal, controller.PrivateLink))
	})
	service := w.LinkService("api")
	_, connection := w.Connect(service, w.elsewhere("consumer", "c2"))

	_ = w.fails(w.state(), path.Base(connection), "private_link_connections")
	w.with("include", "private_link_connections").sweepsTo(w.after(func(c estate.Cluster) { c.Delete(connection, service, c.InternalBalancer()) }))
}

// Reduced from Azure/AKS#2878.
func TestEmptyScaleSetLosesOnlyTheControllersPool(t *testing.T) {
	w := newWorld(t)
	other := w.AddUserBalancer("edge") + "/backendAddressPools/aksOutboundBackendPool"
	set := w.AddScaleSet("nodes", 2)
	c := controller.Start(w.Cluster, w.Instances(set))
	c.Ensure(c.Service("api", controller.Internal))
	w.Scale(set, 0)
	if err := w.Cloud.Delete(w.InternalBalancer()); err == nil {
		t.Fatal("the scale set does not hold the load balancer")
	}
	// The controller would not have added a scale set that was in another balancer's pool.
	joinSet(w.Cluster, set, other, w.Pool(w.InternalBalancer()))
	w.sweepsTo(w.after(func(c estate.Cluster) {
		joinSet(c, set, other)
		c.Delete(c.InternalBalancer())
	}))
}

// Reduced from hashicorp/terraform-provider-azurerm#1837.
func TestSharedBalancerLosesOnlyTheControllersParts(t *testing.T) {
	w := newWorld(t)
	w.AddUserBalancer("c1")
	w.Put(w.ID(arm.PublicIP, "terraform-ip"), nil)
	w.run(func(c *controller.Controller) { c.Ensure(c.Service("web", "azure-pip-name=terraform-ip")) })
	w.sweeps(append(w.Parts(w.Balancer(), "web"), w.AllowRule(80))...)
}

// Reduced from Azure/AKS#621.
func TestLockStopsEveryWrite(t *testing.T) {
	for name, scope := range map[string]string{"group": arm.GroupID("shop"), "subscription": "/subscriptions/" + arm.Subscription} {
		for _, level := range []string{"CanNotDelete", "ReadOnly"} {
			t.Run(level+" on the "+name, func(t *testing.T) {
				w := newWorld(t)
				w.AddUserBalancer("c1")
				w.Leak(web, api)
				w.AddLock(scope, "do-not-touch", level)
				if err := w.fails(w.state(), "do-not-touch"); !errors.As(err, new(*sweep.HaltError)) || len(w.writes()) > 0 {
					t.Errorf("got %v after the writes %v", err, w.writes())
				}
			})
		}
	}
}

func TestLockedSharedBalancerIsNotRewritten(t *testing.T) {
	w := newWorld(t)
	w.AddUserBalancer("c1")
	w.Leak(web)
	w.AddLock(w.Balancer(), "outbound", "CanNotDelete")
	_ = w.fails(w.state(), "outbound")
}

func TestLockOnABystanderDoesNotStopTheSweep(t *testing.T) {
	w := newWorld(t)
	w.Leak(web)
	w.AddLock(w.Put(w.ID(arm.PublicIP, "precious"), nil), "keep-it", "CanNotDelete")
	w.AddLock(arm.GroupID(w.AddGroup("shop2")), "keep-it", "ReadOnly")
	w.sweeps(w.public()...)
}
