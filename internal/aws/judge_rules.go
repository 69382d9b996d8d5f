package aws

import (
	"cmp"
	"maps"
	"slices"
)

// judgeNLBRules removes the address rules that were added to nodes' groups for network load
// balancers. They block nothing, but they leave ports open.
func (j *judge) judgeNLBRules() {
	byName := map[string]*balancer{}
	for i, b := range j.balancers {
		if b.typ == typeNetwork {
			byName[b.name] = &j.balancers[i]
		}
	}
	// EC2 holds one rule per port and source, so a Service that took over a node port may
	// depend on the rule that names its predecessor.
	portsInUse := map[string]bool{}
	for _, t := range j.targetGroups {
		for _, p := range t.ports {
			portsInUse[p] = portsInUse[p] || j.orphans != nil && !j.planned(t.key())
		}
	}
	for _, g := range j.groups {
		if !j.planned(g.key()) {
			j.judgeRulesOf(g, byName, portsInUse)
		}
	}
}

func (j *judge) judgeRulesOf(g group, byName map[string]*balancer, portsInUse map[string]bool) {
	going := map[string][]rule{}
	var mtu []rule
	needsMTU := false
	for _, r := range g.rules {
		switch name, ok := nlbRule(r); {
		case !ok:
		case name == "":
			mtu = append(mtu, r)
		case !portsInUse[r.port] && j.ruleGoes(g, r, name, byName[name]):
			going[name] = append(going[name], r)
		default:
			needsMTU = true
		}
	}

	var revoked, balancers []string
	for _, name := range slices.Sorted(maps.Keys(going)) {
		step := revocationStep(g.ID, name, going[name], controllerCloud+" added it for network load balancer "+name)
		if b := byName[name]; b != nil {
			step.After, balancers = []string{b.key()}, append(balancers, b.key())
		}
		revoked = append(revoked, j.addStep(step))
	}
	if needsMTU || j.orphans != nil {
		mtu = nil
	}
	mtu = slices.DeleteFunc(mtu, func(r rule) bool { return j.kept(r.resource) || len(balancers) == 0 && !j.ruleGoes(g, r, "", nil) })
	if len(mtu) > 0 {
		step := revocationStep(g.ID, "network load balancers", mtu, controllerCloud+" added it for network load balancers, and none remains")
		step.After = revoked
		j.addStep(step)
	}

	if len(balancers) == 0 || g.tags.ownedBy(j.req.ClusterName) {
		return
	}
	// Only the load balancers show whose these rules are, and they go first.
	var unmarked []string
	for _, r := range slices.Concat(append(slices.Collect(maps.Values(going)), mtu)...) {
		if name, _ := nlbRule(r); !r.tags.names(j.req.ClusterName) && (name == "" || byName[name] != nil) {
			unmarked = append(unmarked, r.ID)
		}
	}
	if slices.Sort(unmarked); len(unmarked) > 0 {
		evidence := j.recordEvidence(g.ID, unmarked)
		for _, key := range balancers {
			j.order(key, evidence)
		}
	}
}

// ruleGoes judges a rule by its load balancer b or, if that is gone, by its own tag or its group's.
func (j *judge) ruleGoes(g group, r rule, name string, b *balancer) bool {
	if b != nil {
		return j.planned(b.key()) && !j.kept(r.resource)
	}
	evidence := r.resource
	if len(r.tags.clusters()) == 0 {
		// A group that the cluster only shares says nothing about one rule.
		evidence.tags = tags{}
		for _, cluster := range g.tags.clusters() {
			if cluster != j.req.ClusterName || !g.tags.shares(cluster) {
				evidence.tags[clusterKeyPrefix+cluster] = "owned"
			}
		}
	}
	r.name = cmp.Or(r.name, r.description)
	c := attribute(evidence, fingerprint{controller: controllerCloud, evidence: "description"}, j.req.ClusterName)
	v := j.decide(r.resource, c, "")
	if j.orphans != nil {
		j.orphans.byUID(name, "", typeNetwork).apply(&v)
	}
	if !v.goes {
		v.Reason += "; it is a rule of " + g.String()
		j.list(v, false)
	}
	return v.goes
}
