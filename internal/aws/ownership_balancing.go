package aws

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The controllers, as reports name them.
const (
	controllerCloud     = "cloud-controller-manager"
	controllerBalancer  = "aws-load-balancer-controller"
	controllerAutoMode  = "eks-auto-mode"
	controllerEKS       = "eks"
	controllerCNI       = "vpc-cni"
	controllerResources = "vpc-resource-controller"
	controllerCilium    = "cilium"
	controllerKarpenter = "karpenter"
	controllerCSI       = "ebs-csi-driver"
)

const (
	serviceNameKey = "kubernetes.io/service-name"
	// ingressStack is the one stack whose names can be computed from tags alone.
	ingressStack       = "ingress.k8s.aws"
	managedDescription = "[k8s] Managed SecurityGroup for LoadBalancer"
	backendDescription = "[k8s] Shared Backend SecurityGroup for LoadBalancer"
	classicGroupPrefix = "k8s-elb-"
)

// stackPrefixes are those of aws-load-balancer-controller, pkg/deploy/tracking/provider.go, and
// of EKS Auto Mode.
var stackPrefixes = []string{
	ingressStack, "service.k8s.aws", "gateway.k8s.aws.alb", "gateway.k8s.aws.nlb",
	"ingress.eks.amazonaws.com", "service.eks.amazonaws.com",
}

var (
	// uidNamePattern mirrors DefaultLoadBalancerName in k8s.io/cloud-provider, cloud.go.
	uidNamePattern = regexp.MustCompile(`^a[0-9a-f]{31}$`)
	// generatedPattern is k8s-<namespace>-<name>-<hash> or k8s-<Ingress group>-<hash>.
	generatedPattern = regexp.MustCompile(`^(k8s-(?:[[:alnum:]]{1,8}-[[:alnum:]]{1,8}|[[:alnum:]]{1,17})-)[0-9a-f]{10}$`)
	// classicGroupPattern mirrors buildELBSecurityGroupList in cloud-provider-aws, aws.go.
	classicGroupPattern = regexp.MustCompile(`^Security group for Kubernetes ELB (a[0-9a-f]{31}) \(([^/()\s]+/[^/()\s]+)\)$`)
	// nlbRulePattern mirrors updateInstanceSecurityGroupsForNLB in its aws_loadbalancer.go.
	nlbRulePattern        = regexp.MustCompile(`^kubernetes\.io/rule/nlb/(?:mtu|(?:client|health)=(a[0-9a-f]{31}))$`)
	generatedLabelPattern = regexp.MustCompile(`^(?:net/)?a[0-9a-f]{31}(?:/|$)|^(?:app|net)/k8s-`)
	eksNamePattern        = regexp.MustCompile(`^[[:alnum:]][\w-]{0,99}$`)
	notAlphanumeric       = regexp.MustCompile(`[^[:alnum:]]`)
)

// stem is the part of a generated name that comes from its owner.
func stem(owner string) string {
	namespace, name, namespaced := strings.Cut(owner, "/")
	if !namespaced {
		return fmt.Sprintf("k8s-%.17s-", alphanumeric(owner))
	}
	return fmt.Sprintf("k8s-%.8s-%.8s-", alphanumeric(namespace), alphanumeric(name))
}

