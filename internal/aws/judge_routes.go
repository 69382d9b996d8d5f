package aws

import (
	"cmp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// podRoute reports whether the cloud controller may have added the route for this cluster.
func (j *judge) podRoute(table routeTable, r route) bool {
	names := table.tags.clusters()
	return j.req.InPodCIDRs(r.destination) && (len(names) == 0 || table.tags.names(j.req.ClusterName))
}

// nextHop returns the ID of the route's machine. AWS drops it from the route when the machine is
// terminated, and leaves only the interface's.
func (j *judge) nextHop(r route) string {
	if n := j.interfaceByID[r.via]; n != nil {
		return cmp.Or(r.machine, n.machine)
	}
	return r.machine
}

func (j *judge) judgeRoutes() {
	for _, table := range j.tables {
		tablePinned := j.kept(table.resource)
		for _, r := range table.routes {
			id := table.ID + "_" + r.destination
			pinned := j.keep.Has(id, r.destination) || tablePinned
			hop := j.nextHop(r)
			alive := j.machineByID[hop] != nil || j.interfaceByID[r.via] != nil && hop == ""
			v := verdict{related: true}
			v.Object = sweep.Object{Kind: kindRoute, ID: id, Name: r.destination, Controller: controllerCloud}
			switch {
			case j.orphans != nil:
			case !j.podRoute(table, r):
				if !alive && len(j.req.PodCIDRs) == 0 && table.tags.names(j.req.ClusterName) {
					v.Reason, v.Needs = "its next hop no longer exists, but a route bears no cluster mark", "pod_cidrs"
					j.list(v, false)
				}
			case pinned:
				v.Reason, v.Pinned = "it or its table is on the keep list", true
				j.list(v, false)
			case !alive:
				j.removeRoute(table, r)
			case hop != "":
				if by := j.machineHolder(hop); by.step != "" {
					j.removeRoute(table, r, by.step)
				}
			}
		}
	}
}

func (j *judge) removeRoute(table routeTable, r route, after ...string) {
	reason := "it leads to a pod range, and its next hop no longer exists"
	if len(after) > 0 {
		reason = "it leads to a pod range on one of the cluster's nodes"
	}
	j.addStep(sweep.Step{
		Key: stepKey(kindRoute, table.ID+"_"+r.destination), After: after, Op: routeRemoval{table: table.ID, route: r},
		Removes: []sweep.Reference{{Kind: kindRoute, ID: r.destination, HolderID: table.ID, TargetID: cmp.Or(r.machine, r.via), Reason: reason}},
	})
}
