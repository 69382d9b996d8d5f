package openstack

import (
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// fate is the verdict on a load balancer.
type fate int

const (
	// untouched is for what is out of scope or not provably the cluster's.
	untouched fate = iota
	// spared also keeps the load balancer's addresses and groups.
	spared
	// trimmed loses only the cluster's listeners, pools and tags.
	trimmed
	deleted
)

func (b *heldBalancer) object() sweep.Object {
	reason := "its name and description are the controller's for this cluster"
	switch {
	case !b.own:
		reason = "the in-tree controller made it on the network, where no cluster shows life"
	case b.mark.controller == inTreeController:
		reason = "it is named after a Service whose security group names this cluster"
	}
	if b.Status != "ACTIVE" && b.Status != "" {
		reason += "; its state is " + b.Status
	}
	return describe(kindBalancer, b.ID, b.Name, b.mark, reason)
}

// balancerPinned also looks at what deleting the load balancer would take along.
func (j *judge) balancerPinned(b *heldBalancer) bool {
	return j.pinned[b.ID] || j.pinned[b.VIPPortID] ||
		slices.ContainsFunc(b.listeners, func(l listener) bool { return j.pinned[l.ID] }) ||
		slices.ContainsFunc(b.pools, func(p pool) bool { return j.pinned[p.ID] })
}

func (j *judge) judgeBalancer(b *heldBalancer) fate {
	cluster := j.req.ClusterName
	for _, other := range append(clustersOn(b.balancer), b.mark.cluster) {
		if other != cluster && other != "" {
			j.plan.OtherClusters = append(j.plan.OtherClusters, other)
		}
	}
	stays := func(result fate, reason string) fate {
		j.keep(b.object(), reason, sweep.Kept{Blocking: true})
		return result
	}
	switch {
	case j.balancerPinned(b):
		j.keep(b.object(), "it, or a part of it, is on the keep list", sweep.Kept{Blocking: true, Proven: b.own, Pinned: true})
		return spared
	case j.census != nil:
		return j.judgeOrphanBalancer(b)
	case b.own && sharedBeyond(b.balancer, cluster):
		return stays(trimmed, "another cluster's Service shares it")
	case b.own:
		return deleted
	case b.mark.controller == "" && disputes(b.balancer, cluster):
		return stays(untouched, "its name and description disagree, so it may be a lookalike or belong to a renamed cluster")
	case b.mark.cluster != "":
		return stays(trimmed, "it belongs to cluster "+b.mark.cluster)
	case b.mark.controller == "":
		return stays(trimmed, "no controller of this cluster made it")
	case sharedBeyond(b.balancer, cluster):
		return stays(trimmed, "it names no cluster, and another cluster's Service uses it")
	case len(j.life.machines)+len(j.life.others) > 0:
		return stays(untouched, "it names no cluster, and a cluster shows life on the network")
	case !j.req.Includes(sweep.Unattributed):
		j.keep(b.object(), "the in-tree controller made it, and recorded no cluster", sweep.Kept{Blocking: true, OptIn: sweep.Unattributed})
		return untouched
	}
	return deleted
}

func (j *judge) planBalancer(b *heldBalancer) {
	switch j.fates[b.ID] {
	case deleted:
		j.delete(j.unwanted(b.object()), deleteBalancer{b.balancer}, j.before[b.ID]...)
	case trimmed:
		j.planTrim(b)
	case untouched, spared:
	}
}

func (j *judge) planTrim(b *heldBalancer) {
	part := shareOf(b.balancer, j.req.ClusterName).removable(b.balancer)
	if part.empty() {
		return
	}
	var removes []sweep.Reference
	note := func(kind, id, target, reason string) {
		removes = append(removes, sweep.Reference{Kind: kind, ID: id, HolderID: b.ID, TargetID: target, Reason: reason})
	}
	for _, l := range part.listeners {
		note(kindListener, l.ID, l.Name, "the controller made it for a Service of this cluster")
	}
	for _, p := range part.pools {
		note(kindPool, p.ID, p.Name, "the controller named it after a Service of this cluster")
	}
	for _, tag := range part.tags {
		note(kindTag, tag, tag, "it names a Service of this cluster")
	}
	j.plan.Steps = append(j.plan.Steps, sweep.Step{
		Key: stepKey("trim", b.ID), After: j.before[b.ID], Removes: removes,
		Op: trimBalancer{id: b.ID, children: childrenOf(part.listeners, part.pools), tags: part.tags},
	})
}

func (j *judge) judgeAddress(ip heldAddress) {
	object := describe(kindFloatingIP, ip.ID, ip.Address, ip.mark, "its description is the controller's for this cluster")
	op := deleteFloatingIP{id: ip.ID, address: ip.Address, revision: ip.Revision}
	b := j.byVIP[ip.PortID]
	switch {
	case j.pinned[ip.ID]:
		j.keep(object, onKeepList, sweep.Kept{Proven: true, Pinned: true})
	case j.census != nil && !j.orphanAddress(ip, b, object):
	case ip.PortID == "":
		j.judgeLooseAddress(ip, object, op)
	case b == nil:
		j.keep(object, "it is attached to port "+ip.PortID+", which is no load balancer's", sweep.Kept{})
	case !b.inScope:
		// It is a namesake's.
	case j.fates[b.ID] != deleted:
		j.keep(object, "it is the address of load balancer "+b.ID+", which stays", sweep.Kept{Pinned: j.fates[b.ID] == spared})
	case broughtTo(ip, b.balancer) && !j.looseAddressMayGo(ip, object, "it is older than its load balancer, so someone chose to reuse it"):
	default:
		// Deleting the load balancer erases the link, so the address goes first.
		object.Reason += ", and it is attached to load balancer " + b.ID
		j.delete(object, op)
		j.before[b.ID] = append(j.before[b.ID], stepKey(kindFloatingIP, ip.ID))
	}
}

func (j *judge) judgeLooseAddress(ip heldAddress, object sweep.Object, op deleteFloatingIP) {
	if j.census != nil {
		object.Reason += ", and its Service has moved to another address"
		j.delete(object, op)
	} else if j.looseAddressMayGo(ip, object, "it names this cluster but is attached to nothing, and may have been retained on purpose") {
		j.delete(object, op)
	}
}

// looseAddressMayGo judges an address that no load balancer vouches for.
func (j *judge) looseAddressMayGo(ip heldAddress, object sweep.Object, lacks string) bool {
	if ip.mark.controller == ingressController {
		j.keep(object, "it may be a user's: the ingress controller writes its description on those too, "+
			"and nothing shows that it was allocated with a load balancer", sweep.Kept{})
		return false
	}
	return j.optedIn(object, sweep.Unscoped, lacks)
}
