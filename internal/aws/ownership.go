package aws

import (
	"maps"
	"slices"
	"strings"
)

const (
	// clusterKeyPrefix and the value "owned" are cloud-provider-aws's, pkg/providers/v1/tags.go.
	clusterKeyPrefix = "kubernetes.io/cluster/"
	// evidenceKey is ours. It records whose an object is before the proof of that is deleted.
	evidenceKey   = "kubesweep.io/cluster"
	eksClusterKey = "aws:eks:cluster-name"
	// ciliumClusterKey holds "default" when Cilium was given no name.
	ciliumClusterKey = "io.cilium/cluster-name"
)

// clusterNameKeys are the tags whose value is a cluster's name.
var clusterNameKeys = []string{
	"KubernetesCluster",              // cloud-provider-aws, legacy
	"elbv2.k8s.aws/cluster",          // aws-load-balancer-controller
	"ingress.k8s.aws/cluster",        // its first version
	"cluster.k8s.amazonaws.com/name", // amazon-vpc-cni-k8s
	"ebs.csi.aws.com/cluster-name",   // aws-ebs-csi-driver
	"eks:eks-cluster-name",           // Karpenter and EKS Auto Mode
	"karpenter.sh/managed-by",        // Karpenter before v1
	"karpenter.k8s.aws/cluster",      // its launch templates
	"eks:cluster-name",               // EKS managed node groups
	eksClusterKey,
	ciliumClusterKey,
	evidenceKey,
}

// clusters returns every cluster that the tags name, as owner or as sharer, sorted.
func (t tags) clusters() []string {
	var names []string
	for key, value := range t {
		if name, found := strings.CutPrefix(key, clusterKeyPrefix); found {
			names = append(names, name)
		} else if slices.Contains(clusterNameKeys, key) && (key != ciliumClusterKey || value != "default") {
			names = append(names, value)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t tags) names(cluster string) bool { return slices.Contains(t.clusters(), cluster) }

// shares reports whether the cluster's tag says that it uses the object without owning it.
// That overrides the legacy tag.
func (t tags) shares(cluster string) bool {
	value, tagged := t[clusterKeyPrefix+cluster]
	return tagged && value != "owned"
}

// ownedBy reports whether the tags give the object to this cluster and to no other.
func (t tags) ownedBy(cluster string) bool {
	return slices.Equal(t.clusters(), []string{cluster}) && !t.shares(cluster)
}

func (t tags) hasPrefix(prefix string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t)), func(key string) bool { return strings.HasPrefix(key, prefix) })
}

// fingerprint is the proof that a controller made an object, for whichever cluster.
// Its zero value is no proof.
type fingerprint struct {
	controller string
	// owner is the namespace/name of what it was made for, or the name of an Ingress group.
	owner string
	// stack is the tag prefix of a load balancer controller's stack, which gives the owner's kind.
	stack string
	// evidence lists what bears the controller's mark, such as "name and tags".
	evidence string
	// doubtful says that the tags are the controller's, and the name is not.
	doubtful bool
}

func (f fingerprint) found() bool { return f.controller != "" }

// standing is how far an object is from being provably the cluster's.
type standing int

const (
	// unrelated objects name no cluster and bear no fingerprint.
	unrelated standing = iota
	// foreign objects name other clusters only.
	foreign
	// vetoed objects may look like the cluster's, and no opt-in reaches them.
	vetoed
	// unattributed objects bear a fingerprint and name no cluster.
	unattributed
	proven
)

// claim says whose an object is, and why.
type claim struct {
	fingerprint

	standing standing
	reason   string
}

// attribute weighs an object's tags and fingerprint. A cluster tag alone proves nothing:
// Terraform modules, eksctl, kops and Cluster API put it on what they manage themselves.
func attribute(r resource, mark fingerprint, cluster string) claim {
	names := r.tags.clusters()
	ours := slices.Contains(names, cluster)
	others := strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == cluster }), ", ")
	switch {
	case !ours && others != "":
		return claim{mark, foreign, "it belongs to cluster " + others}
	case !ours && !mark.found():
		return claim{mark, unrelated, "no Kubernetes controller made it"}
	case others != "":
		return claim{mark, vetoed, "it also names cluster " + others}
	case r.tags.shares(cluster):
		return claim{mark, vetoed, "its cluster tag says that the cluster shares it and does not own it"}
	case !mark.found():
		return claim{mark, vetoed, "it has the cluster's tag but no controller's fingerprint, so whatever built the cluster probably manages it"}
	case r.tags.hasPrefix("aws:cloudformation:"):
		return claim{mark, vetoed, "a CloudFormation stack manages it"}
	case r.tags[eksClusterKey] != "" && !eksMayTag(mark):
		return claim{mark, vetoed, "EKS manages it"}
	case !ours:
		return claim{mark, unattributed, mark.controller + " made it, by its " + mark.evidence + ", but it names no cluster"}
	}
	return claim{mark, proven, mark.controller + " made it, by its " + mark.evidence + ", and it has the cluster's tag"}
}

// eksMayTag reports whether EKS's own tag is expected: on the group that it makes, and on the
// instances that join its clusters.
func eksMayTag(mark fingerprint) bool {
	return mark.controller == controllerEKS || mark.controller == controllerKarpenter
}

// tieInterface attributes an interface that names no cluster by its security groups, which the
// CNI copies from the node (amazon-vpc-cni-k8s, pkg/awsutils/awsutils.go).
func tieInterface(c claim, groups []resource, cluster string) claim {
	if c.standing != unattributed {
		return c
	}
	for _, g := range groups {
		if slices.ContainsFunc(g.tags.clusters(), func(name string) bool { return name != cluster }) {
			return claim{c.fingerprint, foreign, "it is in " + g.String() + ", which names another cluster"}
		}
	}
	for _, g := range groups {
		if g.tags.ownedBy(cluster) {
			return claim{c.fingerprint, proven, c.controller + " made it, by its " + c.evidence + ", and it is in the cluster's " + g.String()}
		}
	}
	return c
}

// tieGroup attributes a classic load balancer's untagged group by the Service UID in its name.
// Until December 2021, cloud-provider-aws tagged groups in a second call that could be lost.
func tieGroup(c claim, balancer claim) claim {
	if c.standing != unattributed || balancer.standing != proven {
		return c
	}
	return claim{c.fingerprint, proven, c.controller + " made it, by its " + c.evidence + ", for a load balancer that has the cluster's tag"}
}
