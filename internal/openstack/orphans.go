package openstack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	balancerAnnotation    = "loadbalancer.openstack.org/load-balancer-id"
	keepAddressAnnotation = "loadbalancer.openstack.org/keep-floatingip"
)

// census indexes what a running cluster still wants.
type census struct {
	sweep.Workloads

	// nodes holds the IDs of the cluster's machines.
	nodes  map[string]bool
	owners map[ownerKey]sweep.Owner
	// claimed holds the load balancer IDs and the addresses that an active owner mentions.
	claimed map[string]bool
	// addressOn holds the floating IP on each port.
	addressOn map[string]floatingIP
	// balancers holds the IDs of the load balancers, and grouped the UID names that have a group.
	balancers, grouped map[string]bool
}

// JudgeOrphans selects load balancers, with their addresses and groups, that nothing in the
// cluster wants. Routes and storage have no owner there to ask, and a shared load balancer
// carries someone's traffic, so those are left alone.
func (e *estate) JudgeOrphans(req sweep.Request, live sweep.Workloads) (sweep.Plan, error) {
	j := newJudge(e, req)
	j.takeCensus(live)
	if evidence := j.wrongCluster(); evidence != "" {
		return sweep.Plan{}, &sweep.WrongClusterError{Evidence: evidence}
	}
	j.judgeLoadBalancing()
	return j.plan, nil
}

func (j *judge) takeCensus(live sweep.Workloads) {
	c := &census{
		Workloads: live, nodes: map[string]bool{}, owners: map[ownerKey]sweep.Owner{}, claimed: map[string]bool{},
		addressOn: map[string]floatingIP{}, balancers: map[string]bool{}, grouped: map[string]bool{},
	}
	j.census = c
	for _, node := range live.Nodes {
		c.nodes[machineOf(node)] = true
	}
	for _, owner := range live.Owners {
		c.owners[ownerKey{owner.Kind, owner.Path()}], c.owners[ownerKey{owner.Kind, owner.UIDName()}] = owner, owner
		if j.active(owner) {
			for _, claim := range append([]string{owner.Annotations[balancerAnnotation], owner.RequestedIP}, owner.Addresses...) {
				c.claimed[claim] = claim != ""
			}
		}
	}
	for _, ip := range j.estate.floatingIPs {
		if ip.PortID != "" {
			c.addressOn[ip.PortID] = ip
		}
	}
	for _, b := range j.held.balancers {
		c.balancers[b.ID] = true
	}
	for _, g := range j.held.groups {
		c.grouped[g.mark.uidName] = true
	}
}

// machineOf reads a provider ID: openstack://<region, or nothing>/<server ID>.
func machineOf(node sweep.Node) string {
	rest, ok := strings.CutPrefix(node.ProviderID, "openstack://")
	if !ok {
		return ""
	}
	return rest[strings.LastIndex(rest, "/")+1:]
}

// wrongCluster returns evidence that the nodes are not this cluster's, or "".
func (j *judge) wrongCluster() string {
	var placed, ours, theirs int
	for _, node := range j.census.Nodes {
		machine := machineOf(node)
		if node.ProviderID == "" {
			// The cloud controller has not initialised it yet.
			continue
		}
		if !j.scope.machines[machine] {
			return fmt.Sprintf("node %s is %s, which has no port on network %s", node.Name, node.ProviderID, j.scope.network)
		}
		placed++
		if j.life.machines[machine] != "" {
			ours++
		} else if j.life.others[machine] {
			theirs++
		}
	}
	// Clusters may share a network, so being on it is not enough.
	switch {
	case placed == 0:
		return "none of its nodes has a provider ID to compare with the cloud's machines"
	case ours == 0 && len(j.life.machines) > 0:
		return j.life.signs()[0].Text + ", but is not one of its nodes"
	case ours == 0 && theirs > 0:
		return "its nodes work for another cluster on the network, and not for this one"
	}
	return ""
}

// unwanted completes the evidence against an orphan.
func (j *judge) unwanted(object sweep.Object) sweep.Object {
	if j.census != nil {
		object.Reason += "; no Service or Ingress wants it any more"
	}
	return object
}

// settled reports an owner on which no controller has had reason to work for min_age.
func (j *judge) settled(owner sweep.Owner) bool {
	return !owner.InFlux() && j.census.OldEnough(owner.Changed, j.req.MinAge)
}

// active reports an owner that wants a load balancer, or did until lately.
func (j *judge) active(owner sweep.Owner) bool { return owner.WantsBalancer || !j.settled(owner) }

