package aws

import (
	"cmp"
	"slices"
)

func (j *judge) judgeInterfaces() {
	endpointOf := map[string]endpoint{}
	for _, e := range j.endpoints {
		for _, id := range e.interfaces {
			endpointOf[id] = e
		}
	}
	for _, n := range j.interfaces {
		pinned := j.kept(n.resource)
		if e, found := endpointOf[n.ID]; found {
			j.use(n.groups, holder{name: e.String(), pinned: pinned || j.pinned[e.key()]})
		} else if by, found := j.goesWithUser(n); found {
			j.use(n.groups, by)
		} else {
			j.use(n.groups, j.judgeInterface(n))
		}
	}
}

// goesWithUser returns the holder that stands for an interface which AWS removes together with
// a load balancer, the control plane or one of the cluster's nodes.
func (j *judge) goesWithUser(n netInterface) (holder, bool) {
	if label := balancerOf(n); label != "" {
		b, user := j.balancerByLabel[label], "load balancer "+label
		switch {
		case b != nil && j.planned(b.key()):
			return j.drain(user, n, b.key()), true
		case b != nil:
			return j.balancerHolder(b), true
		case looksGenerated(label) || j.req.Includes(customNamed) || slices.ContainsFunc(n.groups, j.mayLoseGroup):
			// Its load balancer is gone, perhaps by an earlier run, and the proof with it.
			return j.drain(user, n), true
		}
	}
	if controlPlaneOf(n) == j.req.ClusterName && !n.available && n.machine == "" && j.orphans == nil {
		if check := j.planeGone(); check != nil {
			return holder{step: check[0]}, true
		}
		if slices.ContainsFunc(n.groups, j.mayLoseGroup) {
			return j.drain("EKS cluster "+j.req.ClusterName, n), true
		}
	}
	switch {
	case n.machine == "" || !n.ephemeral && !n.primary:
	case j.nodes[n.machine] != "":
		return j.machineHolder(n.machine), true
	case j.machineByID[n.machine] == nil && n.ephemeral && slices.ContainsFunc(n.groups, j.mayLoseGroup):
		// Its machine was terminated a moment ago, perhaps between the two listings.
		return j.drain("instance "+n.machine, n), true
	}
	return holder{}, false
}

func (j *judge) judgeInterface(n netInterface) holder {
	mark, node := interfacePrint(n)
	var groups []resource
	for _, id := range n.groups {
		if g := j.groupByID[id]; g != nil {
			groups = append(groups, g.resource)
		}
	}
	c := tieInterface(j.attribute(n.resource, mark), groups, j.req.ClusterName)
	optIn := ""
	if mark.controller == controllerKarpenter {
		optIn = karpenterNodes
	}
	v := j.decide(n.resource, c, optIn)
	switch {
	case j.orphans != nil:
		unwanted{}.apply(&v)
	case v.Pinned || c.standing != unrelated:
	case n.managed:
		v.Reason = "an AWS service manages it"
	case n.machine != "":
		v.Reason = "it is attached to instance " + n.machine + ", and no Kubernetes controller made it"
	}

	var after []string
	if v.goes {
		after = v.hold(j.interfaceHolders(n, node))
	}
	by := j.settle(n.resource, v, true, deletion{kind: kindInterface, id: n.ID}, after...)
	if n.machine != "" && !v.goes {
		by.name += " of instance " + n.machine
		by.pinned = by.pinned || j.keep.Has(n.machine)
	}
	return by
}

// interfaceHolders returns the machine that an interface is attached to, or else the one that it
// was made for, which may be about to attach it.
func (j *judge) interfaceHolders(n netInterface, node string) []holder {
	var holders []holder
	// A branch is in use until its trunk is gone. A trunk names no trunk, so there is no cycle.
	if trunk := j.interfaceByID[n.tags[trunkKey]]; trunk != nil && trunk.tags[trunkKey] == "" && !n.available {
		holders, node = append(holders, holder{step: trunk.key()}), trunk.machine
	}
	if id := cmp.Or(n.machine, node); j.machineByID[id] != nil {
		holders = append(holders, j.machineHolder(id))
	}
	return holders
}
