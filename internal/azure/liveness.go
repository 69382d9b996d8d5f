package azure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// findLife collects the signs of this cluster's life, and notes its neighbours' machines.
func (j *judge) findLife() {
	for _, aks := range j.managers {
		j.plan.Signs = append(j.plan.Signs, sweep.Sign{
			Text:     fmt.Sprintf("AKS cluster %s manages resource group %s", aks.Name, j.req.Scope.One(argGroup)),
			Stopping: isDeleting(aks.Properties.ProvisioningState),
		})
	}
	for _, c := range j.claims {
		for _, p := range c.lb.Properties.Pools {
			for _, m := range j.fleet.members(p) {
				switch {
				case c.pools[p.key()] && j.inScope[c.lb.key()]:
					j.alive(m, "is in backend pool "+p.Name+" of "+c.lb.Name)
				case c.pools[p.key()] || c.rivalPools[p.key()]:
					j.neighbours[m.key()] = true
					j.sharesHome = j.sharesHome || j.atHome(m.key()) || j.atHome(p.key())
				}
			}
		}
	}
	for _, m := range j.fleet.all {
		// The load balancer may be in a group that was not listed.
		namesPool := slices.ContainsFunc(j.fleet.pools[m.key()], func(p ref) bool {
			return strings.EqualFold(poolCluster(lastSegment(p.ID)), j.cluster)
		})
		switch {
		case !j.atHome(m.key()):
		case namesPool:
			j.alive(m, "is in backend pool "+j.cluster)
		case m.taggedFor(j.cluster):
			j.alive(m, "is tagged as the cluster's")
		}
	}
	j.findRouteLife()
	j.findDiskLife()
}

func (j *judge) findRouteLife() {
	for _, table := range j.routeTables {
		for _, r := range table.Properties.Routes {
			m, exists := j.fleet.byPlace[place{address: addressOf(r.Properties.NextHopIPAddress)}]
			switch {
			case !exists || !r.hopsToMachine():
			case j.req.InPodCIDRs(r.Properties.AddressPrefix) && (j.podRoute(table, r) || strings.EqualFold(r.Name, m.Name)),
				len(j.req.PodCIDRs) == 0 && r.namedForRange() && j.atHome(m.key()) && !j.neighbours[m.key()]:
				j.alive(m, "is the next hop of pod route "+r.Name)
			}
		}
	}
}

func (j *judge) findDiskLife() {
	for _, d := range j.disks {
		for _, holder := range d.holders() {
			if m := j.fleet.find(holder); d.madeByDriver() && !j.neighbours[m.key()] {
				j.alive(m, "holds volume "+d.Name)
			}
		}
	}
}

func (j *judge) alive(m machine, how string) {
	if !j.nodes[m.key()] {
		j.nodes[m.key()] = true
		j.plan.Signs = append(j.plan.Signs, sweep.Sign{Text: "machine " + shortID(m.ID) + " " + how, Stopping: m.deleting})
	}
}

// findNamesakes notes the regions in which another cluster of this name lives.
func (j *judge) findNamesakes() {
	listed := index(j.balancers)
	for _, lb := range slices.Concat(j.balancers, j.allBalancers) {
		_, traced := listed[lb.key()]
		if !j.inScope[lb.key()] && j.servesNamesake(lb, traced) && !j.namesakeIn(lb.Location) {
			j.namesakeRegions = append(j.namesakeRegions, lb.Location)
		}
	}
}
