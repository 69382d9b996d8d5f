package aws

import (
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

func (j *judge) judgeBalancers() {
	for _, b := range j.balancers {
		v := j.decide(b.resource, j.claims[b.key()], "")
		if j.orphans != nil {
			j.orphans.balancer(b, j.claims[b.key()]).apply(&v)
		}
		if v.goes && b.protected && !j.req.Includes(protectedBalancers) {
			v.stay("it has deletion protection", protectedBalancers)
		}
		j.use(b.groups, j.settle(b.resource, v, true, deletion{kind: b.kind, id: b.ID, unprotect: b.protected}))
	}
}

func (j *judge) balancerHolder(b *balancer) holder {
	if j.planned(b.key()) {
		return holder{step: b.key()}
	}
	return holder{name: b.String(), pinned: j.pinned[b.key()]}
}

func (j *judge) judgeTargetGroups() {
	// An application load balancer cannot go while it is the target of its stack's frontend.
	fronting := map[[2]string][]string{}
	for _, t := range j.targetGroups {
		c := j.claims[t.key()]
		v := j.decide(t.resource, c, "")
		if j.orphans != nil {
			j.orphans.targetGroup(t, c).apply(&v)
		}
		var holders []holder
		for _, arn := range t.balancers {
			// One that is not listed has been deleted. If it is new instead, AWS refuses.
			if b := j.balancerByLabel[shortID(arn)]; b != nil {
				holders = append(holders, j.balancerHolder(b))
			}
		}
		after := v.hold(holders)
		j.settle(t.resource, v, false, deletion{kind: kindTargetGroup, id: t.ID}, after...)
		if v.goes && t.ofBalancers {
			stack := [2]string{c.stack, c.owner}
			fronting[stack] = append(fronting[stack], t.key())
		}
	}
	for _, b := range j.balancers {
		if c := j.claims[b.key()]; b.typ == typeApplication {
			j.order(b.key(), fronting[[2]string{c.stack, c.owner}]...)
		}
	}
}

func (j *judge) judgeEndpoints() {
	for _, e := range j.endpoints {
		v := j.decide(e.resource, attribute(e.resource, fingerprint{}, j.req.ClusterName), "")
		if e.tags["GuardDutyManaged"] == "true" {
			v.Reason = guardDutyReason
		}
		by := j.settle(e.resource, v, true, nil)
		j.pinned[e.key()] = by.pinned
		j.use(e.groups, by)
	}
}

const guardDutyReason = "GuardDuty made it; recent versions of the hashicorp/aws provider remove it with the VPC"

// drain adds an interface to the step that waits for AWS to release all those of one former
// user, and returns that step as a holder.
func (j *judge) drain(user string, n netInterface, after ...string) holder {
	key := j.addStep(sweep.Step{Key: "drain:" + user, After: after, Op: &release{user: user}})
	step := &j.plan.Steps[j.steps[key]]
	step.Awaits = append(step.Awaits, sweep.Object{
		Kind: kindInterface, ID: n.ID, Name: n.name, Reason: "AWS releases it some time after " + user + " is deleted",
	})
	if op, ok := step.Op.(*release); ok {
		op.interfaces = append(op.interfaces, n.ID)
	}
	return holder{step: key}
}
