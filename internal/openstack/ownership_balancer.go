package openstack

import (
	"slices"
	"strings"
	"time"
)

// provisioning is how long after its load balancer a controller may allocate an address.
const provisioning = 15 * time.Minute

// share is one cluster's part of a load balancer.
type share struct {
	listeners []listener
	pools     []pool
	tags      []string
}

func (s share) empty() bool { return len(s.listeners)+len(s.pools)+len(s.tags) == 0 }

// tagNames reports whether a tag is that of one of the cluster's Services.
func tagNames(tag, cluster string) bool {
	m, _ := parseServiceName(tag)
	return m.cluster == cluster
}

func childNames(name, cluster string) bool {
	m, _ := parseChildName(name)
	return m.cluster == cluster
}

// foreignTag reports a tag that is, or may be, that of another cluster's Service.
func foreignTag(tag, cluster string) bool {
	return strings.HasPrefix(tag, servicePrefix) && !tagNames(tag, cluster)
}

// ownsListener mirrors deleteLoadBalancer in pkg/openstack/loadbalancer.go, which goes by the
// tag. A listener from before tags is known by its name.
func ownsListener(l listener, cluster string) bool {
	if len(l.Tags) == 0 {
		return childNames(l.Name, cluster)
	}
	return slices.ContainsFunc(l.Tags, func(tag string) bool { return tagNames(tag, cluster) }) &&
		!slices.ContainsFunc(l.Tags, func(tag string) bool { return foreignTag(tag, cluster) })
}

// shareOf returns what bears the cluster's mark on a load balancer, whoever made that.
func shareOf(b *balancer, cluster string) share {
	return share{
		listeners: slices.DeleteFunc(slices.Clone(b.listeners), func(l listener) bool { return !ownsListener(l, cluster) }),
		pools:     slices.DeleteFunc(slices.Clone(b.pools), func(p pool) bool { return !childNames(p.Name, cluster) }),
		tags:      slices.DeleteFunc(slices.Clone(b.Tags), func(tag string) bool { return !tagNames(tag, cluster) }),
	}
}

// removable leaves out the pools to which a listener that stays sends traffic.
func (s share) removable(b *balancer) share {
	going := map[string]bool{}
	for _, l := range s.listeners {
		going[l.ID] = true
	}
	s.pools = slices.DeleteFunc(slices.Clone(s.pools), func(p pool) bool {
		return slices.ContainsFunc(p.Listeners, func(l reference) bool { return !going[l.ID] }) ||
			slices.ContainsFunc(b.listeners, func(l listener) bool { return l.DefaultPoolID == p.ID && !going[l.ID] })
	})
	return s
}

// tagsOn returns the tags of a load balancer and of its listeners.
func tagsOn(b *balancer) []string {
	tags := slices.Clone(b.Tags)
	for _, l := range b.listeners {
		tags = append(tags, l.Tags...)
	}
	return tags
}

// usersOf returns the Services that have left a tag, a listener or a pool on a load balancer.
func usersOf(b *balancer) []mark {
	var users []mark
	note := func(m mark, ok bool) {
		if ok {
			users = append(users, m)
		}
	}
	for _, tag := range tagsOn(b) {
		note(parseServiceName(tag))
	}
	for _, l := range b.listeners {
		note(parseChildName(l.Name))
	}
	for _, p := range b.pools {
		note(parseChildName(p.Name))
	}
	return users
}

// sharedBeyond mirrors ensureLoadBalancerDeleted in pkg/openstack/loadbalancer.go: a load
// balancer outlives its maker while another Service uses it. Its own name as a tag is its
// maker's, even if it was cut.
func sharedBeyond(b *balancer, cluster string) bool {
	return slices.ContainsFunc(tagsOn(b), func(tag string) bool { return tag != b.Name && foreignTag(tag, cluster) }) ||
		slices.ContainsFunc(usersOf(b), func(m mark) bool { return m.cluster != cluster })
}

// disputes reports whether the name or the description says that the cluster made a load
// balancer whose mark is incomplete.
func disputes(b *balancer, cluster string) bool {
	described, _ := parseDescription(b.Description)
	return described.cluster == cluster || tagNames(b.Name, cluster)
}

// clustersOn returns every cluster that a load balancer mentions, and "" for the in-tree
// controller's. It is no proof of ownership.
func clustersOn(b *balancer) []string {
	var clusters []string
	if m, ok := parseDescription(b.Description); ok {
		clusters = append(clusters, m.cluster)
	}
	if m, ok := parseServiceName(b.Name); ok {
		clusters = append(clusters, m.cluster)
	}
	for _, m := range usersOf(b) {
		clusters = append(clusters, m.cluster)
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}

// broughtTo reports an address that the controller may not have allocated for its load
// balancer. An older one was retained on purpose. The ingress controller also overwrites the
// description of a user's address (EnsureFloatingIP in pkg/ingress/controller/openstack/neutron.go),
// whenever that was allocated, so there only an address made with the load balancer counts.
func broughtTo(ip heldAddress, b *balancer) bool {
	lag := ip.Created.Sub(b.Created.Time)
	if ip.mark.controller == ingressController {
		return b.Created.IsZero() || lag < 0 || lag > provisioning
	}
	return !ip.Created.IsZero() && lag < 0
}
