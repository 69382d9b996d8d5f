package aws

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func TestAttribute(t *testing.T) {
	ccm := fingerprint{controller: controllerCloud, evidence: "name"}
	eksTag := owned("c1").with(eksClusterKey, "c1")
	for name, test := range map[string]struct {
		tags   tags
		mark   fingerprint
		want   standing
		reason string
	}{
		"owned":                     {owned("c1"), ccm, proven, "has the cluster's tag"},
		"legacy tag":                {tags{"KubernetesCluster": "c1"}, ccm, proven, ""},
		"recorded evidence":         {tags{evidenceKey: "c1"}, ccm, proven, ""},
		"tag without fingerprint":   {owned("c1"), fingerprint{}, vetoed, "no controller's fingerprint"},
		"nothing":                   {tags{"Name": "c1"}, fingerprint{}, unrelated, ""},
		"no cluster":                {nil, ccm, unattributed, "names no cluster"},
		"longer name":               {owned("c10"), ccm, foreign, "c10"},
		"other case":                {owned("C1"), ccm, foreign, "C1"},
		"two clusters":              {owned("c1").with("elbv2.k8s.aws/cluster", "c2"), ccm, vetoed, "also names cluster c2"},
		"shared":                    {tags{"kubernetes.io/cluster/c1": "shared", "KubernetesCluster": "c1"}, ccm, vetoed, "shares"},
		"CloudFormation":            {owned("c1").with("aws:cloudformation:stack-name", "s"), ccm, vetoed, "CloudFormation"},
		"CloudFormation, no name":   {tags{"aws:cloudformation:stack-name": "s"}, ccm, vetoed, "CloudFormation"},
		"managed by EKS":            {eksTag, ccm, vetoed, "EKS manages"},
		"EKS's group":               {eksTag, fingerprint{controller: controllerEKS}, proven, ""},
		"Karpenter's node in EKS":   {eksTag, fingerprint{controller: controllerKarpenter}, proven, ""},
		"Cilium":                    {tags{ciliumClusterKey: "c1"}, ccm, proven, ""},
		"Cilium without a name":     {tags{ciliumClusterKey: "default"}, ccm, unattributed, ""},
		"a cluster called default":  {tags{"KubernetesCluster": "default"}, ccm, foreign, ""},
		"another's, no fingerprint": {owned("c2"), fingerprint{}, foreign, "c2"},
	} {
		if got := attribute(resource{tags: test.tags}, test.mark, "c1"); got.standing != test.want || !strings.Contains(got.reason, test.reason) {
			t.Errorf("%s: got %+v, want standing %d because %q", name, got, test.want, test.reason)
		}
	}
}

// twins lists, by the verdict that they must get, objects that differ in one detail.
type twins map[string][]fingerprint

func (all twins) check(t *testing.T) {
	t.Helper()
	for want, marks := range all {
		for i, mark := range marks {
			got := cmp.Or(mark.controller, "none")
			if mark.doubtful {
				got = "doubtful"
			}
			if got != want {
				t.Errorf("%s[%d] is %s", want, i, got)
			}
		}
	}
}

// The hashes for cluster-dummy are those in the load balancer controller's own tests.
const dummyALB, dummyGroup = "k8s-ns1-ing1-b7e914000d", "k8s-ns1-ing1-bd83176788"

