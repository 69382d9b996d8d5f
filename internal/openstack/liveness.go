package openstack

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// life is what the cloud's machines say about which clusters run. A machine that merely sits
// on the network, such as a bastion, says nothing.
type life struct {
	// machines holds the servers that work for this cluster, each with the evidence.
	machines map[string]string
	// namesake is evidence that a cluster of the same name runs elsewhere in the project.
	namesake string
	// others holds the servers in scope that work for another or an unnamed cluster.
	others map[string]bool
}

func (l *life) note(inScope bool, machine, evidence string) {
	text := "machine " + machine + " " + evidence
	switch {
	case inScope && l.machines[machine] == "":
		l.machines[machine] = text
	case !inScope && l.namesake == "":
		l.namesake = text
	}
}

func (l *life) signs() []sweep.Sign {
	var signs []sweep.Sign
	for _, machine := range slices.Sorted(maps.Keys(l.machines)) {
		signs = append(signs, sweep.Sign{Text: l.machines[machine]})
	}
	return signs
}

func (j *judge) findLife() {
	j.life = life{machines: map[string]string{}, others: map[string]bool{}}
	for _, b := range j.held.balancers {
		j.lifeBehind(b)
	}
	for _, g := range j.held.groups {
		for _, p := range g.ports {
			if p.isMachine() {
				j.life.note(g.tie != "", p.DeviceID, "has the cluster's security group "+g.ID)
			}
		}
	}
	for _, v := range j.held.storage {
		for _, a := range v.Attachments {
			j.life.note(j.scope.machines[a.ServerID], a.ServerID, "holds the cluster's volume "+v.ID)
		}
	}
	j.lifeOnRoutes()
	j.otherLife()
}

func (j *judge) lifeBehind(b *heldBalancer) {
	var pools []pool
	switch {
	case b.own && !sharedBeyond(b.balancer, j.req.ClusterName):
		pools = b.pools
	case b.mentions:
		pools = shareOf(b.balancer, j.req.ClusterName).pools
	}
	evidence := fmt.Sprintf("is a member of load balancer %s (%s)", b.ID, b.Name)
	for _, p := range j.scope.backends(b.balancer, pools) {
		j.life.note(b.inScope || j.scope.machines[p.DeviceID], p.DeviceID, evidence)
	}
	if !b.inScope || len(pools) == len(b.pools) || len(clustersOn(b.balancer)) == 0 {
		return
	}
	rest := slices.DeleteFunc(slices.Clone(b.pools), func(p pool) bool { return childNames(p.Name, j.req.ClusterName) })
	for _, p := range j.scope.backends(b.balancer, rest) {
		j.life.others[p.DeviceID] = true
	}
}

func (j *judge) lifeOnRoutes() {
	for _, r := range j.scope.routersOn(j.estate) {
		for _, hop := range r.Routes {
			if !j.scope.contains(j.scope.network, hop.NextHop) {
				continue
			}
			for _, p := range j.scope.reachedFrom(j.scope.network, hop.NextHop) {
				switch {
				case !p.isMachine():
				case j.req.InPodCIDRs(hop.Destination):
					j.life.note(true, p.DeviceID, "is the next hop of pod route "+hop.Destination)
				case slices.ContainsFunc(p.AddressPairs, func(pair portAddress) bool { return pair.Address == hop.Destination }):
					// pkg/openstack/routes.go pairs each route with such an entry.
					j.life.others[p.DeviceID] = true
				}
			}
		}
	}
}

func (j *judge) otherLife() {
	for _, g := range j.estate.groups {
		m, ok := groupMark(g)
		if !ok || m.cluster == j.req.ClusterName {
			continue
		}
		for _, p := range j.scope.portsWith[g.ID] {
			if j.scope.is(p.NetworkID) {
				j.plan.OtherClusters = append(j.plan.OtherClusters, m.cluster)
				if p.isMachine() {
					j.life.others[p.DeviceID] = true
				}
			}
		}
	}
	for _, v := range j.estate.volumes {
		if m, ok := storageMark(v); ok && m.cluster != j.req.ClusterName {
			for _, a := range v.Attachments {
				if j.scope.machines[a.ServerID] {
					j.life.others[a.ServerID] = true
				}
			}
		}
	}
}
