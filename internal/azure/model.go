package azure

import (
	"net/netip"
	"strings"
	"time"
)

// These models hold only what judging reads, and are never written back. encoding/json matches
// their fields to Azure's without regard to case.

// ref points at another object. The zero value points at none.
type ref struct{ ID string }

func (r ref) key() key { return keyOf(r.ID) }

// part is an entry inside a resource.
type part struct {
	ref

	Name string
}

type resource struct {
	part

	Location  string
	Tags      map[string]string
	ManagedBy string
}

// tag returns the first of the tags that is present. Azure ignores the case of their names.
func (r resource) tag(names ...string) string {
	for _, name := range names {
		for have, value := range r.Tags {
			if strings.EqualFold(have, name) {
				return value
			}
		}
	}
	return ""
}

type resourceGroup struct{ resource }

// provisioned is a virtual machine or an AKS cluster.
type provisioned struct {
	resource

	Properties struct{ ProvisioningState string }
}

type dated struct {
	ref

	CreatedTime time.Time
}

type lock struct {
	part

	Properties struct{ Level string }
}

type balancer struct {
	resource

	Properties struct {
		Frontends []frontend `json:"frontendIPConfigurations"`
		Rules     []rule     `json:"loadBalancingRules"`
		Pools     []pool     `json:"backendAddressPools"`
		Probes    []part

		OutboundRules, InboundNatRules, InboundNatPools []rule
	}
}

type frontend struct {
	part

	Properties struct {
		PrivateIPAddress        string
		PublicIPAddress, Subnet ref
	}
}

// rule is a load-balancing, outbound or NAT rule.
type rule struct {
	part

	Properties struct {
		Frontend  ref   `json:"frontendIPConfiguration"`
		Frontends []ref `json:"frontendIPConfigurations"`
		Pool      ref   `json:"backendAddressPool"`
		Pools     []ref `json:"backendAddressPools"`
		Probe     ref
	}
}

func (r rule) frontends() []key { return keysOf(r.Properties.Frontend, r.Properties.Frontends) }
func (r rule) pools() []key     { return keysOf(r.Properties.Pool, r.Properties.Pools) }

func keysOf(first ref, more []ref) []key {
	var keys []key
	if first.ID != "" {
		keys = append(keys, first.key())
	}
	for _, r := range more {
		keys = append(keys, r.key())
	}
	return keys
}

type pool struct {
	part

	Properties struct {
		Members        []ref         `json:"backendIPConfigurations"`
		Addresses      []poolAddress `json:"loadBalancerBackendAddresses"`
		VirtualNetwork ref
	}
}

type poolAddress struct {
	Properties struct {
		IPAddress              string
		VirtualNetwork, Subnet ref
	}
}

// place is a private address in a virtual network. The network is "" where it is not known.
type place struct {
	network key
	address netip.Addr
}

// places returns the members of an IP-based pool.
func (p pool) places() []place {
	var places []place
	for _, member := range p.Properties.Addresses {
		at := place{address: addressOf(member.Properties.IPAddress)}
		for _, network := range keysOf(p.Properties.VirtualNetwork, []ref{member.Properties.VirtualNetwork, member.Properties.Subnet}) {
			if network != "" {
				at.network = network.cut(resourceDepth)
			}
		}
		if at.address.IsValid() {
			places = append(places, at)
		}
	}
	return places
}

// addressOf returns the zero address for anything but one IP address, so that every spelling of
// an address compares equal and a range equals none.
func addressOf(text string) netip.Addr {
	if prefix, err := netip.ParsePrefix(text); err == nil && prefix.IsSingleIP() {
		return prefix.Addr()
	}
	address, _ := netip.ParseAddr(text)
	return address
}

type publicIP struct {
	resource

	Properties struct {
		IPAddress, ResourceGUID     string
		PublicIPAllocationMethod    string
		IPConfiguration, NatGateway ref
	}
}

// holder returns what the address is attached to, if anything.
func (p publicIP) holder() ref {
	if p.Properties.NatGateway.ID != "" {
		return p.Properties.NatGateway
	}
	return p.Properties.IPConfiguration
}

type linkService struct {
	resource

	Properties struct {
		Frontends   []ref        `json:"loadBalancerFrontendIpConfigurations"`
		Connections []connection `json:"privateEndpointConnections"`
	}
}

type connection struct {
	part

	Properties struct{ PrivateEndpoint ref }
}

// nic is a network interface, or the template for one in a scale set.
type nic struct {
	resource

	Properties struct {
		VirtualMachine, PrivateLinkService ref
		IPConfigurations                   []ipConfiguration
	}
}

type ipConfiguration struct {
	Properties struct {
		PrivateIPAddress string
		Subnet           ref
		Pools            []ref `json:"loadBalancerBackendAddressPools"`
	}
}

type networkProfile struct {
	Interfaces  []nic `json:"networkInterfaceConfigurations"`
	HealthProbe ref
}

func poolsOf(interfaces ...nic) []ref {
	var pools []ref
	for _, n := range interfaces {
		for _, config := range n.Properties.IPConfigurations {
			pools = append(pools, config.Properties.Pools...)
		}
	}
	return pools
}

type scaleSet struct {
	resource

	Properties struct {
		ProvisioningState, OrchestrationMode string
		VirtualMachineProfile                struct{ NetworkProfile networkProfile }
	}
}

func (s scaleSet) network() networkProfile { return s.Properties.VirtualMachineProfile.NetworkProfile }

// instance is a machine in a uniform scale set.
type instance struct {
	resource

	Properties struct {
		ProvisioningState string
		Network           networkProfile `json:"networkProfileConfiguration"`
	}
}

// disk is a managed disk or a snapshot.
type disk struct {
	resource

	ManagedByExtended []string
	Properties        struct{ DiskState, UniqueID string }
}

type securityGroup struct {
	resource

	Properties struct {
		SecurityRules              []securityRule
		Subnets, NetworkInterfaces []ref
	}
}

type securityRule struct {
	part

	Properties struct {
		Protocol, Access, Direction string
		Priority                    int
		Source                      string   `json:"sourceAddressPrefix"`
		Sources                     []string `json:"sourceAddressPrefixes"`
		Destination                 string   `json:"destinationAddressPrefix"`
		Destinations                []string `json:"destinationAddressPrefixes"`
		Port                        string   `json:"destinationPortRange"`
		Ports                       []string `json:"destinationPortRanges"`
	}
}

func (r securityRule) destinations() []string {
	return oneOrMany(r.Properties.Destination, r.Properties.Destinations)
}

// oneOrMany joins the singular and plural forms of a property into a new slice.
func oneOrMany(one string, many []string) []string {
	if one == "" {
		return append([]string{}, many...)
	}
	return append([]string{one}, many...)
}

type routeTable struct {
	resource

	Properties struct {
		Routes  []route
		Subnets []ref
	}
}

type route struct {
	part

	Properties struct{ AddressPrefix, NextHopType, NextHopIPAddress string }
}

type virtualNetwork struct {
	Properties struct{ Subnets []subnet }
}

type subnet struct {
	ref

	Properties struct {
		AddressPrefix    string
		AddressPrefixes  []string
		IPConfigurations []ref
	}
}

func (s subnet) contains(address netip.Addr) bool {
	for _, text := range oneOrMany(s.Properties.AddressPrefix, s.Properties.AddressPrefixes) {
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Contains(address) {
			return true
		}
	}
	return false
}
