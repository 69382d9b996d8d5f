package openstack

import (
	"cmp"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (g heldGroup) object() sweep.Object {
	reason := "its name and description are the controller's for this cluster, and " + cmp.Or(g.tie, "nothing uses it")
	return describe(kindGroup, g.ID, g.Name, g.mark, reason)
}

func (j *judge) judgeGroups() {
	doomed := map[string]bool{}
	for _, g := range j.held.groups {
		doomed[g.ID] = j.groupMayGo(g)
	}
	// Neutron silently drops the rules that name a deleted group, whoever wrote them.
	rules := map[string][]sweep.Reference{}
	for _, holder := range j.estate.groups {
		for _, rule := range holder.Rules {
			if doomed[rule.RemoteGroupID] && !doomed[holder.ID] {
				rules[rule.RemoteGroupID] = append(rules[rule.RemoteGroupID], sweep.Reference{
					Kind: kindRule, ID: rule.ID, HolderID: holder.ID, TargetID: rule.RemoteGroupID,
					Reason: "it names a group that is deleted, and Neutron removes it with that group",
				})
			}
		}
	}
	for _, g := range j.held.groups {
		if doomed[g.ID] {
			j.planGroup(g, rules[g.ID])
		}
	}
	for i := range j.estate.ports {
		j.planDetach(&j.estate.ports[i], doomed)
	}
}

func (j *judge) groupMayGo(g heldGroup) bool {
	object := g.object()
	if j.pinned[g.ID] {
		j.keep(object, onKeepList, sweep.Kept{Proven: true, Pinned: true})
		return false
	}
	if j.census != nil && !j.orphanGroup(g) {
		return false
	}
	for _, b := range g.balancers {
		if j.balancerPinned(b) {
			j.keep(object, "it serves load balancer "+b.ID+", which is kept", sweep.Kept{Proven: true, Pinned: true})
			return false
		}
		if j.fates[b.ID] == untouched && j.census == nil {
			j.keep(object, "it serves load balancer "+b.ID+", which stays", sweep.Kept{})
			return false
		}
	}
	for _, p := range g.ports {
		if obstacle := j.cannotLose(p); obstacle != "" {
			j.keep(object, "port "+p.ID+" has it, and "+obstacle, sweep.Kept{Proven: g.tie != ""})
			return false
		}
	}
	if g.tie == "" && g.contested {
		j.keep(object, "it may serve a load balancer on another network", sweep.Kept{})
		return false
	}
	return g.tie != "" || j.optedIn(object, sweep.Unscoped, "it names this cluster, but nothing links it to the network")
}

// cannotLose says why a group may not come off a port, or returns "".
func (j *judge) cannotLose(p *port) string {
	b := j.byVIP[p.ID]
	switch {
	case b != nil && j.fates[b.ID] != deleted:
		return "belongs to a load balancer that stays"
	case b != nil:
		return ""
	case !j.scope.is(p.NetworkID):
		return "is on another network"
	case !j.estate.owns(p.resource):
		return "belongs to another project"
	}
	return ""
}

// goesWith returns the load balancer that takes the port along, or nil. A user's port that
// served as the address outlives it.
func (j *judge) goesWith(p *port) *heldBalancer {
	if p.balancerID() == "" {
		return nil
	}
	return j.byVIP[p.ID]
}

func (j *judge) planGroup(g heldGroup, rules []sweep.Reference) {
	tagged := stepKey(kindTag, g.ID)
	if tag := scopeTag + j.scope.network; g.tie != "" && !slices.Contains(g.Tags, tag) {
		j.plan.Steps = append(j.plan.Steps, sweep.Step{Key: tagged, Op: tagGroup{id: g.ID, tag: tag}})
	}
	after := []string{tagged}
	for _, b := range g.balancers {
		j.before[b.ID] = append(j.before[b.ID], tagged)
		if b.mark.controller == inTreeController {
			// The group is the only proof of whose that load balancer is.
			after = append(after, stepKey(kindBalancer, b.ID))
		}
	}
	for _, p := range g.ports {
		if b := j.byVIP[p.ID]; b != nil {
			j.before[b.ID] = append(j.before[b.ID], tagged)
			after = append(after, stepKey(kindBalancer, b.ID))
		}
		after = append(after, stepKey(kindMembership, p.ID))
	}
	j.plan.Steps = append(j.plan.Steps, sweep.Step{
		Key: stepKey(kindGroup, g.ID), After: after, Op: deleteGroup{g.ID},
		Deletes: []sweep.Object{j.unwanted(g.object())}, Removes: rules,
	})
}

// planDetach takes all the doomed groups off a port in one write, as several would conflict.
func (j *judge) planDetach(p *port, doomed map[string]bool) {
	op := detachGroups{port: p.ID, device: p.DeviceID}
	step := sweep.Step{Key: stepKey(kindMembership, p.ID)}
	for _, id := range p.Groups {
		if doomed[id] {
			op.groups = append(op.groups, id)
			step.After = append(step.After, stepKey(kindTag, id))
			step.Removes = append(step.Removes, sweep.Reference{
				Kind: kindMembership, ID: id, HolderID: p.ID, TargetID: id, Reason: "the port stays, and its group is deleted",
			})
		}
	}
	if len(op.groups) > 0 && j.goesWith(p) == nil {
		step.Op = op
		j.plan.Steps = append(j.plan.Steps, step)
	}
}
