package aws

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// orphanage indexes what a running cluster wants.
type orphanage struct {
	live   sweep.Workloads
	minAge time.Duration

	byPath    map[ownerKey]*sweep.Owner
	byUIDName map[string]*sweep.Owner
	byStem    map[string][]*sweep.Owner
	// ingressGroups holds the groups that have a member.
	ingressGroups map[string]bool
	// joining is an Ingress that may be joining any group, which its class can decide.
	joining *sweep.Owner
	// published holds the addresses in every owner's status, in lower case.
	published map[string]bool
	bound     map[string]bool
	// byHost holds the fingerprint of each load balancer in the VPC.
	byHost map[string]fingerprint
	// existing holds the type and name of each.
	existing map[[2]string]bool
	// working holds the IDs of the load balancers that are no orphans, and of their groups.
	working map[string]bool
}

type ownerKey struct {
	kind sweep.OwnerKind
	path string
}

func newOrphanage(j *judge, live sweep.Workloads) *orphanage {
	o := &orphanage{
		live: live, minAge: j.req.MinAge,
		byPath: map[ownerKey]*sweep.Owner{}, byUIDName: map[string]*sweep.Owner{}, byStem: map[string][]*sweep.Owner{},
		ingressGroups: map[string]bool{}, published: map[string]bool{}, bound: map[string]bool{},
		byHost: map[string]fingerprint{}, existing: map[[2]string]bool{}, working: map[string]bool{},
	}
	for i := range live.Owners {
		owner := &live.Owners[i]
		o.byPath[ownerKey{owner.Kind, owner.Path()}] = owner
		for _, address := range owner.Addresses {
			o.published[strings.ToLower(address)] = true
		}
		switch owner.Kind {
		case sweep.Service:
			o.byUIDName[owner.UIDName()] = owner
			o.byStem[stem(owner.Path())] = append(o.byStem[stem(owner.Path())], owner)
		case sweep.Ingress:
			o.noteIngress(owner)
		case sweep.Gateway:
		}
	}
	for _, name := range live.TargetGroups {
		o.bound[name] = true
	}
	for _, b := range j.balancers {
		o.byHost[strings.ToLower(b.host)] = j.claims[b.key()].fingerprint
		o.existing[[2]string{b.typ, b.name}] = true
	}
	for _, b := range j.balancers {
		if o.balancer(b, j.claims[b.key()]).because == "" {
			for _, id := range append([]string{b.ID}, b.groups...) {
				o.working[id] = true
			}
		}
	}
	return o
}

// noteIngress reads membership from the annotation and from the controller's finalizer,
// group.ingress.k8s.aws/<group>, which also covers groups that an Ingress's class assigns.
// Any domain counts, because EKS Auto Mode does not document its own.
func (o *orphanage) noteIngress(ingress *sweep.Owner) {
	o.ingressGroups[ingress.Annotations["alb.ingress.kubernetes.io/group.name"]] = true
	for _, finalizer := range ingress.Finalizers {
		_, name, _ := strings.Cut(finalizer, "/")
		o.ingressGroups[name] = true
	}
	if ingress.InFlux() {
		o.joining = ingress
	}
}

// unsettled says why a controller may still be working for one of the owners, or returns "".
func (o *orphanage) unsettled(owners ...*sweep.Owner) string {
	for _, owner := range owners {
		switch {
		case owner == nil:
		case owner.InFlux():
			return fmt.Sprintf("%s %s is still being created or deleted", owner.Kind, owner.Path())
		case !o.live.OldEnough(owner.Changed, o.minAge):
			return fmt.Sprintf("%s %s changed less than %s ago", owner.Kind, owner.Path(), sweep.Brief(o.minAge))
		}
	}
	return ""
}

func (o *orphanage) balancer(b balancer, c claim) unwanted {
	var u unwanted
	switch {
	case o.published[strings.ToLower(b.host)]:
	case c.stack != "":
		u = o.byStack(c.fingerprint)
	case c.found():
		u = o.byUID(b.name, c.owner, b.typ)
	}
	if u.but == "" && !o.live.OldEnough(b.created, o.minAge) {
		u.but = "it is less than " + sweep.Brief(o.minAge) + " old"
	}
	return u
}

// Target groups and security groups have no creation time. Their owner's absence stands in for
// it: a controller's finalizer keeps the owner until it has finished, and the cluster was listed
// after the cloud. Those of a young load balancer stay because it holds them.