func TestBalancerFingerprints(t *testing.T) {
	of := func(typ, name string, t tags) fingerprint { return balancerPrint(newTestBalancer(typ, name, t)) }
	ingress := stackTags("cluster-dummy", ingressStack, "ns-1/ing-1", "LoadBalancer")
	frontend := ingress.with(ingressStack+"/resource", "FrontendNlb")
	service := stackTags("c1", "service.k8s.aws", "kube-system/ingress-nginx", "LoadBalancer")
	groupHash := digest("cluster-dummya-very-long-group-name.xinternal")
	grouped := func(t tags) tags { return t.with(ingressStack+"/stack", "a-very-long-group-name.x") }
	twins{
		controllerCloud: {of(typeClassic, webName, serviceTags("c1")), of(typeNetwork, webName, serviceTags("c1"))},
		controllerBalancer: {
			of(typeApplication, dummyALB, ingress),
			of(typeApplication, "k8s-averylonggroupnam-"+groupHash, grouped(ingress)),
			of(typeNetwork, "k8s-kubesyst-ingressn-0123456789", service),
			of(typeNetwork, "k8s-a-b-0123456789", stackTags("c1", "gateway.k8s.aws.nlb", "a/b", "LoadBalancer")),
			of(typeNetwork, dummyALB+"-nlb", frontend),
			of(typeNetwork, "k8s-ns1-ing1-159dd7a143-nlb", frontend),
			of(typeNetwork, "k8s-ns1-ing1-b7e914-nlb", frontend),
			of(typeNetwork, "k8s-averylonggroupnam-"+groupHash[:6]+"-nlb", grouped(frontend)),
			of(typeNetwork, "k8s-averylonggroupna-"+groupHash[:8]+"-nlb", grouped(frontend)),
		},
		controllerAutoMode: {of(typeNetwork, "k8s-a-b-0123456789", stackTags("c1", "service.eks.amazonaws.com", "a/b", "LoadBalancer"))},
		"doubtful": {
			of(typeApplication, "edge", ingress),
			of(typeApplication, dummyALB, ingress.with("elbv2.k8s.aws/cluster", "retagged")),
			of(typeApplication, "k8s-ns1-ing1-159dd7a143", ingress),
			of(typeNetwork, "edge-nlb", frontend),
			of(typeNetwork, "k8s-kubesyst-other-0123456789", service),
		},
		"none": {
			of(typeClassic, webName, owned("c1")),
			of(typeClassic, "api-c1", serviceTags("c1")),
			of(typeClassic, webName+"0", serviceTags("c1")),
			of(typeApplication, webName, serviceTags("c1")),
			of(typeClassic, dummyALB, ingress),
			of(typeApplication, dummyALB, ingress.with(ingressStack+"/stack", "")),
			of(typeApplication, dummyALB, ingress.with(ingressStack+"/resource", "")),
			of(typeApplication, dummyALB, ingress.with(ingressStack+"/resource", "Other")),
		},
	}.check(t)
}

func TestTargetGroupFingerprints(t *testing.T) {
	of := func(name string, t tags) fingerprint { return targetGroupPrint(resource{name: name, tags: t}) }
	const name = "k8s-shop-web-0123456789"
	stack := stackTags("c1", ingressStack, "shop/front", "shop/front-web:80")
	twins{
		controllerCloud:    {of(name, serviceTags("c1")), of(name, nil)},
		controllerBalancer: {of(name, stack)},
		"none": {
			of("web", stack), of("web", nil), of(name+"0", stack), of(name, owned("c1")), of(name, tags{"team": "shop"}),
			of("k8s-shop-api-0123456789", serviceTags("c1")), of(name, stack.with(ingressStack+"/resource", "")),
		},
	}.check(t)
}

