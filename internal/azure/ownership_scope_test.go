package azure

import (
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// distant moves the last load balancer to where only the subscription's listing shows it.
func (e *estate) distant() {
	last := len(e.balancers) - 1
	e.allBalancers, e.balancers = append(e.allBalancers, e.balancers[last]), e.balancers[:last]
}

func TestOutsideTheClustersGroup(t *testing.T) {
	const unscoped = "=c1-internal?unscoped"
	stray := func(e *estate) *publicIP { return e.include(sweep.Unscoped).madeIP("extra", "c1", 7) }
	checkVerdicts(t, []verdict{
		{"an address with no link", "=c1-U1?unscoped", func(e *estate) { e.madeIP("extra", "c1", 1) }},
		{"an address on the cluster's frontend", "-c1 -c1-U2", func(e *estate) {
			e.lb("home", "c1", "c1").serve(1, e.madeIP("extra", "c1", 2), "c1")
		}},
		{"an address with a UID that the cluster has", "-c1-internal -c1-U1", func(e *estate) {
			e.internal("home")
			e.madeIP("extra", "c1", 1)
		}},
		{"an address marked by an earlier run", "-c1-U1", func(e *estate) { e.madeIP("extra", "c1", 1).Tags[markTag] = "home/c1" }},
		{"an address marked by a namesake", "=c1-U7", func(e *estate) { stray(e).Tags[markTag] = "other/c1" }},
		{"an address, opted in", "-c1-U7", func(e *estate) { stray(e) }},
		{"a namesake lives in a listed group", "=c1-U7 =c1-internal", func(e *estate) {
			stray(e)
			e.vm("extra", "n", "10.0.1.1", e.internal("extra"))
		}},
		{"a namesake lives far away", "=c1-U7", func(e *estate) {
			stray(e)
			e.internal("far").addresses(0, "10.0.1.1")
			e.distant()
		}},
		{"a namesake lives in another region", "-c1-U7", func(e *estate) {
			stray(e)
			lb := e.internal("far")
			lb.Location = "eastus"
			lb.addresses(0, "10.0.1.1")
			e.distant()
		}},
		{"dead namesakes and living strangers", "-c1-U7 -c1-internal", func(e *estate) {
			stray(e)
			e.internal("extra").addresses(0, "10.0.1.1")
			e.vm("extra", "n", "10.0.1.2", e.lb("extra", "c2", "c2"))
			e.internal("far")
			e.distant()
			e.lb("far", "c2", "c2").addresses(0, "10.0.1.1")
			e.distant()
		}},
		{"a load balancer with no link", unscoped, func(e *estate) { e.nic("extra", "n", "10.0.1.1", e.internal("extra")) }},
		{"a load balancer that the cluster's scale set names", "-c1-internal ~set", func(e *estate) {
			e.scaleSet("home", "set", 0, e.internal("extra"))
		}},
		{"a load balancer whose other pool it names", "=c1?unscoped", func(e *estate) {
			lb := e.lb("extra", "c1", "api", "c1")
			lb.serve(1, nil, "c1")
			e.scaleSet("home", "set", 0, lb)
		}},
		{"a load balancer on the cluster's address", "-c1 -c1-U1", func(e *estate) {
			e.lb("extra", "c1", "c1").serve(1, e.madeIP("home", "c1", 1), "c1")
		}},
		{"a load balancer on a user's address at home", "=c1?unscoped =mine", func(e *estate) {
			e.lb("extra", "c1", "c1").serve(1, e.ip("home", "mine"), "c1")
		}},
		{"at home, but marked by a namesake", "=c1-internal =c1-U2", func(e *estate) {
			e.include(sweep.Unscoped, sweep.Unattributed).internal("home").Tags = tagged(markTag, "other/c1")
			e.madeIP("home", "c1", 2).Tags[markTag] = "other/c1"
		}},
		{"a marked load balancer", "-c1-internal", func(e *estate) { e.internal("extra").Tags = tagged(markTag, "home/c1") }},
	})
}

func TestSignsOfLife(t *testing.T) {
	const lb = "-c1-internal "
	checkVerdicts(t, []verdict{
		{"AKS", "running", func(e *estate) { e.managers = []provisioned{{}} }},
		{"AKS being deleted", "stopping", func(e *estate) {
			e.managers = []provisioned{{}}
			e.managers[0].Properties.ProvisioningState = "Deleting"
		}},
		{"a machine in the pool", lb + "~n-nic running", func(e *estate) { e.vm("elsewhere", "n", "10.0.1.1", e.internal("home")) }},
		{"a scale set being deleted", lb + "~set ~0 stopping", func(e *estate) {
			e.scaleSet("elsewhere", "set", 1, e.internal("home")).Properties.ProvisioningState = "Deleting"
		}},
		{"a pool address that a machine has", lb + "running", func(e *estate) {
			e.internal("home").addresses(0, "10.0.2.0")
			e.scaleSet("elsewhere", "set", 1, nil)
		}},
		{"a pool address that a machine has in another network", lb, func(e *estate) {
			e.internal("home").addresses(0, "10.0.1.1")
			e.vm("home", "n", "10.0.1.1", nil)
			e.nics[0].Properties.IPConfigurations[0].Properties.Subnet.ID = testNetwork + "2/subnets/nodes"
		}},
		{"a machine whose load balancer is not listed", "running", func(e *estate) {
			e.vm("home", "n", "10.0.1.1", e.internal("far"))
			e.balancers = nil
		}},
		{"Cluster API's tag", "running", func(e *estate) {
			e.vm("home", "n", "10.0.1.1", nil).Tags = tagged("sigs.k8s.io_cluster-api-provider-azure_cluster_c1", "owned")
		}},
		{"the tag of kOps", "running", func(e *estate) { e.scaleSet("home", "set", 1, nil).Tags = tagged("KubernetesCluster", "c1") }},
		{"a bastion, and a namesake's node", "", func(e *estate) {
			e.vm("home", "bastion", "10.0.1.1", nil).Tags = tagged("KubernetesCluster", "c10")
			e.vm("extra", "n", "10.0.1.2", nil).Tags = tagged("KubernetesCluster", "c1")
		}},
	})
}
