package openstack

import (
	"fmt"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// judge turns an estate into a plan for one cluster.
type judge struct {
	estate *estate
	req    sweep.Request
	scope  *scope
	held   holdings
	life   life
	// pinned holds the IDs of the objects on the keep list.
	pinned map[string]bool
	// census is set when only orphans are selected.
	census *census

	plan sweep.Plan
	// fates holds the verdict on each load balancer in scope, and byVIP each by its port.
	fates map[string]fate
	byVIP map[string]*heldBalancer
	// before holds the keys of the steps that must precede each load balancer's.
	before map[string][]string
}

func newJudge(e *estate, req sweep.Request) *judge {
	j := &judge{
		estate: e, req: req, scope: newScope(e, req.Scope.One(networkArgument)),
		fates: map[string]fate{}, byVIP: map[string]*heldBalancer{}, before: map[string][]string{},
	}
	j.held = holdingsOf(e, j.scope, req.ClusterName)
	for _, b := range j.held.balancers {
		if b.VIPPortID != "" {
			j.byVIP[b.VIPPortID] = b
		}
	}
	j.pin()
	j.findLife()
	j.plan.Signs = j.life.signs()
	if e.networkMissing {
		j.plan.Warnings = append(j.plan.Warnings, fmt.Sprintf("Network %s does not exist, or project %s cannot see it. "+
			"Unless it has been deleted, check the ID, the credentials and the region.", j.scope.network, e.project))
	}
	return j
}

// Judge decides what goes once the cluster is gone.
func (e *estate) Judge(req sweep.Request) sweep.Plan {
	j := newJudge(e, req)
	j.judgeLoadBalancing()
	j.judgeRoutes()
	j.judgePorts()
	j.judgeStorage()
	return j.plan
}

// judgeLoadBalancing adds the load balancers' steps last, since they wait for the others'.
func (j *judge) judgeLoadBalancing() {
	for _, b := range j.held.balancers {
		if b.inScope {
			j.fates[b.ID] = j.judgeBalancer(b)
		}
	}
	for _, ip := range j.held.addresses {
		j.judgeAddress(ip)
	}
	j.judgeGroups()
	for _, b := range j.held.balancers {
		j.planBalancer(b)
	}
}

func (j *judge) pin() {
	list := sweep.NewKeepList(j.req.Keep)
	j.pinned = map[string]bool{}
	note := func(id string, names ...string) {
		if list.Has(append(names, id)...) {
			j.pinned[id] = true
		}
	}
	e := j.estate
	for _, p := range e.ports {
		note(p.ID, p.Name)
	}
	for _, r := range e.routers {
		note(r.ID, r.Name)
		for _, hop := range r.Routes {
			note(hop.String(), hop.Destination)
		}
	}
	for _, ip := range e.floatingIPs {
		note(ip.ID, ip.Address)
	}
	for _, g := range e.groups {
		note(g.ID, g.Name)
	}
	for _, b := range e.balancers {
		note(b.ID, b.Name)
		for _, l := range b.listeners {
			note(l.ID, l.Name)
		}
		for _, p := range b.pools {
			note(p.ID, p.Name)
		}
	}
	for _, items := range [][]volume{e.volumes, e.snapshots} {
		for _, v := range items {
			note(v.ID, v.Name)
		}
	}
	j.plan.UnmatchedKeep = list.Unmatched()
}

const onKeepList = "it is on the keep list"

func describe(kind, id, name string, m mark, reason string) sweep.Object {
	return sweep.Object{Kind: kind, ID: id, Name: name, Controller: m.controller, Owner: m.owner, Reason: reason}
}

func stepKey(kind, id string) string { return kind + "/" + id }

func (j *judge) delete(object sweep.Object, op operation, after ...string) {
	j.plan.Steps = append(j.plan.Steps, sweep.Step{
		Key: stepKey(object.Kind, object.ID), After: after, Op: op, Deletes: []sweep.Object{object},
	})
}

func (j *judge) keep(object sweep.Object, reason string, kept sweep.Kept) {
	if j.census != nil {
		// Beside a running cluster nothing is about to be destroyed, and no opt-in applies.
		if !kept.Proven {
			return
		}
		kept.Blocking, kept.OptIn = false, ""
	}
	kept.Object, kept.Reason = object, reason
	j.plan.Kept = append(j.plan.Kept, kept)
}

// optedIn reports whether something that only its name links to the cluster may go. If not, it
// keeps it.
func (j *judge) optedIn(object sweep.Object, optIn, lacks string) bool {
	switch {
	case j.census != nil:
	case j.life.namesake != "":
		j.keep(object, "a cluster of the same name runs elsewhere in the project: "+j.life.namesake, sweep.Kept{})
	case !j.req.Includes(optIn):
		j.keep(object, lacks, sweep.Kept{OptIn: optIn, Proven: true})
	default:
		return true
	}
	return false
}
