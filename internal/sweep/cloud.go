package sweep

import (
	"context"
	"slices"
)

// Cloud describes one cloud to the provider and the command line, which build their schemas
// and flags from it.
type Cloud struct {
	// Name is the word in type names and commands, such as "aws".
	Name string
	// Title is the name in prose, such as "AWS".
	Title string
	// Account names the attribute that records whose objects are swept, such as "account_id".
	Account string
	// Regional says that sessions have a region, and that the types take a region argument.
	Regional bool
	// Scope lists the arguments that bound the search, apart from the region.
	Scope []Argument
	// OptIns lists the values that this cloud accepts in include.
	OptIns []OptIn
	// Login lists the sign-in settings that the command line offers as flags.
	Login []Argument
	// ShortID, if set, shortens an ID for a person to read. The result is still unambiguous
	// within the session's reach.
	ShortID func(id string) string
	// Connect opens a session from the environment and the given Login settings.
	// It sends no request.
	Connect func(ctx context.Context, login Values, link Link) (Session, error)
}

// OptInNames returns the values that any of the clouds accepts in include, sorted.
func OptInNames(clouds ...Cloud) []string {
	var names []string
	for _, cloud := range clouds {
		for _, optIn := range cloud.OptIns {
			names = append(names, optIn.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Argument is a cloud's own input: a string, or a set of strings.
type Argument struct {
	// Name is in snake_case. The flag is the same with hyphens.
	Name string
	// Description is one or more plain sentences that suit both Terraform and a flag's help.
	Description string
	// Example is a valid value, shown in help.
	Example string
	// Required arguments identify the cluster, so changing one replaces the resource.
	Required bool
	Set      bool
	// Validate checks one value. Nil accepts anything.
	Validate func(value string) error
}

// OptIn widens what a sweep may delete.
type OptIn struct {
	Name        string
	Description string
}

// Opt-ins that mean the same in every cloud that offers them.
const (
	Volumes      = "volumes"
	Snapshots    = "snapshots"
	Unattributed = "unattributed"
	Unscoped     = "unscoped"
)

// Values holds arguments by name. A string argument has one element.
type Values map[string][]string

// One returns a string argument, or "" if it is not set.
func (v Values) One(name string) string {
	if len(v[name]) == 0 {
		return ""
	}
	return v[name][0]
}

// Session reaches one account in one region. It is safe for concurrent use, and only Apply
// writes. It remembers no evidence between calls, so a rerun in a new process sees what a
// later round in this one would.
type Session interface {
	// Region is the effective region, or "" where there is none.
	Region() string
	// Account returns the ID of the account, subscription or project.
	Account(ctx context.Context) (string, error)
	// CheckScope fails if a scope that must exist when the resource is created does not.
	CheckScope(ctx context.Context, req Request) error
	// Inventory lists everything that judging needs. A denied or partial listing is an
	// error; a scope that does not exist is empty.
	Inventory(ctx context.Context, req Request) (Inventory, error)
	// Apply performs an operation from one of this cloud's plans and returns when it has
	// taken effect. Not-found is success. An error's [Class] decides what follows.
	Apply(ctx context.Context, op Op) error
	// Survey finds every cluster that has leftovers within the session's reach.
	Survey(ctx context.Context) ([]Sighting, error)
}

// Inventory is what a cloud held at one moment, as plain data.
type Inventory interface {
	// Judge decides what goes and what stays. It is pure.
	Judge(req Request) Plan
	// JudgeOrphans selects only what the running cluster no longer wants. It is pure, and
	// returns a [WrongClusterError] unless the nodes prove that live is this cluster.
	JudgeOrphans(req Request, live Workloads) (Plan, error)
}

// Sighting is one cluster that a survey found.
type Sighting struct {
	Name string `json:"name"`
	// Scope holds the values of the required scope arguments, and the region if there is one.
	Scope map[string]string `json:"scope"`
	State ClusterState      `json:"state"`
	// Counts holds the number of leftovers of each kind, including those behind an opt-in.
	Counts map[string]int `json:"counts"`
}

// Sight summarises the plan for one cluster. It returns false if the cluster left nothing.
func Sight(name string, scope map[string]string, plan Plan) (Sighting, bool) {
	counts := map[string]int{}
	for _, leftover := range plan.Leftovers() {
		counts[leftover.Kind]++
	}
	for _, ref := range plan.References() {
		counts[ref.Kind]++
	}
	for _, kept := range plan.Kept {
		if kept.Proven {
			counts[kept.Kind]++
		}
	}
	return Sighting{Name: name, Scope: scope, State: plan.State(), Counts: counts}, len(counts) > 0
}
