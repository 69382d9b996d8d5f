package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ClusterState says whether the cluster lives.
type ClusterState string

// The states of a cluster. Stopped machines count as running: they can start again.
const (
	Running  ClusterState = "running"
	Stopping ClusterState = "stopping"
	Gone     ClusterState = "gone"
)

// Sign is one piece of evidence that the cluster lives.
type Sign struct {
	// Text is a clause such as "instance i-1 is running".
	Text string
	// Stopping says that this sign is on its way out.
	Stopping bool
	// OptIn is the opt-in that would make it a leftover instead, if any.
	OptIn string
}

// Object is something in the cloud.
type Object struct {
	// Kind is a snake_case noun, such as "security_group".
	Kind       string `json:"kind"`
	ID         string `json:"id"`
	Name       string `json:"name"`
	Controller string `json:"controller"`
	// Owner is the namespace/name of the Service, Ingress or claim it was made for.
	Owner string `json:"owner"`
	// Reason is the evidence, as a lower-case clause with no full stop.
	Reason string `json:"reason"`
}

// String names the object for a person.
func (o Object) String() string {
	text := Noun(o.Kind) + " " + o.ID
	if o.Name != "" && o.Name != o.ID && !strings.HasSuffix(o.ID, "/"+o.Name) && !strings.Contains(o.ID, "/"+o.Name+"/") {
		text += " (" + o.Name + ")"
	}
	return text
}

// Reference is an entry to be removed from an object that stays.
type Reference struct {
	Kind     string `json:"kind"`
	ID       string `json:"id"`
	HolderID string `json:"holder_id"`
	TargetID string `json:"target_id"`
	Reason   string `json:"reason"`
}

// String names the reference for a person.
func (r Reference) String() string {
	return fmt.Sprintf("%s %s of %s", Noun(r.Kind), r.ID, r.HolderID)
}

// Kept is an object that looks related or may block the network, and stays.
type Kept struct {
	Object

	// OptIn is the opt-in that would delete it, if any.
	OptIn string `json:"opt_in"`
	// Blocking says that the network cannot be deleted while it stands.
	Blocking bool `json:"blocking"`
	// Needs is the argument, such as "pod_cidrs", whose absence keeps it.
	Needs string `json:"-"`
	// Proven says that it is known to be this cluster's.
	Proven bool `json:"-"`
	// Pinned says that it stays because it, or what holds it, is on the keep list.
	Pinned bool `json:"-"`
}

// Unresolved reports whether a sweep must fail while the object stands.
func (k Kept) Unresolved() bool {
	return k.Blocking && k.Proven && !k.Pinned
}

// Op is a cloud's own description of a step, as plain data. String reads like
// "delete security group sg-1".
type Op interface {
	fmt.Stringer
}

// Step is one unit of work. One with only Awaits writes nothing. One with none of the three
// lists is a preparation, such as saving evidence in a tag, and runs only for the sake of a
// step that names it in After.
type Step struct {
	// Key is unique in the plan, and the same in every plan that holds this work.
	Key string
	// After lists the keys of steps that must succeed first. Keys not in the plan are ignored.
	After   []string
	Op      Op
	Deletes []Object
	Removes []Reference
	// Awaits lists what the cloud removes by itself, such as a load balancer's interfaces.
	Awaits []Object
}

func (s Step) changes() bool { return len(s.Deletes)+len(s.Removes) > 0 }

func (s Step) prepares() bool { return !s.changes() && len(s.Awaits) == 0 }

// Plan is a judge's verdict. On a running cluster it is what a sweep would do once the
// cluster is gone.
type Plan struct {
	// Signs is empty when the cluster is gone.
	Signs []Sign
	Steps []Step
	Kept  []Kept
	// Halt, if set, says why nothing may be written, such as a lock, and what to do about it.
	Halt string
	// Warnings are whole sentences, such as that a scope does not exist.
	Warnings []string
	// UnmatchedKeep is [KeepList.Unmatched].
	UnmatchedKeep []string
	// OtherClusters names the other clusters whose objects are in scope. Repeats are fine.
	OtherClusters []string
}

// State derives the cluster's state from its signs of life.
func (p Plan) State() ClusterState {
	switch {
	case len(p.Signs) == 0:
		return Gone
	case slices.ContainsFunc(p.Signs, func(sign Sign) bool { return !sign.Stopping }):
		return Running
	}
	return Stopping
}

// Writes reports whether the plan changes anything.
func (p Plan) Writes() bool {
	return slices.ContainsFunc(p.Steps, Step.changes)
}

// Leftovers returns what the steps delete, sorted and never nil.
func (p Plan) Leftovers() []Object {
	objects := []Object{}
	for _, step := range p.Steps {
		objects = append(objects, step.Deletes...)
	}
	return sortedObjects(objects)
}

// References returns what the steps remove from objects that stay, sorted and never nil.
func (p Plan) References() []Reference {
	refs := []Reference{}
	for _, step := range p.Steps {
		refs = append(refs, step.Removes...)
	}
	return sortedReferences(refs)
}

// Unresolved returns the kept objects that make a sweep fail.
func (p Plan) Unresolved() []Kept {
	return slices.DeleteFunc(slices.Clone(p.Kept), func(k Kept) bool { return !k.Unresolved() })
}

// Noun turns a kind into words.
func Noun(kind string) string {
	return strings.ReplaceAll(strings.Replace(kind, "_ip", "_IP", 1), "_", " ")
}

func compareObjects(a, b Object) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID))
}

func compareReferences(a, b Reference) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.HolderID, b.HolderID),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.TargetID, b.TargetID))
}

func sortedObjects(objects []Object) []Object {
	slices.SortStableFunc(objects, compareObjects)
	return slices.CompactFunc(objects, func(a, b Object) bool { return compareObjects(a, b) == 0 })
}

func sortedReferences(refs []Reference) []Reference {
	slices.SortStableFunc(refs, compareReferences)
	return slices.CompactFunc(refs, func(a, b Reference) bool { return compareReferences(a, b) == 0 })
}
