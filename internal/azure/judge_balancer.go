package azure

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// cut is what goes from one load balancer.
type cut struct {
	// fates holds each of the cluster's frontends, and why it stays if it does.
	fates         map[key]hold
	frontends     []frontend
	rules, probes []part
	// used holds the frontends that a remaining load-balancing rule uses.
	used map[key]bool
}

func (j *judge) judgeBalancer(c *claim, services map[key][]linkService) {
	lb := c.lb
	described := object(kindBalancer, lb.part, "", "every part of it is the controller's, and it names the cluster")
	j.adoptNameless(c)
	var outcome cut
	switch h := j.balancerHold(c); {
	case len(c.frontends)+len(c.rules) == 0:
		if j.wants == nil && j.atHome(lb.key()) && strings.TrimSuffix(lb.Name, internalSuffix) == j.cluster {
			j.stay(described, hold{reason: "it has the cluster's name, but no part that is provably the cluster's"}, standing{})
		}
	case h.stays():
		outcome.fates = map[key]hold{}
		for f := range c.frontends {
			outcome.fates[f] = hold{reason: "load balancer " + lb.Name + " stays: " + h.reason, optIn: h.optIn, pinned: h.pinned}
		}
		j.stay(described, h, standing{proven: j.inScope[lb.key()], blocking: slices.ContainsFunc(lb.Properties.Frontends, frontend.private)})
	default:
		outcome = j.cutBalancer(c, services, described)
	}
	maps.Copy(j.fates, outcome.fates)
	j.noteEvidence(c, outcome)
}

func (f frontend) private() bool { return f.Properties.Subnet.ID != "" }

func (j *judge) addressOf(f frontend) netip.Addr {
	return addressOf(cmp.Or(f.Properties.PrivateIPAddress, j.ips[f.Properties.PublicIPAddress.key()].Properties.IPAddress))
}

func (j *judge) balancerHold(c *claim) hold {
	switch {
	case j.kept(c.lb.part):
		return pinned
	case !j.inScope[c.lb.key()]:
		return j.unscopedHold(c.lb.resource)
	}
	return hold{}
}

func (j *judge) adoptNameless(c *claim) {
	if !j.atHome(c.lb.key()) || len(c.nameless) == 0 {
		return
	}
	h := j.unattributedHold("a controller made it, but it leads to no cluster's name")
	for _, f := range c.lb.Properties.Frontends {
		switch {
		case !c.nameless[f.key()]:
		case h.stays():
			j.stay(object(kindFrontend, f.part, "", ""), h, standing{blocking: f.private()})
		default:
			c.frontends[f.key()] = true
		}
	}
	c.claimPoollessRules()
}

func (j *judge) cutBalancer(c *claim, services map[key][]linkService, described sweep.Object) cut {
	p := c.lb.Properties
	// A frozen frontend keeps its rules too, so that what still depends on it goes on working.
	frozen := map[key]hold{}
	for _, f := range p.Frontends {
		if j.kept(f.part) {
			frozen[f.key()] = pinned
		} else if c.frontends[f.key()] && !j.wants.frontend(f, j) {
			frozen[f.key()] = j.linkServicesHold(services[f.key()])
		}
	}
	outcome := j.cutAround(c, frozen)
	if len(outcome.frontends) == len(p.Frontends) && len(p.Frontends) > 0 {
		poolKept := slices.ContainsFunc(p.Pools, func(p pool) bool { return j.kept(p.part) })
		whole := c.onlyOwnPlumbing() && len(outcome.rules) == len(p.Rules) && len(outcome.probes) == len(p.Probes) && !poolKept
		switch {
		case whole && j.wants.expects(p.Frontends[0].private()):
			for f := range c.frontends {
				outcome.fates[f] = wanted
			}
			return cut{fates: outcome.fates}
		case whole:
			j.deleteBalancer(c, described)
			return outcome
		}
		// A public frontend is the better one to leave, because it holds no subnet.
		last := p.Frontends[max(0, slices.IndexFunc(p.Frontends, func(f frontend) bool { return !f.private() }))]
		frozen[last.key()] = hold{
			reason: "Azure does not remove the last frontend of a load balancer, and " + c.lb.Name +
				" has other parts that stay; delete it where it is managed, or keep it",
			pinned: poolKept || slices.ContainsFunc(p.Probes, j.kept),
		}
		outcome = j.cutAround(c, frozen)
	}
	j.trimBalancer(c, outcome, described)
	return outcome
}

