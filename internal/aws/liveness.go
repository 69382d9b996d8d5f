package aws

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// life is what still runs, in the VPC and beyond it.
type life struct {
	// machineByID holds the machines in the VPC.
	machineByID map[string]*machine
	// nodes holds those that serve the cluster, each with a clause that says how.
	nodes map[string]string
	// plane is the EKS cluster of this name, in whichever VPC.
	plane *controlPlane
	// inhabitant is a sign that any cluster lives in the VPC.
	inhabitant string
	// namesake is a sign that a cluster of this name lives in another VPC.
	namesake string
}

func (j *judge) findLife() {
	j.machineByID, j.nodes = map[string]*machine{}, map[string]string{}
	cluster := j.req.ClusterName
	for i, plane := range j.controlPlanes {
		text := fmt.Sprintf("EKS cluster %s is %s", plane.name, plane.status)
		if plane.within(j.vpc) {
			j.inhabit(text)
		}
		if plane.name != cluster {
			continue
		}
		if j.plane = &j.controlPlanes[i]; plane.within(j.vpc) {
			j.plan.Signs = append(j.plan.Signs, sweep.Sign{Text: text, Stopping: plane.stopping()})
		} else {
			j.namesake = text + " in " + plane.vpc
		}
	}
	for i, m := range j.machines {
		names := m.tags.clusters()
		ours := slices.Contains(names, cluster)
		if m.vpc != j.vpc {
			// An instance loses its VPC as it shuts down.
			if ours && m.vpc == "" {
				j.plan.Signs = append(j.plan.Signs, sweep.Sign{Text: fmt.Sprintf("%s is %s", m, m.state), Stopping: m.stopping()})
			} else if ours {
				j.namesake = cmp.Or(j.namesake, fmt.Sprintf("%s is %s in %s", m, m.state, m.vpc))
			}
			continue
		}
		j.machineByID[m.ID] = &j.machines[i]
		if ours {
			j.nodes[m.ID] = "has the cluster's tag"
		} else if len(names) > 0 {
			j.inhabit(fmt.Sprintf("%s of cluster %s is %s", m, names[0], m.state))
			j.plan.OtherClusters = append(j.plan.OtherClusters, names...)
		}
	}
	j.findMembers()
	j.findHolders()
}

func (j *judge) inhabit(text string) { j.inhabitant = cmp.Or(j.inhabitant, text) }

// serve notes that a machine, if it exists, uses an object with the given claim.
func (j *judge) serve(id string, c claim, how string, r resource) {
	m := j.machineByID[id]
	switch {
	case m == nil || c.doubtful && !j.req.Includes(customNamed):
	case c.standing == proven && j.nodes[id] == "":
		j.nodes[id] = how + " " + r.String()
	case c.standing == unattributed && j.nodes[id] == "":
		j.inhabit(fmt.Sprintf("%s %s %s", m, how, r))
	}
}

// findMembers finds the machines behind the cluster's load balancers. Those that are kept
// say nothing about the cluster: they may have been handed to another.
func (j *judge) findMembers() {
	byAddress := map[string]string{}
	for _, n := range j.interfaces {
		// Another cluster's pod may have been given the address of a dead target.
		if m := j.machineByID[n.machine]; m != nil && len(m.tags.clusters()) == 0 {
			for _, address := range n.addresses {
				byAddress[address] = m.ID
			}
		}
	}
	for _, b := range j.balancers {
		for _, id := range b.members {
			if !j.pinned[b.key()] {
				j.serve(id, j.claims[b.key()], "is a member of", b.resource)
			}
		}
	}
	for _, t := range j.targetGroups {
		if j.kept(t.resource) || slices.ContainsFunc(t.balancers, func(arn string) bool { return j.pinned[stepKey(kindBalancer, arn)] }) {
			continue
		}
		for _, member := range t.members {
			j.serve(cmp.Or(byAddress[member], member), j.claims[t.key()], "is a member of", t.resource)
		}
	}
}