// stemOf returns the stem of a generated name, or "" for any other name.
func stemOf(name string) string {
	if match := generatedPattern.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

func alphanumeric(text string) string { return notAlphanumeric.ReplaceAllString(text, "") }

func digest(text string) string { return fmt.Sprintf("%.5x", sha256.Sum256([]byte(text))) }

// stackPrint reads a stack's tags. It also returns the object's role in the stack.
func stackPrint(t tags) (fingerprint, string) {
	for _, prefix := range stackPrefixes {
		if owner, role := t[prefix+"/stack"], t[prefix+"/resource"]; owner != "" && role != "" {
			mark := fingerprint{controller: controllerBalancer, owner: owner, stack: prefix, evidence: "name and stack tags"}
			if strings.HasSuffix(prefix, ".eks.amazonaws.com") {
				mark.controller = controllerAutoMode
			}
			return mark, role
		}
	}
	return fingerprint{}, ""
}

// generated reports whether the stack's controller would have chosen this name. An Ingress's
// hash covers the cluster, so one that was retagged for another cluster fails
// (pkg/ingress/model_build_load_balancer.go and model_build_managed_sg.go). The other hashes
// cover a UID, so only their shape can be checked.
func generated(r resource, mark fingerprint, scheme string) bool {
	if mark.stack == ingressStack {
		return r.name == ingressName(r.tags, mark.owner, scheme)
	}
	return stemOf(r.name) == stem(mark.owner)
}

func ingressName(t tags, owner, scheme string) string {
	return stem(owner) + digest(t["elbv2.k8s.aws/cluster"]+owner+scheme)
}

// frontendNames mirrors buildFrontendNlbName in pkg/ingress/model_build_frontend_nlb.go: the
// name of the application load balancer, whose scheme may differ, or else a shorter hash.
func frontendNames(b balancer, owner string) []string {
	hash := digest(b.tags["elbv2.k8s.aws/cluster"] + owner + b.scheme)
	short := fmt.Sprintf("k8s-%.16s-%.8s-nlb", alphanumeric(owner), hash)
	if strings.Contains(owner, "/") {
		short = fmt.Sprintf("%s%.6s-nlb", stem(owner), hash)
	}
	return []string{
		fmt.Sprintf("%.28s-nlb", ingressName(b.tags, owner, "internal")),
		fmt.Sprintf("%.28s-nlb", ingressName(b.tags, owner, "internet-facing")),
		short,
	}
}

func doubt(mark fingerprint, named bool) fingerprint {
	if !named {
		mark.doubtful, mark.evidence = true, "stack tags"
	}
	return mark
}

func balancerPrint(b balancer) fingerprint {
	if owner := b.tags[serviceNameKey]; owner != "" && uidNamePattern.MatchString(b.name) && b.typ != typeApplication {
		return fingerprint{controller: controllerCloud, owner: owner, evidence: "name and Service tag"}
	}
	if b.typ == typeClassic {
		return fingerprint{}
	}
	switch mark, role := stackPrint(b.tags); role {
	case "LoadBalancer":
		return doubt(mark, generated(b.resource, mark, b.scheme))
	case "FrontendNlb":
		return doubt(mark, slices.Contains(frontendNames(b, mark.owner), b.name))
	}
	return fingerprint{}
}

// targetGroupPrint mirrors buildTargetGroupName in both controllers. A stack's target group is
// named after its backend, which the stack tag does not give.
func targetGroupPrint(t resource) fingerprint {
	if stemOf(t.name) == "" {
		return fingerprint{}
	}
	if mark, _ := stackPrint(t.tags); mark.found() {
		return mark
	}
	if owner := t.tags[serviceNameKey]; stemOf(t.name) == stem(owner) {
		return fingerprint{controller: controllerCloud, owner: owner, evidence: "name and Service tag"}
	}
	// Until 2021, cloud-provider-aws tagged target groups in a second call that could be lost.
	if len(t.tags) == 0 {
		return fingerprint{controller: controllerCloud, evidence: "name"}
	}
	return fingerprint{}
}

// groupPrint leans on name and description, which cannot be edited as tags can.
func groupPrint(g resource) fingerprint {
	const evidence = "name and description"
	if match := classicGroupPattern.FindStringSubmatch(g.description); match != nil && g.name == classicGroupPrefix+match[1] {
		return fingerprint{controller: controllerCloud, owner: match[2], evidence: evidence}
	}
	if g.description == managedDescription && stemOf(g.name) != "" {
		return managedGroupPrint(g)
	}
	if g.description == backendDescription {
		return backendGroupPrint(g)
	}
	// Only AWS can write a tag that starts with "aws:".
	if cluster, tagged := g.tags[eksClusterKey]; tagged && strings.HasPrefix(g.name, "eks-cluster-sg-"+cluster+"-") {
		return fingerprint{controller: controllerEKS, evidence: "name and EKS's own tag"}
	}
	return fingerprint{}
}

// managedGroupPrint tells apart two controllers that use one description. cloud-provider-aws
// (ensureNLBSecurityGroup in aws.go) adds none of the other's tags.
func managedGroupPrint(g resource) fingerprint {
	mark, role := stackPrint(g.tags)
	if role == "ManagedLBSecurityGroup" {
		return doubt(mark, generated(g, mark, ""))
	}
	if mark.found() || g.tags.hasPrefix("elbv2.k8s.aws/") {
		return fingerprint{}
	}
	return fingerprint{controller: controllerCloud, evidence: "name and description"}
}

// backendGroupPrint mirrors getBackendSGName in pkg/networking/backend_sg_provider.go.
func backendGroupPrint(g resource) fingerprint {
	named := func(cluster string) bool {
		return g.name == fmt.Sprintf("k8s-traffic-%.232s-%s", alphanumeric(cluster), digest(cluster))
	}
	if named(g.tags["elbv2.k8s.aws/cluster"]) && g.tags["elbv2.k8s.aws/resource"] == "backend-sg" {
		return fingerprint{controller: controllerBalancer, evidence: "name, description and backend tag"}
	}
	if named(g.tags["eks:eks-cluster-name"]) {
		return fingerprint{controller: controllerAutoMode, evidence: "name and description"}
	}
	return fingerprint{}
}

// nlbRule reports whether cloud-provider-aws added the rule for network load balancers, and for
// which. The name is empty for the path MTU rule, which serves them all.
func nlbRule(r rule) (name string, ok bool) {
	match := nlbRulePattern.FindStringSubmatch(r.description)
	if match == nil || r.egress || r.peer != "" {
		return "", false
	}
	return match[1], true
}

// balancerOf returns the short ID of the load balancer that an interface serves, or "".
func balancerOf(n netInterface) string {
	if label, found := strings.CutPrefix(n.description, "ELB "); found && n.managed {
		return label
	}
	return ""
}

// looksGenerated reports whether a controller may have named the load balancer with this short
// ID. It decides only whether to wait for the interfaces of one that is gone.
func looksGenerated(label string) bool {
	return generatedLabelPattern.MatchString(label)
}
