package azure

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	kindBalancer      = "load_balancer"
	kindFrontend      = "frontend"
	kindRule          = "load_balancing_rule"
	kindProbe         = "probe"
	kindMembership    = "backend_pool_membership"
	kindPublicIP      = "public_ip"
	kindLinkService   = "private_link_service"
	kindConnection    = "private_link_connection"
	kindSecurityGroup = "network_security_group"
	kindSecurityRule  = "security_rule"
	kindDestination   = "security_rule_destination"
	kindRouteTable    = "route_table"
	kindRoute         = "route"
	kindNIC           = "network_interface"
	kindScaleSet      = "scale_set"
	kindInstance      = "scale_set_instance"
	kindVolume        = "volume"
	kindSnapshot      = "snapshot"

	cloudController = "cloud-provider-azure"
	diskDriver      = "azuredisk-csi-driver"
)

// judge holds one verdict in the making.
type judge struct {
	*inventory

	req     sweep.Request
	cluster string
	keep    *sweep.KeepList
	fleet   *fleet
	ips     map[key]publicIP
	subnets map[key]subnet
	// wants is nil unless orphans are sought.
	wants *wants
	plan  sweep.Plan

	claims []*claim
	// inScope holds the load balancers that are linked to the cluster.
	inScope map[key]bool
	// nodes holds this cluster's machines, and neighbours those of other clusters.
	nodes, neighbours map[key]bool
	namesakeRegions   []string
	// sharesHome says that another cluster has machines or a load balancer in this one's group.
	sharesHome bool

	// fates holds what becomes of each of the cluster's frontends.
	fates map[key]hold
	// going and staying hold the addresses and UID names that security rules may mention. Each
	// that goes leads to the steps that remove its evidence.
	going   map[evidence][]string
	staying map[evidence]bool
	// witnesses holds, for each UID name in scope, the steps that may remove it.
	witnesses map[string][]string
	// after holds what a step must wait for, as found once the step was made.
	after map[string][]string
	// detach holds the edit of each holder that names a pool which goes.
	detach map[key]*sweep.Step
}

// evidence is an address or a UID name.
type evidence struct {
	address netip.Addr
	uid     string
}

// hold says why something stays. The zero value lets it go.
type hold struct {
	reason, optIn string
	pinned        bool
	// wanted says that the running cluster uses it, which needs no report.
	wanted bool
}

func (h hold) stays() bool { return h != hold{} }

var (
	pinned = hold{reason: "it is on the keep list", pinned: true}
	wanted = hold{wanted: true}
)

// Judge decides what goes once the cluster is gone.
func (inv *inventory) Judge(req sweep.Request) sweep.Plan {
	j := newJudge(inv, req)
	j.judgeServices()
	j.judgeRoutes()
	j.judgeStorage(kindVolume, sweep.Volumes, inv.disks)
	j.judgeStorage(kindSnapshot, sweep.Snapshots, inv.snapshots)
	return j.finish()
}

func newJudge(inv *inventory, req sweep.Request) *judge {
	j := &judge{
		inventory: inv, req: req, cluster: req.ClusterName, keep: sweep.NewKeepList(req.Keep),
		fleet: newFleet(inv), ips: index(inv.publicIPs), subnets: index(inv.subnets),
		inScope: map[key]bool{}, nodes: map[key]bool{}, neighbours: map[key]bool{}, fates: map[key]hold{},
		going: map[evidence][]string{}, staying: map[evidence]bool{}, witnesses: map[string][]string{},
		after: map[string][]string{}, detach: map[key]*sweep.Step{},
	}
	for _, lb := range inv.balancers {
		c := claimParts(lb, j.cluster, j.ips)
		j.claims, j.inScope[lb.key()] = append(j.claims, c), j.linked(c)
		j.plan.OtherClusters = append(j.plan.OtherClusters, c.rivals...)
	}
	j.findLife()
	j.findNamesakes()
	return j
}

// judgeServices judges what the controller makes for Services. Each verdict feeds the next.
func (j *judge) judgeServices() {
	services := map[key][]linkService{}
	for _, s := range j.linkServices {
		for _, f := range s.Properties.Frontends {
			services[f.key()] = append(services[f.key()], s)
		}
	}
	for _, c := range j.claims {
		j.judgeBalancer(c, services)
	}
	j.addDetachSteps()
	j.judgeLinkServices()
	j.judgePublicIPs()
	j.judgeSecurityGroups()
}

func (j *judge) finish() sweep.Plan {
	for i := range j.plan.Steps {
		step := &j.plan.Steps[i]
		step.After = append(step.After, j.after[step.Key]...)
		slices.Sort(step.After)
		step.After = slices.Compact(step.After)
	}
	for _, scope := range j.absent {
		j.plan.Warnings = append(j.plan.Warnings, "The "+scope+" does not exist, so it counts as empty.")
	}
	j.plan.Halt, j.plan.UnmatchedKeep = j.findLock(), j.unmatchedKeep()
	return j.plan
}

