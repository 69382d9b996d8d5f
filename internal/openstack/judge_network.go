package openstack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// judgeRoutes goes by address alone, since pkg/openstack/routes.go leaves no mark.
func (j *judge) judgeRoutes() {
	for _, r := range j.scope.routersOn(j.estate) {
		op := removeRoutes{router: r.ID}
		step := sweep.Step{Key: stepKey(kindRoute, r.ID)}
		for _, hop := range r.Routes {
			if j.scope.contains(j.scope.network, hop.NextHop) && j.routeMayGo(r, hop) {
				op.routes = append(op.routes, hop)
				step.Removes = append(step.Removes, sweep.Reference{
					Kind: kindRoute, ID: hop.String(), HolderID: r.ID, TargetID: hop.NextHop,
					Reason: "it lies in the pod ranges, and goes once its next hop no longer exists",
				})
			}
		}
		if len(op.routes) > 0 {
			step.Op = op
			j.plan.Steps = append(j.plan.Steps, step)
		}
	}
}

// routeMayGo reports every route that stays as blocking, because it pins the router's
// interface, unless a machine still answers for it.
func (j *judge) routeMayGo(r router, hop route) bool {
	object := sweep.Object{Kind: kindRoute, ID: r.ID + "/" + hop.String()}
	ports := j.scope.reachedFrom(j.scope.network, hop.NextHop)
	pods := j.req.InPodCIDRs(hop.Destination)
	switch {
	case j.pinned[hop.String()]:
		j.keep(object, onKeepList, sweep.Kept{Blocking: true, Pinned: true})
	case slices.ContainsFunc(ports, (*port).isMachine):
		if pods {
			j.keep(object, "it is a pod route, and is removed only once its next hop, machine "+ports[0].DeviceID+", is gone", sweep.Kept{})
		}
	case len(ports) > 0:
		j.keep(object, "its next hop still exists, as port "+ports[0].ID, sweep.Kept{Blocking: true})
	case len(j.req.PodCIDRs) == 0:
		j.keep(object, "its next hop no longer exists, but routes name no cluster", sweep.Kept{Blocking: true, Needs: "pod_cidrs"})
	case !pods:
		j.keep(object, "it lies outside the pod ranges", sweep.Kept{Blocking: true})
	default:
		return true
	}
	return false
}

// judgePorts awaits the ports of deleted load balancers, whichever run deleted those, and
// reports other ports that would stop the network's deletion. No port is ever deleted.
func (j *judge) judgePorts() {
	listed := map[string]bool{}
	for _, b := range j.held.balancers {
		listed[b.ID] = true
	}
	for i := range j.estate.ports {
		p := &j.estate.ports[i]
		if !j.scope.is(p.NetworkID) || p.isMachine() || strings.HasPrefix(p.DeviceOwner, "network:") {
			continue
		}
		object := sweep.Object{Kind: kindPort, ID: p.ID, Name: p.Name, Reason: "its load balancer has been deleted"}
		switch {
		case j.byVIP[p.ID] != nil, listed[p.balancerID()]:
			// Its load balancer speaks for it.
		case j.pinned[p.ID]:
			j.keep(object, onKeepList, sweep.Kept{Blocking: true, Pinned: true})
		case p.balancerID() != "" && j.estate.owns(p.resource), j.strandedAmphora(p):
			j.plan.Steps = append(j.plan.Steps, sweep.Step{
				Key: stepKey(kindPort, p.ID), Op: awaitPort{id: p.ID, balancer: p.balancerID()}, Awaits: []sweep.Object{object},
			})
		case p.isAmphora() && len(j.fates) > 0:
			// Nothing on it says which load balancer it serves, and those are reported.
		case p.isAmphora() || p.balancerID() != "":
			j.keep(object, "it serves a load balancer of another project or network", sweep.Kept{Blocking: true})
		default:
			j.keep(object, "no controller made it; its device is "+cmp.Or(p.DeviceOwner, "none"), sweep.Kept{Blocking: true})
		}
	}
}

// strandedAmphora reports a port that answers for a load balancer's address that is gone.
func (j *judge) strandedAmphora(p *port) bool {
	return p.isAmphora() && len(p.AddressPairs) > 0 && !slices.ContainsFunc(p.AddressPairs, func(pair portAddress) bool {
		return len(j.scope.reachedFrom(p.NetworkID, pair.Address)) > 0
	})
}
