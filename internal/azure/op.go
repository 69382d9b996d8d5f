package azure

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

type action int

const (
	// trim removes entries from an object that stays.
	trim action = iota
	destroy
	mark
	await
)

// op is one write. An etag cannot say whether it is still right, because the sweep's own earlier
// steps move etags. So it carries a digest of the facts that it was judged by.
type op struct {
	action   action
	kind, id string
	judged   digest
	// members holds a load balancer's pool members. They may leave, but a new one is a sign of life.
	members map[string]bool
	// guards holds the load balancers for whose sake a pool is removed, which must be unchanged too.
	guards []op

	// child, if set, is deleted instead of the object.
	child string
	// drop holds the entries that go, and destinations what goes from each security rule.
	drop         []key
	destinations map[key][]string
	mark         string
}

func (o op) String() string {
	subject := sweep.Noun(o.kind) + " " + shortID(o.id)
	switch {
	case o.child != "":
		return "delete connection " + lastSegment(o.child) + " of " + subject
	case o.action == destroy:
		return "delete " + subject
	case o.action == mark:
		return "tag " + subject + " as the cluster's"
	case o.action == await:
		return "wait for " + subject + " to go"
	}
	return "remove the cluster's entries from " + subject
}

type digest [sha256.Size]byte

// judgeable is a model that can sum up what a verdict on it rests on.
type judgeable interface{ facts() digest }

func opOn(kind, id string, model judgeable) op { return op{kind: kind, id: id, judged: model.facts()} }

func balancerOp(lb balancer) op {
	o := opOn(kindBalancer, lb.ID, lb)
	o.members = lb.members()
	return o
}

// digestOf ignores case, which differs between a listing and a read of the same object.
func digestOf(facts ...any) digest {
	text, _ := json.Marshal(facts) //nolint:errchkjson // The models hold only strings, numbers and lists.
	// A listing may also omit a list that a read shows as empty.
	return sha256.Sum256(bytes.ReplaceAll(bytes.ToLower(text), []byte("[]"), []byte("null")))
}

func (lb balancer) facts() digest {
	p := lb.Properties
	p.Pools = slices.Clone(p.Pools)
	for i := range p.Pools {
		p.Pools[i] = pool{part: p.Pools[i].part}
	}
	return digestOf(p)
}

func (lb balancer) members() map[string]bool {
	members := map[string]bool{}
	for _, p := range lb.Properties.Pools {
		for _, config := range p.Properties.Members {
			members[string(p.key()+" "+config.key())] = true
		}
		for _, at := range p.places() {
			members[string(p.key())+" "+at.address.String()] = true
		}
	}
	return members
}

func (p publicIP) facts() digest {
	return digestOf(p.Properties.ResourceGUID, p.cluster(), p.services())
}

func (s linkService) facts() digest   { return digestOf(s.Tags, s.Properties.Frontends) }
func (g securityGroup) facts() digest { return digestOf(g.Properties.SecurityRules) }
func (t routeTable) facts() digest    { return digestOf(t.Properties.Routes) }
func (n nic) facts() digest           { return digestOf(n.Properties.VirtualMachine, poolsOf(n)) }
func (s scaleSet) facts() digest      { return digestOf(poolsOf(s.network().Interfaces...)) }
func (i instance) facts() digest      { return digestOf(poolsOf(i.Properties.Network.Interfaces...)) }
func (d disk) facts() digest          { return digestOf(d.Tags, d.holders(), d.Properties) }