// findHolders finds the machines that hold the cluster's groups, volumes, interfaces or routes.
func (j *judge) findHolders() {
	for _, m := range j.machines {
		j.serveGroups(m.ID, m.groups)
	}
	for _, n := range j.interfaces {
		j.serveGroups(n.machine, n.groups)
		if mark, _ := interfacePrint(n); mark.found() {
			j.serve(n.machine, attribute(n.resource, mark, j.req.ClusterName), "holds", n.resource)
		}
		if name := controlPlaneOf(n); name != "" && name != j.req.ClusterName && !n.available {
			j.inhabit(fmt.Sprintf("EKS cluster %s has %s", name, n.ID))
		}
	}
	for _, v := range j.volumes {
		c := j.claims[v.key()]
		for _, id := range v.machines {
			if c.standing == proven && !j.kept(v.resource) {
				j.serve(id, c, "holds", v.resource)
			}
		}
	}
	for _, table := range j.tables {
		for _, r := range table.routes {
			if j.podRoute(table, r) {
				j.serve(j.nextHop(r), claim{standing: proven}, "is the next hop for "+r.destination+" in", table.resource)
			}
		}
	}
}

func (j *judge) serveGroups(id string, groups []string) {
	m := j.machineByID[id]
	for _, groupID := range groups {
		g := j.groupByID[groupID]
		if m == nil || g == nil {
			continue
		}
		c := j.claims[g.key()]
		// The nodes' own group is no leftover, but an untagged machine in it is likely a node.
		if g.tags.ownedBy(j.req.ClusterName) && len(m.tags.clusters()) == 0 {
			c = claim{standing: proven}
		}
		j.serve(id, c, "is in", g.resource)
	}
}

// judgeMachines turns nodes into signs of life, apart from Karpenter's when they are opted in.
func (j *judge) judgeMachines() {
	planeRuns := j.plane != nil && j.plane.within(j.vpc) && !j.plane.stopping()
	var karpenters []machine
	for _, m := range j.machines {
		j.kept(m.resource)
		switch how := j.nodes[m.ID]; {
		case how == "":
		case attribute(m.resource, karpenterPrint(m.resource), j.req.ClusterName).standing == proven && j.orphans == nil:
			karpenters = append(karpenters, m)
		default:
			// Any other node may be where a self-managed control plane runs.
			planeRuns = planeRuns || !m.stopping()
			j.sign(m, how, "")
		}
	}
	for _, m := range karpenters {
		v := j.decide(m.resource, attribute(m.resource, karpenterPrint(m.resource), j.req.ClusterName), karpenterNodes)
		if !j.req.Includes(karpenterNodes) {
			if planeRuns {
				j.sign(m, "is one of Karpenter's nodes", "")
			} else {
				j.sign(m, "is one of Karpenter's nodes", v.OptIn)
			}
			if m.stopping() {
				continue
			}
		}
		// Under a running control plane it is a working node, and nothing to fail for.
		v.Proven = !planeRuns
		j.pinned[m.key()] = v.Pinned
		j.settle(m.resource, v, true, deletion{kind: kindInstance, id: m.ID}, j.clusterGone()...)
	}
	for _, m := range j.machines {
		if m.vpc == j.vpc && slices.ContainsFunc(m.groups, j.mayLoseGroup) {
			j.use(m.groups, j.machineHolder(m.ID))
		}
	}
}

func (j *judge) mayLoseGroup(id string) bool {
	return j.claims[stepKey(kindGroup, id)].standing >= unattributed
}

func (j *judge) sign(m machine, how, optIn string) {
	text := fmt.Sprintf("%s is %s and %s", m, m.state, how)
	j.plan.Signs = append(j.plan.Signs, sweep.Sign{Text: text, Stopping: m.stopping(), OptIn: optIn})
	j.inhabit(text)
}

// machineHolder returns an existing machine as a holder. The plan assumes that the cluster's
// nodes will go, so it checks that they have, in case the live-cluster check was skipped.
func (j *judge) machineHolder(id string) holder {
	key := stepKey(kindInstance, id)
	switch {
	case j.planned(key):
		return holder{step: key}
	case j.nodes[id] == "" || j.pinned[key] || j.orphans != nil:
		return holder{name: "instance " + id, pinned: j.pinned[key] || j.keep.Has(id)}
	}
	return holder{step: j.addStep(sweep.Step{Key: "gone:" + id, Op: machineCheck{id}})}
}

// planeGone returns the same kind of check for the EKS cluster, if it is still there.
func (j *judge) planeGone() []string {
	if j.plane == nil || !j.plane.within(j.vpc) {
		return nil
	}
	return []string{j.addStep(sweep.Step{Key: "gone:eks", Op: planeCheck{j.plane.name}})}
}