// ownerOf finds a mark's owner by UID if the mark has one, as the controller does.
func (c *census) ownerOf(m mark) (sweep.Owner, bool) {
	if m.uidName != "" {
		owner, ok := c.owners[ownerKey{m.kind, m.uidName}]
		return owner, ok
	}
	owner, ok := c.owners[ownerKey{m.kind, m.owner}]
	return owner, ok
}

// wants reports whether the marked owner may use the load balancer. A recreated Service adopts
// the one with its name, unless its annotation has settled on another.
func (j *judge) wants(m mark, b *heldBalancer) bool {
	owner, exists := j.census.ownerOf(m)
	if !exists || !j.active(owner) {
		return false
	}
	other := owner.Annotations[balancerAnnotation]
	return other == b.ID || !j.census.balancers[other] || !j.settled(owner)
}

func (j *judge) judgeOrphanBalancer(b *heldBalancer) fate {
	c := j.census
	if !b.own {
		return untouched
	}
	address, public := c.addressOn[b.VIPPortID]
	if c.claimed[b.ID] || c.claimed[b.VIPAddress] || c.claimed[address.Address] ||
		slices.ContainsFunc(append(usersOf(b.balancer), b.mark), func(m mark) bool { return m.cluster == j.req.ClusterName && j.wants(m, b) }) {
		return untouched
	}
	var doubt string
	switch {
	case sharedBeyond(b.balancer, j.req.ClusterName):
		doubt = "another cluster's Service shares it"
	case b.pending():
		doubt = "it is in state " + b.Status
	case !c.OldEnough(b.Created.Time, j.req.MinAge), public && !c.OldEnough(address.Created.Time, j.req.MinAge):
		doubt = "it or its address is not known to be older than " + sweep.Brief(j.req.MinAge)
	case slices.ContainsFunc(j.scope.backends(b.balancer, b.pools), func(p *port) bool { return !c.nodes[p.DeviceID] }):
		doubt = "one of its members is a machine outside the cluster"
	default:
		return deleted
	}
	j.keep(b.object(), "the cluster no longer wants it, but "+doubt, sweep.Kept{Proven: true})
	return spared
}

// orphanAddress reports whether an address, attached to b if that is set, is worth judging.
func (j *judge) orphanAddress(ip heldAddress, b *heldBalancer, object sweep.Object) bool {
	c := j.census
	owner, exists := c.ownerOf(ip.mark)
	switch {
	case c.claimed[ip.Address]:
		return false
	case owner.Annotations[keepAddressAnnotation] == "true":
		j.keep(object, "its Service asks to keep it", sweep.Kept{Proven: true})
		return false
	case ip.PortID != "":
		return b != nil && j.fates[b.ID] == deleted
	}
	// An unattached address may have been retained on purpose, unless its Service is there to
	// say otherwise and demonstrably serves on an address that it asked for.
	served := j.held.served[ownerKey{sweep.Service, ip.mark.owner}]
	return exists && owner.RequestedIP != "" && j.settled(owner) && c.OldEnough(ip.Created.Time, j.req.MinAge) &&
		j.life.namesake == "" && len(served) > 0 && !slices.ContainsFunc(served, func(b *heldBalancer) bool {
		return !b.inScope || c.addressOn[b.VIPPortID].Address != owner.RequestedIP
	})
}

func (j *judge) orphanGroup(g heldGroup) bool {
	c := j.census
	if owner, exists := c.ownerOf(g.mark); g.tie == "" || g.mark.owner == "" || exists && j.active(owner) {
		return false
	}
	// A recreated Service depends on the old group's rules until it has a group of its own.
	heir, recreated := c.owners[ownerKey{g.mark.kind, g.mark.owner}]
	if recreated && j.active(heir) && (!j.settled(heir) || !c.grouped[heir.UIDName()]) {
		return false
	}
	var doubt string
	switch {
	case !c.OldEnough(g.Created.Time, j.req.MinAge):
		doubt = "it is not known to be older than " + sweep.Brief(j.req.MinAge)
	case slices.ContainsFunc(g.balancers, func(b *heldBalancer) bool { return j.fates[b.ID] == spared }):
		doubt = "its load balancer stays"
	case slices.ContainsFunc(g.ports, func(p *port) bool { return p.isMachine() && !c.nodes[p.DeviceID] }):
		doubt = "a machine outside the cluster has it"
	default:
		return true
	}
	j.keep(g.object(), "the cluster no longer wants it, but "+doubt, sweep.Kept{Proven: true})
	return false
}
