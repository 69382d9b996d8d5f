package azure

import (
	"net/netip"
	"slices"
	"strings"
)

// Nearly every cluster is called "kubernetes", the default in kubernetes/cloud-provider's
// config/v1alpha1/defaults.go. So outside the cluster's own resource group a name proves
// nothing without a link to that group.

// markTag saves such a link before the sweep deletes the object that makes it.
const markTag = "kubesweep-cluster"

func (j *judge) mark() string { return j.home.name() + "/" + j.cluster }

func (j *judge) atHome(k key) bool { return k.group() == j.home }

// anchored reports whether an object is in scope with no help from any other.
func (j *judge) anchored(r resource) bool { return j.atHome(r.key()) || r.tag(markTag) == j.mark() }

// markedForAnother reports whether a namesake's sweep has claimed the object.
func (j *judge) markedForAnother(r resource) bool {
	return r.tag(markTag) != "" && r.tag(markTag) != j.mark()
}

// linked reports whether a load balancer is in the cluster's group, or uses an address or a
// machine of the cluster's that is.
func (j *judge) linked(c *claim) bool {
	if j.markedForAnother(c.lb.resource) {
		return false
	}
	if j.anchored(c.lb.resource) {
		return true
	}
	for _, f := range c.lb.Properties.Frontends {
		if ip := j.ips[f.Properties.PublicIPAddress.key()]; j.atHome(ip.key()) && ip.namedCluster() == j.cluster {
			return true
		}
	}
	for _, p := range c.lb.Properties.Pools {
		holders := slices.Clone(j.fleet.holders[p.key()])
		for _, m := range j.fleet.members(p) {
			holders = append(holders, m.key())
		}
		if c.pools[p.key()] && slices.ContainsFunc(holders, j.atHome) {
			return true
		}
	}
	return false
}

// namesakeIn reports whether a cluster of the same name lives in a region, outside the scope.
func (j *judge) namesakeIn(location string) bool {
	return slices.ContainsFunc(j.namesakeRegions, func(region string) bool { return strings.EqualFold(region, location) })
}

// servesNamesake judges a load balancer that is not linked to the cluster. Addresses in a pool
// count as machines unless they were traced, as they are in the listed groups.
func (j *judge) servesNamesake(lb balancer, traced bool) bool {
	return slices.ContainsFunc(lb.Properties.Pools, func(p pool) bool {
		if traced {
			return poolCluster(p.Name) == j.cluster && len(j.fleet.members(p)) > 0
		}
		return poolCluster(p.Name) == j.cluster && len(p.Properties.Members)+len(p.places()) > 0
	})
}

// podRoute reports whether a route inside the pod ranges is the controller's. One with the
// older, bare name must be narrower than its pod range, and lead into a subnet that the table
// serves: nodes are there, and firewalls are not.
func (j *judge) podRoute(table routeTable, r route) bool {
	if r.namedForRange() {
		return true
	}
	prefix, _ := netip.ParsePrefix(r.Properties.AddressPrefix) // It is in the pod ranges, so it parses.
	hop := addressOf(r.Properties.NextHopIPAddress)
	return !slices.Contains(j.req.PodCIDRs, prefix) &&
		slices.ContainsFunc(table.Properties.Subnets, func(served ref) bool { return j.subnets[served.key()].contains(hop) })
}
