package aws

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// Each test here is a reduction of the public report that its comment names.

// kubernetes/cloud-provider-aws issue 566.
func TestRuleInAnUntaggedGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	nodes := w.Group("nodes", "Managed by Terraform", nil)
	w.Ingress(nodes, types.IpPermission{IpProtocol: new("-1"), IpRanges: []types.IpRange{{CidrIp: new("10.0.0.0/8")}}})
	w.Ingress(nodes, moto.Everything(w.Group("bastion", "Managed by Terraform", nil)))
	w.leak(func() { w.Ingress(nodes, moto.Everything(elbGroup(w.Network, cluster, "web", owned(cluster)))) })
	w.verify()
}

// hashicorp/terraform-provider-aws issue 9101.
func TestSweepOutlastsLingeringInterfaces(t *testing.T) {
	t.Parallel()
	for name, leak := range map[string]func(*world){
		"ALB":                    func(w *world) { ingressStack(cluster, "web").alb(w.Network) },
		"NLB that has no group":  func(w *world) { nlbService(w.Network, cluster, "web") },
		"deleted by another run": func(w *world) { w.DeleteClassic(classicService(w.Network, cluster, "web").id) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			gateway := w.Gateway()
			w.Behave(moto.Behaviour{Linger: moto.Forever})
			w.leak(func() { leak(w) })
			want := w.estate().Want
			// A sweep that did not wait would end long before its eighth look.
			_, err := w.jobWith(w.onCall("ec2:DescribeNetworkInterfaces", 8, w.Settle)).Sweep(t.Context())
			harness.Check(t, err)
			w.State().Require(t, want)
			moto.Do(t, w.EC2.DetachInternetGateway, &ec2.DetachInternetGatewayInput{InternetGatewayId: &gateway, VpcId: &w.VPC})
		})
	}
}

// terraform-aws-modules/terraform-aws-eks issue 2004.
func TestUntaggedInterfaceInTheNodeGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.doom(cniInterface(w.Network, "", deadNode, nodeGroup(w.Network, cluster)))
	theirs := cniInterface(w.Network, "", deadNode, nodeGroup(w.Network, "c2"))
	nobodys := cniInterface(w.Network, "", deadNode, w.Group("plain", "Managed by Terraform", nil))
	targets := w.TargetGroup(generatedName("web", "old"), nil)
	w.verify()
	w.explains(theirs, "")
	w.explains(nobodys, sweep.Unattributed)

	w.request.Include = []string{sweep.Unattributed}
	w.doom(nobodys, targets)
	w.verify()
}

// aws/karpenter-provider-aws issue 1134.
func TestKarpenterNodeOutlivesTheControlPlane(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	nodes := nodeGroup(w.Network, cluster)
	node, template := w.Instance(karpenterTags(cluster), nodes), karpenterTemplate(w.Network, cluster, "default")
	before := w.State()
	w.command("sweep", "--yes", "--cluster-wait", "0s").Exits(t, 1, node.ID, "--include "+karpenterNodes)
	w.State().Require(t, before)

	w.request.Include = []string{karpenterNodes}
	w.doom(append(node.Parts(), template)...)
	w.verify()
}

// terraform-aws-modules/terraform-aws-eks issue 3073.
func TestGroupThatEKSOrphans(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Behave(moto.Behaviour{Shutdown: moto.Forever})
	w.Cluster("c2")
	group := w.Cluster(cluster)
	eni := cniInterface(w.Network, cluster, deadNode, group)
	w.refusesLive("EKS")

	w.DeleteCluster(cluster)
	if state := w.scan().State(); state != sweep.Stopping {
		t.Fatalf("the cluster is %s", state)
	}
	w.Settle()
	w.doom(group, eni)
	w.verify()
}

// kubernetes/kubernetes issue 66959.
func TestNLBBehindAnEndpointService(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var held balancer
	parts := w.made(func() { held = nlbService(w.Network, cluster, "held") })
	service := moto.Do(t, w.EC2.CreateVpcEndpointServiceConfiguration,
		&ec2.CreateVpcEndpointServiceConfigurationInput{NetworkLoadBalancerArns: []string{held.id}}).ServiceConfiguration.ServiceId
	w.leak(func() { nlbService(w.Network, cluster, "free") })
	w.fails(held.id, "endpoint service")

	moto.Do(t, w.EC2.DeleteVpcEndpointServiceConfigurations, &ec2.DeleteVpcEndpointServiceConfigurationsInput{ServiceIds: []string{*service}})
	w.doom(parts...)
	w.verify()
}

// kubernetes-sigs/aws-load-balancer-controller issue 2493. TestAdoptedALBUnderTerraform has the wiring.
func TestUsersALBWithControllerTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	nodes, backend := nodeGroup(w.Network, cluster), backendGroup(w.Network, cluster)
	rule := w.Ingress(nodes, moto.Everything(backend))
	edge := w.Balancer(moto.ALB, "edge", ingressStack(cluster, "web").tags("LoadBalancer"), backend)
	w.fails(backend, "edge")
	w.explains(edge, "custom_named_load_balancers")

	w.DeleteBalancer(edge)
	w.doom(backend, rule)
	w.verify()
}

// kubernetes/kops issue 5526.
func TestVolumesGoOnlyByOptIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	volumes := []string{w.Volume(claimTags(cluster, "data")), w.Volume(claimTags(cluster, "logs"))}
	snapshot := w.Snapshot(volumes[0], snapshotTags(cluster))
	w.Snapshot(w.Volume(claimTags("c10", "data")), snapshotTags("c10"))
	w.Snapshot(volumes[1], owned(cluster))
	w.verify()
	w.explains(volumes[0], sweep.Volumes)
	w.explains(volumes[1], sweep.Volumes)
	w.explains(snapshot, sweep.Snapshots)

	w.request.Include = []string{sweep.Volumes}
	w.doom(volumes...)
	w.verify()

	w.request.Include = []string{sweep.Snapshots}
	w.doom(snapshot)
	w.verify()
}