// cutAround works out what can go while the frozen frontends stay.
func (j *judge) cutAround(c *claim, frozen map[key]hold) cut {
	p := c.lb.Properties
	outcome := cut{fates: map[key]hold{}, used: map[key]bool{}}
	frontends, users := index(p.Frontends), map[key]hold{}
	probeStays, probeFreed := map[key]bool{}, map[key]bool{}
	for _, r := range p.Rules {
		on, probe := r.Properties.Frontend.key(), r.Properties.Probe.key()
		if h := cmp.Or(frozen[on], j.ruleHold(c, r, frontends[on])); h.stays() {
			users[on], outcome.used[on], probeStays[probe] = h, true, true
		} else {
			outcome.rules, probeFreed[probe] = append(outcome.rules, r.part), true
		}
	}
	for _, r := range slices.Concat(p.OutboundRules, p.InboundNatRules, p.InboundNatPools) {
		for _, on := range r.frontends() {
			users[on] = foreignUser(r)
		}
	}
	remaining := map[string]bool{}
	for _, f := range p.Frontends {
		h := cmp.Or(frozen[f.key()], users[f.key()])
		if j.wants.frontend(f, j) {
			h = wanted
		}
		if c.frontends[f.key()] {
			outcome.fates[f.key()] = h
		}
		if c.frontends[f.key()] && !h.stays() {
			outcome.frontends = append(outcome.frontends, f)
		} else if frozen[f.key()].stays() || h.wanted {
			remaining[uidIn(frontendShape, f.Name)] = true
		}
	}
	for _, probe := range p.Probes {
		uid, freed := uidIn(ruleShape, probe.Name), probeFreed[probe.key()]
		idle := !remaining[uid] && !j.wants.uid(uid, netip.Addr{}) && (uid != "" || len(outcome.used) == 0)
		if !probeStays[probe.key()] && (freed || idle) && c.ownsProbe(probe, j.cluster, freed) &&
			!j.kept(probe) && j.fleet.probeUsers[probe.key()] == "" {
			outcome.probes = append(outcome.probes, probe)
		}
	}
	return outcome
}

func foreignUser(r rule) hold {
	return hold{reason: "rule " + r.Name + ", which is not the cluster's, uses it"}
}

// ruleHold says why a rule stays, in words that suit its frontend.
func (j *judge) ruleHold(c *claim, r rule, on frontend) hold {
	set := j.fleet.probeUsers[r.Properties.Probe.key()]
	switch {
	case !c.rules[r.key()]:
		return foreignUser(r)
	case j.kept(r.part):
		return hold{reason: "its rule " + r.Name + " is on the keep list", pinned: true}
	case j.wants.rule(r, on, j):
		return wanted
	case set != "":
		return hold{reason: "scale set " + set + " takes its health from the probe of its rule " + r.Name}
	}
	return hold{}
}

func (j *judge) deleteBalancer(c *claim, described sweep.Object) {
	lb := c.lb
	deletion, detaching := balancerOp(lb), []string{}
	for _, p := range lb.Properties.Pools {
		for _, holder := range j.fleet.holders[p.key()] {
			j.detachPool(holder, p, deletion)
			detaching = append(detaching, stepKey(string(holder)))
		}
	}
	if len(detaching) > 0 && !j.anchored(lb.resource) && j.inScope[lb.key()] {
		j.addMark(deletion, detaching...)
	}
	j.addDeletion(deletion, described, detaching...)
}