// findLock also respects a CanNotDelete lock for a rewrite. Azure would allow that, but it
// would strip the very thing that someone wanted to protect.
func (j *judge) findLock() string {
	for _, l := range j.locks {
		scope, _, _ := strings.Cut(string(l.key()), strings.ToLower(lockType))
		for _, step := range j.plan.Steps {
			if o, ok := step.Op.(op); ok && o.action != await && keyOf(o.id).within(key(scope)) {
				return fmt.Sprintf("the %s lock %q on %s covers %s; remove the lock, or keep what it covers",
					l.Properties.Level, l.Name, shortID(l.ID[:min(len(scope), len(l.ID))]), shortID(o.id))
			}
		}
	}
	return ""
}

func (j *judge) unmatchedKeep() []string {
	if len(j.req.Keep) == 0 {
		return nil
	}
	for _, lb := range j.balancers {
		p := lb.Properties
		j.kept(lb.part)
		askKeep(j, p.Frontends)
		askKeep(j, p.Rules)
		askKeep(j, p.Probes)
		askKeep(j, p.Pools)
	}
	for _, ip := range j.publicIPs {
		j.keep.Has(ip.ID, ip.Name, ip.Properties.IPAddress)
	}
	for _, s := range j.linkServices {
		j.kept(s.part)
		askKeep(j, s.Properties.Connections)
	}
	for _, group := range j.securityGroups {
		j.kept(group.part)
		askKeep(j, group.Properties.SecurityRules)
	}
	for _, table := range j.routeTables {
		j.kept(table.part)
		askKeep(j, table.Properties.Routes)
	}
	askKeep(j, slices.Concat(j.disks, j.snapshots))
	askKeep(j, j.nics)
	askKeep(j, j.scaleSets)
	return j.keep.Unmatched()
}

func askKeep[T interface{ names() []string }](j *judge, objects []T) {
	for _, object := range objects {
		j.keep.Has(object.names()...)
	}
}

func (p part) names() []string { return []string{p.ID, p.Name, shortID(p.ID)} }

func (j *judge) kept(p part) bool { return len(j.req.Keep) > 0 && j.keep.Has(p.names()...) }

// unattributedHold and unscopedHold apply an opt-in and its guard.
func (j *judge) unattributedHold(reason string) hold {
	switch {
	case !j.req.Includes(sweep.Unattributed):
		return hold{reason: reason, optIn: sweep.Unattributed}
	case len(j.plan.Signs)+len(j.neighbours) > 0 || j.wants != nil:
		return hold{reason: reason + ", and a cluster shows life in scope"}
	}
	return hold{}
}

func (j *judge) unscopedHold(r resource) hold {
	reason := "it names the cluster, but nothing links it to resource group " + j.req.Scope.One(argGroup)
	switch {
	case j.markedForAnother(r):
		return hold{reason: "it is marked as a leftover of " + r.tag(markTag)}
	case j.wants != nil:
		return hold{reason: "it names the cluster, but nothing links it to the running one"}
	case j.namesakeIn(r.Location):
		return hold{reason: reason + ", and another cluster of this name lives in " + r.Location}
	case !j.req.Includes(sweep.Unscoped):
		return hold{reason: reason, optIn: sweep.Unscoped}
	}
	return hold{}
}

func object(kind string, p part, owner, reason string) sweep.Object {
	return sweep.Object{Kind: kind, ID: p.ID, Name: p.Name, Controller: cloudController, Owner: owner, Reason: reason}
}

// standing is what is known of an object that stays.
type standing struct{ proven, blocking bool }

func (j *judge) stay(o sweep.Object, h hold, s standing) {
	if !h.wanted {
		o.Reason = h.reason
		j.plan.Kept = append(j.plan.Kept, sweep.Kept{Object: o, OptIn: h.optIn, Pinned: h.pinned, Proven: s.proven, Blocking: s.blocking})
	}
}

func stepKey(id string) string { return "change " + string(keyOf(id)) }

func (j *judge) addDeletion(o op, what sweep.Object, after ...string) {
	o.action = destroy
	j.plan.Steps = append(j.plan.Steps, sweep.Step{Key: stepKey(what.ID), Op: o, Deletes: []sweep.Object{what}, After: after})
}

// addMark tags an object before the given steps remove its link to the cluster, and returns the step's key.
func (j *judge) addMark(o op, before ...string) string {
	name := "mark " + string(keyOf(o.id))
	o.action, o.mark = mark, j.mark()
	j.plan.Steps = append(j.plan.Steps, sweep.Step{Key: name, Op: o})
	for _, step := range before {
		j.after[step] = append(j.after[step], name)
	}
	return name
}
