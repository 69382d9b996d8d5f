package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// judge holds the state of one verdict on an estate. It does no I/O.
type judge struct {
	*estate

	req  sweep.Request
	keep *sweep.KeepList
	plan sweep.Plan
	// orphans is nil unless only a running cluster's orphans are wanted.
	orphans *orphanage
	life

	// claims holds, by step key, whose each load balancer, target group, group and volume is.
	claims        map[string]claim
	groupByID     map[string]*group
	interfaceByID map[string]*netInterface
	// balancerByLabel is keyed by short ID, as interfaces' descriptions give it.
	balancerByLabel map[string]*balancer
	// pinned holds the keys of load balancers that are on the keep list.
	pinned map[string]bool
	// holders lists what uses each security group, by the group's ID.
	holders map[string][]holder
	// steps gives the position of each step in the plan, by key.
	steps map[string]int
}

// holder is something that keeps an object from being deleted.
type holder struct {
	name string
	// step is the key of the step after which it is gone, or "" if it stays.
	step   string
	pinned bool
}

// verdict is what becomes of one object.
type verdict struct {
	sweep.Kept

	goes bool
	// related says that it is worth a mention even if it blocks nothing.
	related bool
}

func (v *verdict) stay(reason, optIn string) {
	v.goes, v.Reason, v.OptIn = false, reason, optIn
}

func (e *estate) Judge(req sweep.Request) sweep.Plan {
	return newJudge(e, req).run()
}

func newJudge(e *estate, req sweep.Request) *judge {
	j := &judge{
		estate: e, req: req, keep: sweep.NewKeepList(req.Keep),
		claims: map[string]claim{}, groupByID: map[string]*group{}, interfaceByID: map[string]*netInterface{},
		balancerByLabel: map[string]*balancer{}, pinned: map[string]bool{}, holders: map[string][]holder{}, steps: map[string]int{},
	}
	// A classic load balancer's ARN is in no listing, but Terraform offers it.
	arns := map[string][]string{}
	for _, entry := range req.Keep {
		if _, name, found := strings.Cut(strings.ToLower(strings.TrimSpace(entry)), ":loadbalancer/"); found {
			arns[name] = append(arns[name], entry)
		}
	}
	for i, b := range e.balancers {
		j.balancerByLabel[shortID(b.ID)] = &e.balancers[i]
		j.claims[b.key()] = j.attribute(b.resource, balancerPrint(b))
		j.pinned[b.key()] = j.kept(b.resource, append([]string{b.host}, arns[strings.ToLower(b.ID)]...)...)
	}
	for _, t := range e.targetGroups {
		j.claims[t.key()] = j.attribute(t.resource, targetGroupPrint(t.resource))
	}
	for i, g := range e.groups {
		j.groupByID[g.ID] = &e.groups[i]
		j.claims[g.key()] = tieGroup(j.attribute(g.resource, groupPrint(g.resource)), j.claims[classicKeyOf(g)])
	}
	for _, v := range e.volumes {
		j.claims[v.key()] = attribute(v.resource, volumePrint(v.resource), req.ClusterName)
	}
	for i, n := range e.interfaces {
		j.interfaceByID[n.ID] = &e.interfaces[i]
	}
	j.findLife()
	return j
}

// classicKeyOf returns the key of the classic load balancer that a group is named after.
func classicKeyOf(g group) string {
	return stepKey(kindClassic, strings.TrimPrefix(g.name, classicGroupPrefix))
}

// run judges each kind after those that can hold it.
func (j *judge) run() sweep.Plan {
	if !slices.Contains(j.vpcs, j.vpc) {
		j.plan.Warnings = append(j.plan.Warnings, fmt.Sprintf(
			"VPC %s does not exist in region %s of this account. Unless it was deleted, check the ID, the region and the credentials.", j.vpc, j.region))
	}
	j.judgeMachines()
	j.judgeBalancers()
	j.judgeTargetGroups()
	j.judgeEndpoints()
	j.judgeInterfaces()
	j.judgeGroups()
	j.judgeNLBRules()
	j.judgeRoutes()
	j.judgeRegional()
	j.plan.UnmatchedKeep = j.keep.Unmatched()
	return j.plan
}