func TestGroupFingerprints(t *testing.T) {
	of := func(name, description string, t tags) fingerprint {
		return groupPrint(resource{name: name, description: description, tags: t})
	}
	const classic = "Security group for Kubernetes ELB " + webName + " (shop/web)"
	stack := stackTags("cluster-dummy", ingressStack, "ns-1/ing-1", "ManagedLBSecurityGroup")
	backendName, backend := "k8s-traffic-myc-"+digest("my-c"), tags{"elbv2.k8s.aws/cluster": "my-c", "elbv2.k8s.aws/resource": "backend-sg"}
	twins{
		controllerCloud:    {of("k8s-elb-"+webName, classic, nil), of(dummyGroup, managedDescription, owned("c1"))},
		controllerBalancer: {of(dummyGroup, managedDescription, stack), of(backendName, backendDescription, backend)},
		controllerAutoMode: {of(backendName, backendDescription, tags{"eks:eks-cluster-name": "my-c"})},
		controllerEKS:      {of("eks-cluster-sg-c1-123", "", tags{eksClusterKey: "c1"})},
		"doubtful":         {of(dummyGroup, managedDescription, stack.with("elbv2.k8s.aws/cluster", "retagged"))},
		"none": {
			of("k8s-elb-"+apiName, classic, owned("c1")), of("k8s-elb-"+webName, "mine", owned("c1")),
			of(dummyGroup, "mine", stack), of("mine", managedDescription, stack),
			of(dummyGroup, managedDescription, tags{"elbv2.k8s.aws/cluster": "c1"}),
			of(dummyGroup, managedDescription, stack.with(ingressStack+"/resource", "Other", "elbv2.k8s.aws/cluster", "")),
			of(backendName, "mine", backend), of("k8s-traffic-myc-0123456789", backendDescription, backend),
			of(backendName, backendDescription, backend.with("elbv2.k8s.aws/resource", "")),
			of("eks-cluster-sg-c1-123", "", owned("c1")), of("eks-cluster-sg--123", "", owned("c1")),
			of("eks-remoteAccess-1", "", tags{eksClusterKey: "c1"}),
		},
	}.check(t)
}

func TestInterfaceFingerprints(t *testing.T) {
	of := func(description string, t tags, managed bool) fingerprint {
		mark, _ := interfacePrint(netInterface{resource: resource{description: description, tags: t}, managed: managed})
		return mark
	}
	node, owner := tags{"node.k8s.amazonaws.com/instance_id": "i-0a"}, tags{"eks:eni:owner": "eks-vpc-resource-controller"}
	twins{
		controllerCNI:       {of("aws-K8S-i-0a", node, false)},
		controllerCilium:    {of("Cilium-CNI (i-0a)", nil, false)},
		controllerResources: {of("aws-k8s-trunk-eni", owner, false), of("aws-k8s-branch-eni", owner, false)},
		controllerAutoMode:  {of("", tags{"eks:kubernetes-cni-node-name": "n"}, false)},
		controllerKarpenter: {of("", karpenterTags("c1"), false)},
		"none": {
			of("aws-K8S-i-0a", node, true), of("aws-K8S-i-0a", nil, false), of("database", node, false),
			of("aws-K8S-i-0a copy", node, false), of("aws-k8s-trunk-eni", owned("c1"), false), of("database", owner, false),
		},
	}.check(t)
}

func TestComputeAndDataFingerprints(t *testing.T) {
	tagged := func(pairs ...string) resource { return resource{tags: owned("c1").with(pairs...)} }
	const pool, snapshot = "karpenter.sh/nodepool", "CSIVolumeSnapshotName"
	twins{
		controllerKarpenter: {
			karpenterPrint(tagged(pool, "a")), karpenterPrint(tagged("karpenter.sh/provisioner-name", "a")),
			templatePrint(resource{name: "karpenter.k8s.aws/123"}), volumePrint(tagged(pool, "a")),
		},
		controllerCSI: {
			volumePrint(tagged("CSIVolumeName", "pv")), volumePrint(tagged("kubernetes.io/created-for/pv/name", "pv")),
			snapshotPrint(tagged(snapshot, "s")),
		},
		"none": {
			karpenterPrint(tagged("karpenter.sh/discovery", "c1")), karpenterPrint(tagged(pool, "a", "aws:autoscaling:groupName", "g")),
			karpenterPrint(tagged(pool, "a", "eks:kubernetes-node-pool-name", "a")), templatePrint(resource{name: "karpenter-controllers"}),
			volumePrint(tagged("k8s.io/etcd/main", "a")), snapshotPrint(tagged("CSIVolumeName", "pv")),
			snapshotPrint(tagged(snapshot, "s", "aws:backup:source-resource", "v")), snapshotPrint(tagged(snapshot, "s", "aws:dlm:lifecycle-policy-id", "p")),
		},
	}.check(t)
}

