package azure

import (
	"slices"
	"strings"
)

// machine is a virtual machine or a scale set's instance that exists, running or not.
type machine struct {
	resource

	// deleting says that it is on its way out.
	deleting bool
}

// fleet finds machines by what pools, routes and disks know of them.
type fleet struct {
	all   []machine
	byKey map[key]machine
	byNIC map[key]machine
	// byPlace holds each address twice: with its network, and with none.
	byPlace map[place]machine
	// occupied holds the address of every interface, with a machine or without.
	occupied map[place]bool
	// holders lists, by pool, the scale sets, instances and interfaces that name it.
	holders map[key][]key
	// pools lists, by machine, the pools that it or its scale set names.
	pools map[key][]ref
	// probeUsers holds, by probe, a scale set that takes its health from it.
	probeUsers map[key]string
	// holderOps holds the start of the operation that edits each holder.
	holderOps map[key]op
}

func isDeleting(state string) bool { return strings.EqualFold(state, "Deleting") }

func newFleet(inv *inventory) *fleet {
	f := &fleet{
		byKey: map[key]machine{}, byNIC: map[key]machine{}, byPlace: map[place]machine{}, occupied: map[place]bool{},
		holders: map[key][]key{}, pools: map[key][]ref{}, probeUsers: map[key]string{}, holderOps: map[key]op{},
	}
	for _, vm := range inv.machines {
		f.add(machine{vm.resource, isDeleting(vm.Properties.ProvisioningState)})
	}
	sets := index(inv.scaleSets)
	for _, set := range inv.scaleSets {
		f.hold(opOn(kindScaleSet, set.ID, set), poolsOf(set.network().Interfaces...))
		if probe := set.network().HealthProbe; probe.ID != "" {
			f.probeUsers[probe.key()] = set.Name
		}
	}
	for _, vm := range inv.instances {
		set := sets[vm.key().cut(resourceDepth)]
		m := machine{vm.resource, isDeleting(vm.Properties.ProvisioningState) || isDeleting(set.Properties.ProvisioningState)}
		m.Tags = set.Tags
		f.add(m)
		// Disks and routes know an instance by its name, not its number.
		f.byKey[set.key()+"/virtualmachines/"+keyOf(vm.Name)] = m
		pools := poolsOf(vm.Properties.Network.Interfaces...)
		f.hold(opOn(kindInstance, vm.ID, vm), pools)
		f.pools[m.key()] = slices.Concat(pools, poolsOf(set.network().Interfaces...))
	}
	for _, n := range inv.nics {
		f.hold(opOn(kindNIC, n.ID, n), poolsOf(n))
		f.plug(n, f.find(n.Properties.VirtualMachine.ID))
	}
	for _, n := range inv.instanceNICs {
		f.plug(n, f.byKey[n.key().cut(childDepth)])
	}
	return f
}

func (f *fleet) add(m machine) {
	f.all, f.byKey[m.key()] = append(f.all, m), m
}

// find believes a reference to a machine that was not listed, since it may be in another group.
func (f *fleet) find(id string) machine {
	m, listed := f.byKey[keyOf(id)]
	if !listed {
		m.ID = id
	}
	return m
}

func (f *fleet) hold(edit op, pools []ref) {
	holder := keyOf(edit.id)
	for _, p := range pools {
		f.holders[p.key()], f.holderOps[holder] = append(f.holders[p.key()], holder), edit
	}
}

func (f *fleet) plug(n nic, m machine) {
	for _, config := range n.Properties.IPConfigurations {
		address := addressOf(config.Properties.PrivateIPAddress)
		for _, at := range []place{{address: address}, {config.Properties.Subnet.key().cut(resourceDepth), address}} {
			f.occupied[at] = true
			if m.ID != "" {
				f.byPlace[at] = m
			}
		}
	}
	if m.ID != "" {
		f.byNIC[n.key()], f.pools[m.key()] = m, append(f.pools[m.key()], poolsOf(n)...)
	}
}

// members returns the machines in a pool. A stale entry, or an interface alone, is none.
func (f *fleet) members(p pool) []machine {
	var members []machine
	for _, config := range p.Properties.Members {
		if m, ok := f.byNIC[config.key().nic()]; ok {
			members = append(members, m)
		} else if m, ok := f.byKey[config.key().cut(childDepth)]; ok {
			members = append(members, m)
		}
	}
	for _, at := range p.places() {
		if m, ok := f.byPlace[at]; ok {
			members = append(members, m)
		}
	}
	return members
}
