package aws

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
)

// This file imitates the controllers from their documented names and tags. Only the cloud
// controller is also run for real; its imitation serves where hundreds of estates are needed.

const (
	managedGroup = "[k8s] Managed SecurityGroup for LoadBalancer"
	// deadNode is an instance that no longer exists.
	deadNode = "i-0123456789abcdef0"
)

func digest(text string, length int) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:length]
}

func with(tags moto.Tags, pairs ...string) moto.Tags {
	more := moto.Tags{}
	maps.Copy(more, tags)
	for pair := range slices.Chunk(pairs, 2) {
		more[pair[0]] = pair[1]
	}
	return more
}

func owned(cluster string) moto.Tags { return moto.Tags{"kubernetes.io/cluster/" + cluster: "owned"} }

func serviceTags(cluster, name string) moto.Tags {
	return with(owned(cluster), "kubernetes.io/service-name", "default/"+name)
}

func uidName(cluster, name string) string { return "a" + digest(cluster+"/"+name, 31) }

func generatedName(name, hashed string) string {
	return fmt.Sprintf("k8s-default-%.8s-%s", name, digest(hashed, 10))
}

// balancer is what a controller makes for one Service or Ingress.
type balancer struct {
	id, group, targets string
}

func elbGroup(n *moto.Network, cluster, name string, tags moto.Tags) string {
	lb := uidName(cluster, name)
	return n.Group("k8s-elb-"+lb, fmt.Sprintf("Security group for Kubernetes ELB %s (default/%s)", lb, name), tags)
}

func classicService(n *moto.Network, cluster, name string) balancer {
	group := elbGroup(n, cluster, name, owned(cluster))
	return balancer{id: n.Classic(uidName(cluster, name), serviceTags(cluster, name), group), group: group}
}

func nlbService(n *moto.Network, cluster, name string) balancer {
	tags := serviceTags(cluster, name)
	b := balancer{id: n.Balancer(moto.NLB, uidName(cluster, name), tags), targets: n.TargetGroup(generatedName(name, cluster+name), tags)}
	n.Forward(b.id, b.targets)
	return b
}

// stack is the tags of the load balancer controller, or of Auto Mode, for one owner.
type stack struct {
	clusterKey, cluster, prefix, name string
}

func ingressStack(cluster, name string) stack {
	return stack{"elbv2.k8s.aws/cluster", cluster, "ingress.k8s.aws", name}
}

func (s stack) tags(resource string) moto.Tags {
	return moto.Tags{s.clusterKey: s.cluster, s.prefix + "/stack": "default/" + s.name, s.prefix + "/resource": resource}
}

func (s stack) generated(salt string) string {
	return generatedName(s.name, s.cluster+"default/"+s.name+salt)
}

func (s stack) alb(n *moto.Network, groups ...string) balancer {
	b := balancer{
		group:   n.Group(s.generated(""), managedGroup, s.tags("ManagedLBSecurityGroup")),
		targets: n.TargetGroup(s.generated("targets"), s.tags("default/"+s.name+"-"+s.name+":80")),
	}
	b.id = n.Balancer(moto.ALB, s.generated("internet-facing"), s.tags("LoadBalancer"), append(groups, b.group)...)
	n.Forward(b.id, b.targets)
	return b
}

func (s stack) nlb(n *moto.Network) {
	b := balancer{
		group:   n.Group(s.generated("uid"), managedGroup, s.tags("ManagedLBSecurityGroup")),
		targets: n.TargetGroup(s.generated("targets"), s.tags("default/"+s.name+":80")),
	}
	b.id = n.Balancer(moto.NLB, s.generated("uid"), s.tags("LoadBalancer"), b.group)
	n.Forward(b.id, b.targets)
}

func backendGroup(n *moto.Network, cluster string) string {
	return n.Group("k8s-traffic-"+regexp.MustCompile(`[^[:alnum:]]`).ReplaceAllString(cluster, "")+"-"+digest(cluster, 10),
		"[k8s] Shared Backend SecurityGroup for LoadBalancer",
		moto.Tags{"elbv2.k8s.aws/cluster": cluster, "elbv2.k8s.aws/resource": "backend-sg"})
}

// cniInterface names no cluster if given none, as with the CNI's default manifests.
func cniInterface(n *moto.Network, cluster, node string, groups ...string) string {
	tags := moto.Tags{"node.k8s.amazonaws.com/instance_id": node, "node.k8s.amazonaws.com/createdAt": "2025-01-01T00:00:00Z"}
	if cluster != "" {
		tags = with(tags, "cluster.k8s.amazonaws.com/name", cluster, "eks:eni:owner", "amazon-vpc-cni")
	}
	return n.Interface("aws-K8S-"+node, tags, groups...)
}

func karpenterTags(cluster string) moto.Tags {
	return with(owned(cluster), "karpenter.sh/nodepool", "default", "karpenter.k8s.aws/ec2nodeclass", "default", "eks:eks-cluster-name", cluster)
}

func karpenterTemplate(n *moto.Network, cluster, name string) string {
	return n.LaunchTemplate(fmt.Sprintf("karpenter.k8s.aws/%d", crc32.ChecksumIEEE([]byte(cluster+name))), karpenterTags(cluster))
}

func claimTags(cluster, name string) moto.Tags {
	return with(owned(cluster), "CSIVolumeName", "pvc-"+name, "ebs.csi.aws.com/cluster", "true", "KubernetesCluster", cluster,
		"kubernetes.io/created-for/pvc/namespace", "default", "kubernetes.io/created-for/pvc/name", name)
}

func snapshotTags(cluster string) moto.Tags {
	return with(owned(cluster), "CSIVolumeSnapshotName", "snapshot-nightly", "ebs.csi.aws.com/cluster", "true")
}

// nodeGroup is the user's group for the nodes, tagged as Terraform modules tag it.
func nodeGroup(n *moto.Network, cluster string) string {
	return n.Group(cluster+"-node", "Managed by Terraform", owned(cluster))
}
