package openstack

import (
	"regexp"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// Paths in comments are in kubernetes/cloud-provider-openstack, unless they say in-tree, which
// is openstack/openstack_loadbalancer.go in kubernetes/legacy-cloud-providers.
const (
	cloudController   = "openstack-cloud-controller-manager"
	inTreeController  = "kube-controller-manager"
	ingressController = "octavia-ingress-controller"
	csiController     = "cinder-csi"
)

const (
	servicePrefix = "kube_service_"
	// nameLimit is where the cloud controller cuts names and tags.
	nameLimit = 255
	// label is a Kubernetes name. It holds no underscore, which is what lets a cluster's name,
	// which may, be split off exactly.
	label = `[a-z0-9][-a-z0-9.]*`
)

// mark is a controller's fingerprint on an object.
type mark struct {
	controller string
	// cluster is empty where the controller does not record it.
	cluster string
	kind    sweep.OwnerKind
	// owner is namespace/name, where the controller records it.
	owner string
	// uidName is [sweep.Owner.UIDName], where the controller records the Service's UID.
	uidName string
}

func pattern(text string) *regexp.Regexp { return regexp.MustCompile(`^` + text + `$`) }

var (
	serviceName        = pattern(servicePrefix + `(.+)_(` + label + `)_(` + label + `)`)
	serviceDescription = pattern(`Kubernetes external service (` + label + `)/(` + label + `) from cluster (.+)`)
	legacyDescription  = pattern(`Kubernetes external service (a[0-9a-f]{31})(?: from cluster (.+))?`)
	ingressDescription = pattern(`Kubernetes ingress (` + label + `) in namespace (` + label + `) from cluster (.+)`)
	syncedDescription  = pattern(`Kubernetes Ingress (` + label + `) in namespace (` + label + `) from cluster (.+), version: \d*`)
	childName          = pattern(`(?:listener|pool)_\d+_(.+)`)

	serviceGroupName        = pattern(`lb-sg-(` + uuidPattern + `)-.+`)
	serviceGroupDescription = pattern(`Security Group for (` + label + `)/(` + label + `) Service LoadBalancer in cluster (.+)`)
	ingressGroupDescription = pattern(`Security group created for Ingress (` + label + `)/(` + label + `) from cluster (.+)`)
	// The misspelling is the controller's.
	earlyGroupDescription = pattern(`Securty Group for (` + label + `) Service LoadBalancer`)
)

func cut(name string) string { return name[:min(len(name), nameLimit)] }

func serviceMark(cluster, namespace, name string) mark {
	return mark{controller: cloudController, cluster: cluster, kind: sweep.Service, owner: namespace + "/" + name}
}

func ingressMark(cluster, namespace, name string) mark {
	return mark{controller: ingressController, cluster: cluster, kind: sweep.Ingress, owner: namespace + "/" + name}
}

// balancerName mirrors GetLoadBalancerName in pkg/openstack/loadbalancer.go and GetResourceName
// in pkg/ingress/utils/utils.go.
func (m mark) balancerName() string {
	if m.uidName != "" {
		return m.uidName
	}
	suffix := m.cluster + "_" + strings.Replace(m.owner, "/", "_", 1)
	if m.kind == sweep.Ingress {
		return "kube_ingress_" + suffix
	}
	return cut(servicePrefix + suffix)
}

// parseServiceName reads a load balancer's name, or the tag that a Service leaves on one.
// A name that may have been cut could be read as another cluster's, so it says nothing.
func parseServiceName(name string) (mark, bool) {
	m := serviceName.FindStringSubmatch(name)
	if m == nil || len(name) >= nameLimit {
		return mark{}, false
	}
	return serviceMark(m[1], m[2], m[3]), true
}

// parseChildName reads the name of a listener or pool: listenerFormat and poolFormat in
// pkg/openstack/loadbalancer.go.
func parseChildName(name string) (mark, bool) {
	m := childName.FindStringSubmatch(name)
	if m == nil || len(name) >= nameLimit {
		return mark{}, false
	}
	return parseServiceName(m[1])
}

// parseDescription reads a load balancer's description: createOctaviaLoadBalancer in
// pkg/openstack/loadbalancer.go, createLoadBalancer in-tree, and EnsureLoadBalancer and
// ensureIngress under pkg/ingress/controller.
func parseDescription(text string) (mark, bool) {
	if m := serviceDescription.FindStringSubmatch(text); m != nil {
		return serviceMark(m[3], m[1], m[2]), true
	}
	if m := legacyDescription.FindStringSubmatch(text); m != nil {
		found := mark{controller: cloudController, cluster: m[2], kind: sweep.Service, uidName: m[1]}
		if found.cluster == "" {
			found.controller = inTreeController
		}
		return found, true
	}
	for _, form := range []*regexp.Regexp{ingressDescription, syncedDescription} {
		if m := form.FindStringSubmatch(text); m != nil {
			return ingressMark(m[3], m[2], m[1]), true
		}
	}
	return mark{}, false
}

// balancerMark requires name and description to agree. They differ on a user's lookalike, and
// after pkg/openstack/loadbalancer_rename.go has moved the name to another cluster.
func balancerMark(b *balancer) (mark, bool) {
	m, ok := parseDescription(b.Description)
	if m.balancerName() != b.Name {
		return mark{}, false
	}
	return m, ok
}

var (
	serviceAddressDescription = pattern(`Floating IP for Kubernetes external service (` + label + `)/(` + label + `) from cluster (.+)`)
	ingressAddressDescription = pattern(`Floating IP for Kubernetes ingress (` + label + `) in namespace (` + label + `) from cluster (.+)`)
)

// addressMark mirrors ensureFloatingIP in pkg/openstack/loadbalancer.go and ensureIngress in
// pkg/ingress/controller/controller.go.
func addressMark(ip floatingIP) (mark, bool) {
	if m := serviceAddressDescription.FindStringSubmatch(ip.Description); m != nil {
		return serviceMark(m[3], m[1], m[2]), true
	}
	if m := ingressAddressDescription.FindStringSubmatch(ip.Description); m != nil {
		return ingressMark(m[3], m[2], m[1]), true
	}
	return mark{}, false
}

// groupMark mirrors getSecurityGroupName and ensureAndUpdateOctaviaSecurityGroup in
// pkg/openstack/loadbalancer_sg.go, their in-tree forerunners, and ensureIngress.
func groupMark(g group) (mark, bool) {
	if m := serviceGroupDescription.FindStringSubmatch(g.Description); m != nil {
		uid := serviceGroupName.FindStringSubmatch(g.Name)
		if uid == nil || g.Name != cut("lb-sg-"+uid[1]+"-"+m[1]+"-"+m[2]) {
			return mark{}, false
		}
		found := serviceMark(m[3], m[1], m[2])
		found.uidName = sweep.Owner{UID: uid[1]}.UIDName()
		return found, true
	}
	if m := ingressGroupDescription.FindStringSubmatch(g.Description); m != nil {
		found := ingressMark(m[3], m[1], m[2])
		return found, g.Name == found.balancerName()
	}
	if m := earlyGroupDescription.FindStringSubmatch(g.Description); m != nil {
		rest, prefixed := strings.CutPrefix(g.Name, "lb-sg-")
		cluster, suffixed := strings.CutSuffix(rest, "-"+m[1])
		return mark{controller: inTreeController, cluster: cluster, kind: sweep.Service}, prefixed && suffixed
	}
	return mark{}, false
}

// storageMark mirrors CreateVolume and CreateSnapshot in pkg/csi/cinder/controllerserver.go,
// and the in-tree Cinder plug-in, which names a volume after its cluster and its PersistentVolume.
func storageMark(v volume) (mark, bool) {
	claim := func(prefix string) string {
		return strings.Trim(v.Metadata[prefix+"pvc/namespace"]+"/"+v.Metadata[prefix+"pvc/name"], "/")
	}
	if v.Description == "Created by OpenStack Cinder CSI driver" {
		cluster := v.Metadata["cinder.csi.openstack.org/cluster"]
		return mark{controller: csiController, cluster: cluster, owner: claim("csi.storage.k8s.io/")}, cluster != ""
	}
	const inTree = "kubernetes.io/created-for/"
	pv := v.Metadata[inTree+"pv/name"]
	cluster, named := strings.CutSuffix(v.Name, "-dynamic-"+pv)
	return mark{controller: inTreeController, cluster: cluster, owner: claim(inTree)}, named && pv != ""
}