func TestTies(t *testing.T) {
	loose, ours := claim{standing: unattributed}, resource{tags: owned("c1")}
	for i, test := range []struct {
		got  claim
		want standing
	}{
		{tieInterface(loose, []resource{{}, ours}, "c1"), proven},
		{tieInterface(loose, []resource{{}}, "c1"), unattributed},
		{tieInterface(loose, []resource{{tags: tags{"kubernetes.io/cluster/c1": "shared"}}}, "c1"), unattributed},
		{tieInterface(loose, []resource{ours, {tags: owned("c2")}}, "c1"), foreign},
		{tieInterface(claim{standing: unrelated}, []resource{ours}, "c1"), unrelated},
		{tieGroup(loose, claim{standing: proven}), proven},
		{tieGroup(loose, loose), unattributed},
		{tieGroup(claim{standing: foreign}, claim{standing: proven}), foreign},
	} {
		if test.got.standing != test.want {
			t.Errorf("tie %d has standing %d, want %d", i, test.got.standing, test.want)
		}
	}
}

func TestDescriptions(t *testing.T) {
	client := resource{description: "kubernetes.io/rule/nlb/client=" + webName}
	if name, ok := nlbRule(rule{resource: client}); name != webName || !ok {
		t.Errorf("the client rule gives %q, %t", name, ok)
	}
	for _, r := range []rule{{resource: client, egress: true}, {resource: client, peer: "sg-1"}, {resource: resource{description: "kubernetes.io/rule/nlb/client=mine"}}} {
		if _, ok := nlbRule(r); ok {
			t.Errorf("%+v passes for the controller's", r)
		}
	}
	eni := func(description string, managed bool) netInterface {
		return netInterface{resource: resource{description: description}, managed: managed}
	}
	got := []string{
		balancerOf(eni("ELB web", true)), balancerOf(eni("ELB web", false)), balancerOf(eni("RDS", true)),
		controlPlaneOf(eni("Amazon EKS c1", true)), controlPlaneOf(eni("RDS", true)),
	}
	if want := []string{"web", "", "", "c1", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzFingerprints(f *testing.F) {
	f.Add("k8s-elb-"+webName, "Security group for Kubernetes ELB "+webName+" (shop/web)", "KubernetesCluster", "c1")
	f.Add(dummyGroup, managedDescription, "kubernetes.io/cluster/c1", "owned")
	f.Add("net/"+webName+"/1", "aws-K8S-i-0a", "node.k8s.amazonaws.com/instance_id", "i-0a")
	f.Add("arn:", "kubernetes.io/rule/nlb/health="+webName, serviceNameKey, "/")
	f.Fuzz(func(t *testing.T, name, description, key, value string) {
		r := resource{name: name, description: description, tags: tags{key: value}}
		eni, node := interfacePrint(netInterface{resource: r})
		marks := []fingerprint{
			eni, groupPrint(r), targetGroupPrint(r), balancerPrint(balancer{resource: r}), volumePrint(r), snapshotPrint(r), templatePrint(r),
		}
		for _, mark := range marks {
			if attribute(r, mark, "c1").standing == proven && key != "kubernetes.io/cluster/c1" && value != "c1" {
				t.Errorf("%+v is proven, and does not name the cluster", r)
			}
		}
		if groupPrint(r).found() && !strings.HasPrefix(name, "k8s-") && key != eksClusterKey {
			t.Errorf("group %q passes for generated", name)
		}
		if lb, _ := nlbRule(rule{resource: r}); !strings.HasSuffix(description, lb) || !strings.Contains(description+value, node) {
			t.Errorf("%q gave load balancer %q and node %q", description, lb, node)
		}
		if !strings.HasPrefix(name, stemOf(name)) || !strings.HasSuffix(name, shortID(name)) {
			t.Errorf("%q has stem %q and short ID %q", name, stemOf(name), shortID(name))
		}
	})
}
