package azure

import (
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// judgeSecurityGroups removes the cluster's addresses from the controller's rules. One rule
// serves many Services, and perhaps many clusters, so it goes only with its last address.
func (j *judge) judgeSecurityGroups() {
	// The zero value stands for every name or address that could not be read.
	delete(j.going, evidence{})
	for _, group := range j.securityGroups {
		edit := opOn(kindSecurityGroup, group.ID, group)
		edit.destinations = map[key][]string{}
		step := sweep.Step{Key: stepKey(group.ID)}
		unclaimed := j.unclaimedHold(group)
		for _, r := range group.Properties.SecurityRules {
			if !r.managed() {
				continue
			}
			removed, whole := j.judgeSecurityRule(r, unclaimed, step.Key)
			if whole {
				edit.drop = append(edit.drop, r.key())
				step.Removes = append(step.Removes, sweep.Reference{
					Kind: kindSecurityRule, ID: r.ID, HolderID: group.ID, TargetID: strings.Join(r.destinations(), ","),
					Reason: "the controller made it, and it serves only what goes",
				})
				continue
			}
			for _, address := range removed {
				edit.destinations[r.key()] = append(edit.destinations[r.key()], address)
				step.Removes = append(step.Removes, sweep.Reference{
					Kind: kindDestination, ID: address, HolderID: r.ID, TargetID: address,
					Reason: "the controller added it for a frontend or address that goes",
				})
			}
		}
		if step.Op = edit; len(step.Removes) > 0 {
			j.plan.Steps = append(j.plan.Steps, step)
		}
	}
}

// judgeSecurityRule returns the destinations that go, and whether the rule goes with them.
func (j *judge) judgeSecurityRule(r securityRule, unclaimed hold, step string) (removed []string, whole bool) {
	described := object(kindSecurityRule, r.part, "", "")
	if j.kept(r.part) {
		j.stay(described, pinned, standing{})
		return nil, false
	}
	// goes also makes the steps that remove the evidence wait for this one.
	goes := func(e evidence) bool {
		if j.staying[e] {
			return false
		}
		for _, later := range j.going[e] {
			j.after[later] = append(j.after[later], step)
		}
		return len(j.going[e]) > 0
	}
	uid := uidIn(oldRuleShape, r.Name)
	if !j.wants.knows(uid) && goes(evidence{uid: uid}) {
		return nil, true
	}
	var strays []string
	destinations := r.destinations()
	for _, text := range destinations {
		e := evidence{address: addressOf(text)}
		switch {
		case goes(e):
			removed = append(removed, text)
		case e.address.IsValid() && !j.staying[e] && !j.fleet.occupied[place{address: e.address}]:
			strays = append(strays, text)
		}
	}
	switch {
	case len(strays) == 0 || j.wants != nil:
	case unclaimed.stays():
		unclaimed.reason = "it still lists " + strings.Join(strays, ", ") + ": " + unclaimed.reason
		j.stay(described, unclaimed, standing{})
	default:
		removed = append(removed, strays...)
	}
	return removed, len(removed) > 0 && len(removed) == len(destinations)
}

// unclaimedHold says why destinations that match nothing in scope stay. They may serve a
// cluster in some other resource group for as long as the group guards any interface.
func (j *judge) unclaimedHold(group securityGroup) hold {
	const reason = "nothing in scope shows whose that is"
	guarding := len(group.Properties.NetworkInterfaces) > 0 || slices.ContainsFunc(group.Properties.Subnets, func(s ref) bool {
		return slices.ContainsFunc(j.subnets[s.key()].Properties.IPConfigurations, func(user ref) bool {
			return user.key().nic() != ""
		})
	})
	h := j.unattributedHold(reason)
	if !h.stays() && guarding {
		return hold{reason: reason + ", and the group still guards network interfaces"}
	}
	return h
}

func (j *judge) judgeRoutes() {
	for _, table := range j.routeTables {
		edit, step := opOn(kindRouteTable, table.ID, table), sweep.Step{Key: stepKey(table.ID)}
		for _, r := range table.Properties.Routes {
			if r.hopsToMachine() && j.judgeRoute(table, r) {
				edit.drop = append(edit.drop, r.key())
				step.Removes = append(step.Removes, sweep.Reference{
					Kind: kindRoute, ID: r.ID, HolderID: table.ID, TargetID: r.Properties.NextHopIPAddress,
					Reason: r.Properties.AddressPrefix + " is in the pod ranges, and its next hop no longer exists",
				})
			}
		}
		if step.Op = edit; len(step.Removes) > 0 {
			j.plan.Steps = append(j.plan.Steps, step)
		}
	}
}

// judgeRoute reports whether the route goes.
func (j *judge) judgeRoute(table routeTable, r route) bool {
	described := object(kindRoute, r.part, "", "")
	hop := addressOf(r.Properties.NextHopIPAddress)
	var h hold
	switch {
	case len(j.req.PodCIDRs) == 0 && r.namedForRange():
		described.Reason = "a controller made it, but only the pod ranges show whose it is"
		j.plan.Kept = append(j.plan.Kept, sweep.Kept{Object: described, Needs: "pod_cidrs"})
		return false
	case !j.req.InPodCIDRs(r.Properties.AddressPrefix):
		return false
	case j.kept(r.part) || j.kept(table.part):
		h = pinned
	case !j.podRoute(table, r):
		h.reason = "it is in the pod ranges, but neither its name nor its next hop shows that the controller made it"
	case j.fleet.occupied[place{address: hop}] || j.staying[evidence{address: hop}]:
		h.reason = "its next hop " + hop.String() + " exists"
	default:
		return true
	}
	j.stay(described, h, standing{})
	return false
}
