package aws

import (
	"fmt"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (j *judge) judgeGroups() {
	for _, g := range j.groups {
		for _, r := range g.rules {
			if j.kept(r.resource) && r.peer != g.ID {
				j.use([]string{r.peer, g.ID}, holder{name: r.String(), pinned: true})
			}
		}
	}
	// freedBy holds, for each group that goes, the steps after which no interface uses it.
	freedBy := map[string][]string{}
	for _, g := range j.groups {
		v, after := j.judgeGroup(g)
		// The default group goes with the VPC.
		j.settle(g.resource, v, g.name != "default", deletion{kind: kindGroup, id: g.ID}, slices.Clone(after)...)
		if !v.goes {
			continue
		}
		freedBy[g.ID] = after
		if j.claims[g.key()].standing == proven && !g.tags.names(j.req.ClusterName) {
			j.order(classicKeyOf(g), j.recordEvidence(g.ID, []string{g.ID}))
		}
	}
	visited := map[string]bool{}
	for _, g := range j.groups {
		j.untangle(g, freedBy, visited, map[string]bool{})
	}
}

func (j *judge) judgeGroup(g group) (verdict, []string) {
	c := j.claims[g.key()]
	v := j.decide(g.resource, c, "")
	var after []string
	switch {
	case j.orphans != nil:
		j.orphans.group(g, c).apply(&v)
	case g.tags["GuardDutyManaged"] == "true" && !v.goes:
		v.Reason = guardDutyReason
	case !v.goes || c.controller != controllerEKS || j.plane == nil:
	case !j.plane.within(j.vpc):
		v.stay("EKS made it, and it goes only when no EKS cluster has this name: "+j.namesake, "")
	case j.plane.stopping():
		after = j.planeGone()
	default:
		v.Proven = false
		v.stay("EKS made it for the cluster, which still exists, and normally deletes it with the cluster", "")
	}
	return v, append(after, v.hold(j.holders[g.ID])...)
}

// recordEvidence adds a step that tags objects as the cluster's, to run before their proof goes.
func (j *judge) recordEvidence(holderID string, ids []string) string {
	return j.addStep(sweep.Step{Key: "evidence:" + ids[0], Op: tagging{holder: holderID, ids: ids, cluster: j.req.ClusterName}})
}

// link is the rules of one group and direction that name one other group.
type link struct {
	peer   string
	egress bool
}

// untangle frees the groups that g's rules name. If g goes too, deleting it first does that at
// no cost; a rule is revoked only if g stays, or to break a cycle. path holds the groups whose
// rules led here.
func (j *judge) untangle(g group, freedBy map[string][]string, visited, path map[string]bool) {
	if visited[g.ID] {
		return
	}
	visited[g.ID], path[g.ID] = true, true
	defer delete(path, g.ID)

	var links []link
	rules := map[link][]rule{}
	for _, r := range g.rules {
		if _, goes := freedBy[r.peer]; goes && r.peer != g.ID {
			l := link{r.peer, r.egress}
			if rules[l] == nil {
				links = append(links, l)
			}
			rules[l] = append(rules[l], r)
		}
	}
	_, goes := freedBy[g.ID]
	for _, l := range links {
		peer := j.groupByID[l.peer]
		if goes && !path[l.peer] {
			j.order(peer.key(), g.key())
			j.untangle(*peer, freedBy, visited, path)
			continue
		}
		step := revocationStep(g.ID, l.peer, rules[l], "it names "+peer.String()+", which cannot be deleted until it is removed")
		step.After = slices.Concat(freedBy[l.peer], freedBy[g.ID])
		if goes {
			step.Removes = nil
		}
		j.order(peer.key(), j.addStep(step))
	}
}

// revocationStep removes rules that have one holder and one direction.
func revocationStep(holderID, target string, rules []rule, reason string) sweep.Step {
	egress := rules[0].egress
	return sweep.Step{
		Key: fmt.Sprintf("revoke:%s:%s:%t", holderID, target, egress),
		Op:  revocation{group: holderID, egress: egress, rules: convert(rules, rule.id)},
		Removes: convert(rules, func(r rule) sweep.Reference {
			return sweep.Reference{Kind: kindRule, ID: r.ID, HolderID: holderID, TargetID: target, Reason: reason}
		}),
	}
}