// attribute is for objects in the VPC, and notes the other clusters that it sees there.
func (j *judge) attribute(r resource, mark fingerprint) claim {
	c := attribute(r, mark, j.req.ClusterName)
	if c.standing == foreign {
		j.plan.OtherClusters = append(j.plan.OtherClusters, r.tags.clusters()...)
	}
	return c
}

func (j *judge) kept(r resource, aliases ...string) bool {
	return j.keep.Has(append(aliases, r.ID, shortID(r.ID), r.name, r.tags["Name"])...)
}

// decide applies the rules that all kinds share. optIn is the one that the kind needs, if any.
func (j *judge) decide(r resource, c claim, optIn string) verdict {
	v := verdict{related: c.standing >= vetoed}
	v.Object = sweep.Object{Kind: r.kind, ID: r.ID, Name: r.name, Controller: c.controller, Owner: c.owner, Reason: c.reason}
	v.Proven = c.standing == proven && !c.doubtful
	switch {
	case j.kept(r) || j.pinned[r.key()]:
		v.Pinned = true
		v.Reason = "it is on the keep list"
	case c.standing < unattributed:
	case c.standing == unattributed && j.inhabitant != "":
		v.Reason += ", and a cluster lives in the VPC: " + j.inhabitant
	case c.standing == unattributed && !j.req.Includes(sweep.Unattributed):
		v.OptIn = sweep.Unattributed
	case c.doubtful && !j.req.Includes(customNamed):
		v.stay("it has the tags of "+c.controller+" but not the name that it would generate, so it may have been made by hand and adopted", customNamed)
	case optIn != "" && !j.req.Includes(optIn):
		v.OptIn = optIn
	default:
		v.goes = true
	}
	return v
}

// hold keeps an object that something which stays is using. Otherwise it returns the steps that
// free the object.
func (v *verdict) hold(holders []holder) []string {
	var after, staying []string
	pinned := false
	for _, h := range holders {
		if h.step != "" {
			after = append(after, h.step)
		} else {
			staying, pinned = append(staying, h.name), pinned || h.pinned
		}
	}
	if v.goes && len(staying) > 0 {
		v.stay("it is in use by "+enumerate(staying)+"; delete or detach that first", "")
		if v.Pinned = pinned; pinned {
			v.Reason = "it is in use by " + enumerate(staying) + ", which is kept"
		}
	}
	slices.Sort(after)
	return slices.Compact(after)
}

func enumerate(names []string) string {
	const most = 3
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// settle records a verdict, and returns the object as a holder of others.
func (j *judge) settle(r resource, v verdict, blocking bool, op sweep.Op, after ...string) holder {
	if v.goes {
		j.addStep(sweep.Step{Key: r.key(), After: after, Op: op, Deletes: []sweep.Object{v.Object}})
		return holder{step: r.key()}
	}
	j.list(v, blocking)
	return holder{name: r.String(), pinned: v.Pinned}
}

// list reports an object that stays. Beside a running cluster, only orphans that stay are of
// interest, and nobody is deleting the network.
func (j *judge) list(v verdict, blocking bool) {
	if v.Blocking = blocking && j.orphans == nil; v.related || v.Blocking {
		j.plan.Kept = append(j.plan.Kept, v.Kept)
	}
}

// addStep adds a step unless the plan has its key, and returns the key.
func (j *judge) addStep(step sweep.Step) string {
	if !j.planned(step.Key) {
		j.steps[step.Key] = len(j.plan.Steps)
		j.plan.Steps = append(j.plan.Steps, step)
	}
	return step.Key
}

func (j *judge) planned(key string) bool {
	_, found := j.steps[key]
	return found
}

// order makes a step wait for others, if it is in the plan.
func (j *judge) order(key string, after ...string) {
	if i, found := j.steps[key]; found {
		j.plan.Steps[i].After = append(j.plan.Steps[i].After, after...)
	}
}

func (j *judge) use(groups []string, by holder) {
	for _, id := range groups {
		j.holders[id] = append(j.holders[id], by)
	}
}
