package azure

import (
	"crypto/md5" //nolint:gosec // The controller names its rules by this hash.
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file recognises the controllers' fingerprints. Sources are in
// kubernetes-sigs/cloud-provider-azure, under pkg/provider, unless another is named.

// uidPattern is the name made from a Service's UID: DefaultLoadBalancerName in
// kubernetes/cloud-provider. Its version digit is not tested, since old clusters used version 1.
const uidPattern = `(a[0-9a-f]{31})`

const (
	ipv6Suffix     = "-IPv6"
	internalSuffix = "-internal"
	sharedProbe    = "cluster-service-shared-health-probe"
	// cutNameLength is where getPublicIPName cuts a name, before any suffix.
	cutNameLength = 75
)

var (
	// getDefaultFrontendIPConfigName in azure_loadbalancer.go.
	frontendShape = regexp.MustCompile(`^` + uidPattern + `(-.+)?$`)
	// getLoadBalancerRuleName in azure_standard.go, which also names probes.
	ruleShape = regexp.MustCompile(`^` + uidPattern + `(-.*)?-(?i:tcp|udp|sctp)-\d+(-IPv6)?$`)
	// getSecurityRuleName in azure_standard.go, up to v1.28.
	oldRuleShape    = regexp.MustCompile(`^` + uidPattern + `-(?i:tcp|udp|sctp)-\d+-.+$`)
	sharedRuleShape = regexp.MustCompile(`^shared-(?i:tcp|udp|sctp)-\d+-.+$`)
	// GenerateAllowSecurityRuleName and GenerateDenyAllSecurityRuleName in securitygroup/securityrule.go.
	allowRuleShape = regexp.MustCompile(`^k8s-azure-lb_allow_IPv[46]_([0-9a-f]{32})$`)
	denyRuleShape  = regexp.MustCompile(`^k8s-azure-lb_deny-all_IPv[46]$`)

	cutUIDShape   = regexp.MustCompile(`^(a[0-9a-f]{0,30})?$`)
	servicesShape = regexp.MustCompile(`^[-a-z0-9]+/[-a-z0-9]+( *, *[-a-z0-9]+/[-a-z0-9]+)*$`)
)

// uidIn returns the Service's UID name if the name has the shape, and "" if not.
func uidIn(shape *regexp.Regexp, name string) string {
	match := shape.FindStringSubmatch(name)
	if match == nil {
		return ""
	}
	return match[1]
}

// poolCluster returns the cluster that a backend pool is named for: getBackendPoolName in azure_standard.go.
func poolCluster(name string) string { return strings.TrimSuffix(name, ipv6Suffix) }

// localPoolName is getLocalServiceBackendPoolName in azure_local_services.go, without its suffix.
func localPoolName(service string) string { return strings.Replace(service, "/", "-", 1) }

// cluster and services read the tags of ensurePublicIPExists in azure_loadbalancer.go, and
// those that it wrote before v1.23.
func (p publicIP) cluster() string {
	return p.tag("k8s-azure-cluster-name", "kubernetes-cluster-name")
}

func (p publicIP) services() []string {
	list := p.tag("k8s-azure-service", "service")
	if !servicesShape.MatchString(list) {
		return nil
	}
	return strings.Split(strings.ReplaceAll(list, " ", ""), ",")
}

// madeFor reports whether the cluster's controller made the address, and returns the UID name
// unless it was cut off. The tags alone prove nothing, because old controllers put them on
// users' addresses too. The name is from getPublicIPName in azure_standard.go.
func (p publicIP) madeFor(cluster string) (uid string, made bool) {
	if tagged := p.cluster(); tagged != "" && tagged != cluster || len(p.services()) == 0 {
		return "", false
	}
	stem, prefix := strings.TrimSuffix(p.Name, ipv6Suffix), cluster+"-"
	rest, named := strings.CutPrefix(stem, prefix[:min(len(prefix), cutNameLength)])
	if !named {
		return "", false
	}
	uid = uidIn(frontendShape, strings.TrimSuffix(rest, "-"))
	return uid, uid != "" || len(stem) == cutNameLength && cutUIDShape.MatchString(rest)
}

// namedCluster returns the cluster whose controller made the address, or "".
func (p publicIP) namedCluster() string {
	cluster := p.cluster()
	if _, made := p.madeFor(cluster); !made {
		return ""
	}
	return cluster
}

// madeFor mirrors isManagedPrivateLinkSerivce and reconcilePLSTags in azure_privatelinkservice.go.
// The controller gives each service one frontend.
func (s linkService) madeFor(cluster string) bool {
	return s.tag("k8s-azure-cluster-name") == cluster && s.owner() != "" && len(s.Properties.Frontends) == 1
}

func (s linkService) owner() string { return s.tag("k8s-azure-owner-service") }

// managed reports whether a controller made the rule. It names no cluster.
func (r securityRule) managed() bool {
	p := r.Properties
	if !strings.EqualFold(p.Direction, "Inbound") || p.Priority < 500 || p.Priority > 4096 {
		return false
	}
	if match := allowRuleShape.FindStringSubmatch(r.Name); match != nil {
		return strings.EqualFold(p.Access, "Allow") && match[1] == r.hash()
	}
	if denyRuleShape.MatchString(r.Name) {
		return strings.EqualFold(p.Access, "Deny")
	}
	return oldRuleShape.MatchString(r.Name) || sharedRuleShape.MatchString(r.Name)
}

// hash no longer matches the name once someone has edited the rule's sources or ports.
func (r securityRule) hash() string {
	p := r.Properties
	sources, ports := oneOrMany(p.Source, p.Sources), oneOrMany(p.Port, p.Ports)
	slices.Sort(sources)
	slices.Sort(ports)
	text := p.Protocol + "_" + strings.Join(sources, ",") + "_" + strings.Join(ports, ",")
	return fmt.Sprintf("%x", md5.Sum([]byte(text))) //nolint:gosec // It is a name, not a secret.
}

// hopsToMachine reports whether the route has the form that the controller gives every route.
func (r route) hopsToMachine() bool {
	return strings.EqualFold(r.Properties.NextHopType, "VirtualAppliance") && addressOf(r.Properties.NextHopIPAddress).IsValid()
}

var withoutPunctuation = strings.NewReplacer(".", "", ":", "", "/", "")

// namedForRange mirrors mapNodeNameToRouteName in azure_routes.go. The older form, the bare
// name of the node, has no fingerprint.
func (r route) namedForRange() bool {
	node, found := strings.CutSuffix(r.Name, "____"+withoutPunctuation.Replace(r.Properties.AddressPrefix))
	return found && node != ""
}

// madeByDriver reads the tag of pkg/azureconstants in kubernetes-sigs/azuredisk-csi-driver.
func (d disk) madeByDriver() bool {
	return d.tag("k8s-azure-created-by", "created-by") == "kubernetes-azure-dd"
}

// detached is false for a disk that is attached, reserved by a stopped machine or being copied.
func (d disk) detached() bool {
	state := d.Properties.DiskState
	return len(d.holders()) == 0 && (state == "" || strings.EqualFold(state, "Unattached"))
}

func (d disk) holders() []string { return oneOrMany(d.ManagedBy, d.ManagedByExtended) }

// taggedFor reads the tags that Cluster API and kOps put on nodes. They show life, never ownership.
func (r resource) taggedFor(cluster string) bool {
	return r.tag("sigs.k8s.io_cluster-api-provider-azure_cluster_"+cluster, "kubernetes.io_cluster_"+cluster) != "" ||
		r.tag("KubernetesCluster") == cluster
}