func (o *orphanage) targetGroup(t targetGroup, c claim) unwanted {
	switch {
	case o.bound[t.ID] || o.bound[t.name] || c.owner == "":
		return unwanted{}
	case slices.ContainsFunc(t.balancers, func(arn string) bool { return o.working[arn] }):
		return unwanted{}
	case c.stack != "":
		return o.byStack(c.fingerprint)
	}
	return o.byName(c.owner, o.byPath[ownerKey{sweep.Service, c.owner}])
}

func (o *orphanage) group(g group, c claim) unwanted {
	switch {
	case o.working[g.ID]:
		return unwanted{}
	case c.stack != "":
		return o.byStack(c.fingerprint)
	case c.controller != controllerCloud:
		return unwanted{}
	case c.owner != "":
		return o.byUID(strings.TrimPrefix(g.name, classicGroupPrefix), c.owner, typeClassic)
	}
	return o.byName(stemOf(g.name)+"*", o.byStem[stemOf(g.name)]...)
}

// byUID judges what the cloud controller named after a Service's UID, for one type of load balancer.
func (o *orphanage) byUID(name, path, typ string) unwanted {
	service, namesake := o.byUIDName[name], o.byPath[ownerKey{sweep.Service, path}]
	switch {
	case service == nil && namesake != nil:
		return unwanted{"Service " + path + " was recreated with a new UID", o.unsettled(namesake)}
	case service == nil:
		return unwanted{because: strings.Join(strings.Fields("its Service "+path+" is gone"), " ")}
	case !service.WantsBalancer:
		return unwanted{"Service " + service.Path() + " is no longer a LoadBalancer", o.unsettled(service)}
	case wantedType(service) != typ && (o.existing[[2]string{wantedType(service), name}] || o.movedTo(service, func(f fingerprint) bool { return f.stack != "" })):
		return unwanted{"Service " + service.Path() + " switched to another type of load balancer", o.unsettled(service)}
	}
	return unwanted{}
}

// wantedType mirrors isNLB and isLBExternal in cloud-provider-aws, aws_loadbalancer.go. It is
// empty when another controller serves the Service.
func wantedType(service *sweep.Owner) string {
	switch kind := service.Annotations["service.beta.kubernetes.io/aws-load-balancer-type"]; {
	case service.Class != "" || kind == "external" || kind == "nlb-ip":
		return ""
	case kind == "nlb":
		return typeNetwork
	}
	return typeClassic
}

// movedTo reports whether all of the Service's addresses are those of matching load balancers.
func (o *orphanage) movedTo(service *sweep.Owner, matches func(fingerprint) bool) bool {
	return len(service.Addresses) > 0 && !slices.ContainsFunc(service.Addresses, func(address string) bool {
		return !matches(o.byHost[strings.ToLower(address)])
	})
}

// byName judges what the cloud controller names after a Service without its UID. If the Service
// lives, the object is an orphan only when no load balancer that stays holds it.
func (o *orphanage) byName(path string, services ...*sweep.Owner) unwanted {
	if !slices.ContainsFunc(services, func(s *sweep.Owner) bool { return s != nil }) {
		return unwanted{because: "no Service matches " + path}
	}
	return unwanted{"no load balancer of Service " + path + " uses it", o.unsettled(services...)}
}

// byStack judges by name, because the load balancer controller adopts the stack of an owner
// that was recreated.
func (o *orphanage) byStack(mark fingerprint) unwanted {
	kind := sweep.Service
	switch prefix, _, _ := strings.Cut(mark.stack, "."); prefix {
	case "ingress":
		kind = sweep.Ingress
	case "gateway":
		kind = sweep.Gateway
	}
	if !strings.Contains(mark.owner, "/") {
		if kind != sweep.Ingress || o.ingressGroups[mark.owner] {
			return unwanted{}
		}
		return unwanted{"no Ingress is in group " + mark.owner, o.unsettled(o.joining)}
	}
	switch owner := o.byPath[ownerKey{kind, mark.owner}]; {
	case owner == nil:
		return unwanted{because: fmt.Sprintf("its %s %s is gone", kind, mark.owner)}
	case !owner.WantsBalancer:
		return unwanted{"Service " + mark.owner + " is no longer a LoadBalancer", o.unsettled(owner)}
	case kind == sweep.Service && o.movedTo(owner, func(f fingerprint) bool { return f.found() && f.stack != mark.stack }):
		return unwanted{"Service " + mark.owner + " moved to another controller's load balancer", o.unsettled(owner)}
	}
	return unwanted{}
}
