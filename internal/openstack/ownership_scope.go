package openstack

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

// owns reports whether an object is in the credentials' project. An administrator's listings,
// and those of a shared network, include other projects'.
func (e *estate) owns(r resource) bool { return r.project() == e.project }

func (e *estate) ownsStorage(v volume) bool {
	return cmp.Or(v.VolumeProject, v.SnapshotProject, e.project) == e.project
}

// isAmphora reports a port of one of Octavia's own machines.
func (p *port) isAmphora() bool {
	return strings.HasPrefix(p.Name, "octavia-lb-vrrp-") || strings.HasPrefix(p.Name, "octavia-lb-member-")
}

// isMachine reports a port that a server holds. Nova deletes or frees it with the server, and
// leaves it while the server is only stopped.
func (p *port) isMachine() bool {
	held := strings.HasPrefix(p.DeviceOwner, "compute:") || strings.HasPrefix(p.DeviceOwner, "baremetal:")
	return held && p.DeviceID != "" && !p.isAmphora()
}

// balancerID returns the load balancer for whose address the cloud made the port, or "".
func (p *port) balancerID() string {
	if p.DeviceOwner == "Octavia" || p.DeviceOwner == "neutron:LOADBALANCERV2" {
		return strings.TrimPrefix(p.DeviceID, "lb-")
	}
	return ""
}

// scope indexes an estate from the point of view of one network.
type scope struct {
	network string
	// networkOf holds each subnet's network, and ranges each network's addresses.
	networkOf map[string]string
	ranges    map[string][]netip.Prefix
	portsAt   map[netip.Addr][]*port
	portsWith map[string][]*port
	// machines holds the servers that have a port on the network.
	machines map[string]bool
}

func newScope(e *estate, network string) *scope {
	s := &scope{
		network: network, networkOf: map[string]string{}, ranges: map[string][]netip.Prefix{},
		portsAt: map[netip.Addr][]*port{}, portsWith: map[string][]*port{}, machines: map[string]bool{},
	}
	for _, sub := range e.subnets {
		s.networkOf[sub.ID] = sub.NetworkID
		prefix, _ := netip.ParsePrefix(sub.CIDR) // An invalid prefix contains nothing.
		s.ranges[sub.NetworkID] = append(s.ranges[sub.NetworkID], prefix)
	}
	for i := range e.ports {
		p := &e.ports[i]
		for _, ip := range p.FixedIPs {
			s.networkOf[ip.SubnetID] = p.NetworkID
			s.portsAt[parseAddress(ip.Address)] = append(s.portsAt[parseAddress(ip.Address)], p)
		}
		for _, id := range p.Groups {
			s.portsWith[id] = append(s.portsWith[id], p)
		}
		if p.isMachine() && s.is(p.NetworkID) {
			s.machines[p.DeviceID] = true
		}
	}
	return s
}

// parseAddress gives the spellings of an IPv6 address one value.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text) // An invalid address matches no port and no range.
	return address
}

// is never matches an unknown network, not even in a survey of a cluster that has none.
func (s *scope) is(network string) bool { return network != "" && network == s.network }

// vipNetwork falls back on the subnet, which is all that LBaaS v2 records.
func (s *scope) vipNetwork(b *balancer) string {
	return cmp.Or(b.VIPNetworkID, s.networkOf[b.VIPSubnetID])
}

func (s *scope) hasVIP(b *balancer) bool { return s.is(s.vipNetwork(b)) }

// hasBalancer also counts the members' subnets, in which Octavia puts ports too.
func (s *scope) hasBalancer(b *balancer) bool {
	return s.hasVIP(b) || slices.ContainsFunc(b.pools, func(p pool) bool {
		return slices.ContainsFunc(p.members, func(m member) bool { return s.is(s.networkOf[m.SubnetID]) })
	})
}

func (s *scope) contains(network, address string) bool {
	return slices.ContainsFunc(s.ranges[network], func(r netip.Prefix) bool { return r.Contains(parseAddress(address)) })
}

// reachedFrom returns the ports that answer at an address for a sender on the given network.
// Networks may reuse a range, so an address inside the sender's own means no other network.
func (s *scope) reachedFrom(network, address string) []*port {
	local := s.contains(network, address)
	return slices.DeleteFunc(slices.Clone(s.portsAt[parseAddress(address)]), func(p *port) bool {
		return local && p.NetworkID != network
	})
}

// backends returns the machines among the members of some of a load balancer's pools.
func (s *scope) backends(b *balancer, pools []pool) []*port {
	var machines []*port
	for _, p := range pools {
		for _, m := range p.members {
			for _, found := range s.reachedFrom(cmp.Or(s.networkOf[m.SubnetID], s.vipNetwork(b)), m.Address) {
				if found.isMachine() {
					machines = append(machines, found)
				}
			}
		}
	}
	return machines
}

// routersOn returns the project's routers that have an interface on the network.
func (s *scope) routersOn(e *estate) []router {
	attached := map[string]bool{}
	for _, p := range e.ports {
		// A gateway port is the router's way out, through a network that is not the cluster's.
		if s.is(p.NetworkID) && p.DeviceOwner != "network:router_gateway" {
			attached[p.DeviceID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(e.routers), func(r router) bool { return !attached[r.ID] || !e.owns(r.resource) })
}
