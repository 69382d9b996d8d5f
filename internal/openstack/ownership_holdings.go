package openstack

import (
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// scopeTag starts the tag in which a sweep records a group's network.
const scopeTag = "kubesweep-network="

// heldBalancer is a load balancer of the project, and what it has to do with the cluster.
type heldBalancer struct {
	*balancer

	// mark is zero unless a controller made it.
	mark    mark
	inScope bool
	own     bool
	// mentions says that the cluster's name is written on it.
	mentions bool
}

// heldGroup is a security group that the cluster's controllers made.
type heldGroup struct {
	group

	mark  mark
	ports []*port
	// balancers holds the cluster's load balancers in scope that serve the same owner.
	balancers []*heldBalancer
	// contested says that one outside the scope does.
	contested bool
	// tie says what links it to the network, or is empty.
	tie string
}

type heldAddress struct {
	floatingIP

	mark mark
}

type heldStorage struct {
	volume

	kind string
	mark mark
}

// holdings is what bears one cluster's name in a project.
type holdings struct {
	// balancers also has those that are not the cluster's.
	balancers []*heldBalancer
	groups    []heldGroup
	addresses []heldAddress
	storage   []heldStorage
	// served holds the cluster's load balancers by owner, in scope or not.
	served map[ownerKey][]*heldBalancer
}

// ownerKey identifies a Service or Ingress, by namespace/name or by its UID's name.
type ownerKey struct {
	kind sweep.OwnerKind
	name string
}

func (m mark) keys() []ownerKey {
	keys := []ownerKey{{m.kind, m.owner}, {m.kind, m.uidName}}
	return slices.DeleteFunc(keys, func(key ownerKey) bool { return key.name == "" })
}

func holdingsOf(e *estate, s *scope, cluster string) holdings {
	h := holdings{served: map[ownerKey][]*heldBalancer{}}
	// A Service's UID is unique, so its group tells whose an in-tree load balancer is.
	groupOfUID := map[string]mark{}
	for _, g := range e.groups {
		if m, ok := groupMark(g); ok && e.owns(g.resource) {
			groupOfUID[m.uidName] = m
			if m.cluster == cluster {
				h.groups = append(h.groups, heldGroup{group: g, mark: m, ports: s.portsWith[g.ID]})
			}
		}
	}
	for i := range e.balancers {
		if b := &e.balancers[i]; e.owns(b.resource) {
			h.addBalancer(b, s, cluster, groupOfUID)
		}
	}
	for i := range h.groups {
		h.tieGroup(&h.groups[i], s)
	}
	for _, ip := range e.floatingIPs {
		if m, _ := addressMark(ip); m.cluster == cluster && e.owns(ip.resource) {
			h.addresses = append(h.addresses, heldAddress{ip, m})
		}
	}
	h.addStorage(e, kindVolume, e.volumes, cluster)
	h.addStorage(e, kindSnapshot, e.snapshots, cluster)
	return h
}

func (h *holdings) addBalancer(b *balancer, s *scope, cluster string, groupOfUID map[string]mark) {
	m, _ := balancerMark(b)
	if m.controller == inTreeController {
		m.cluster, m.owner = groupOfUID[m.uidName].cluster, groupOfUID[m.uidName].owner
	}
	held := &heldBalancer{balancer: b, mark: m, inScope: s.hasBalancer(b), own: m.cluster == cluster}
	held.mentions = slices.Contains(clustersOn(b), cluster)
	h.balancers = append(h.balancers, held)

	users := slices.DeleteFunc(append(usersOf(b), m), func(user mark) bool { return user.cluster != cluster })
	keys := map[ownerKey]bool{}
	for _, user := range users {
		for _, key := range user.keys() {
			keys[key] = true
		}
	}
	for key := range keys {
		h.served[key] = append(h.served[key], held)
	}
}

func (h *holdings) addStorage(e *estate, kind string, items []volume, cluster string) {
	for _, v := range items {
		if m, ok := storageMark(v); ok && m.cluster == cluster && e.ownsStorage(v) {
			h.storage = append(h.storage, heldStorage{v, kind, m})
		}
	}
}

// tieGroup looks for a link between a group, which is on no network, and the scope.
func (h *holdings) tieGroup(g *heldGroup, s *scope) {
	for _, key := range g.mark.keys() {
		for _, b := range h.served[key] {
			if b.inScope {
				g.balancers = append(g.balancers, b)
			} else {
				g.contested = true
			}
		}
	}
	// A namesake cluster has Services of the same names, so a name is a link only if nothing
	// points elsewhere.
	elsewhere := g.contested || slices.ContainsFunc(g.Tags, func(tag string) bool { return strings.HasPrefix(tag, scopeTag) })
	switch {
	case slices.ContainsFunc(g.ports, func(p *port) bool { return s.is(p.NetworkID) }):
		g.tie = "a port on the network has it"
	case slices.Contains(g.Tags, scopeTag+s.network):
		g.tie = "an earlier sweep tagged it with the network"
	case len(g.balancers) > 0 && len(g.ports) == 0 && !elsewhere:
		g.tie = "its owner's load balancer is on the network"
	}
}