func (j *judge) detachPool(holder key, p pool, lb op) {
	step := j.detach[holder]
	if step == nil {
		step = &sweep.Step{Key: stepKey(string(holder)), Op: j.fleet.holderOps[holder]}
		if set := holder.cut(resourceDepth); set != holder {
			// The model goes first, or a new instance would name the pool again.
			step.After = []string{stepKey(string(set))}
		}
		j.detach[holder] = step
	}
	edit, _ := step.Op.(op) // It was stored just above.
	if slices.Contains(edit.drop, p.key()) {
		return
	}
	edit.drop, edit.guards = append(edit.drop, p.key()), append(edit.guards, lb)
	step.Op = edit
	step.Removes = append(step.Removes, sweep.Reference{
		Kind: kindMembership, ID: p.ID, HolderID: edit.id, TargetID: lb.id, Reason: "it names a pool of a load balancer that goes",
	})
}

func (j *judge) addDetachSteps() {
	for _, holder := range slices.Sorted(maps.Keys(j.detach)) {
		j.plan.Steps = append(j.plan.Steps, *j.detach[holder])
	}
}

func (j *judge) trimBalancer(c *claim, outcome cut, described sweep.Object) {
	lb := c.lb
	edit := balancerOp(lb)
	step := sweep.Step{Key: stepKey(lb.ID)}
	remove := func(kind string, p part, target string) {
		edit.drop = append(edit.drop, p.key())
		step.Removes = append(step.Removes, sweep.Reference{
			Kind: kind, ID: p.ID, HolderID: lb.ID, TargetID: target, Reason: "the cluster's controller made it for a Service",
		})
	}
	for _, f := range outcome.frontends {
		remove(kindFrontend, f.part, cmp.Or(f.Properties.PublicIPAddress.ID, f.Properties.Subnet.ID))
	}
	for _, r := range outcome.rules {
		remove(kindRule, r, "")
	}
	for _, probe := range outcome.probes {
		remove(kindProbe, probe, "")
	}
	if step.Op = edit; len(edit.drop) > 0 {
		j.plan.Steps = append(j.plan.Steps, step)
	}
	for _, f := range lb.Properties.Frontends {
		if h := outcome.fates[f.key()]; h.stays() {
			j.stay(object(kindFrontend, f.part, "", ""), h, standing{proven: true, blocking: f.private()})
		}
	}
	if j.wants == nil {
		j.stay(described, hold{reason: "some of its parts are not the cluster's, or stay"}, standing{})
	}
}

// noteEvidence records the addresses and UID names by which security rules and public IPs are judged.
func (j *judge) noteEvidence(c *claim, outcome cut) {
	step := stepKey(c.lb.ID)
	note := func(e evidence, goes bool) {
		if goes {
			j.going[e] = append(j.going[e], step)
		} else {
			j.staying[e] = true
		}
	}
	witness := func(uid string, own bool) {
		if own && j.inScope[c.lb.key()] {
			j.witnesses[uid] = append(j.witnesses[uid], step)
		}
	}
	rules, frontends, relieved := index(outcome.rules), index(outcome.frontends), map[key]bool{}
	for _, r := range c.lb.Properties.Rules {
		_, goes := rules[r.key()]
		uid, on := uidIn(ruleShape, r.Name), r.Properties.Frontend.key()
		relieved[on] = relieved[on] || goes
		note(evidence{uid: uid}, goes)
		witness(uid, c.rules[r.key()])
	}
	for _, f := range c.lb.Properties.Frontends {
		_, goes := frontends[f.key()]
		// A frontend that stays for outbound traffic no longer needs its inbound security rules.
		unused := relieved[f.key()] && !outcome.used[f.key()] && !j.wants.frontend(f, j)
		uid := uidIn(frontendShape, f.Name)
		note(evidence{address: j.addressOf(f)}, goes || unused)
		note(evidence{uid: uid}, goes || unused)
		witness(uid, c.frontends[f.key()])
	}
}
