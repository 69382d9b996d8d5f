// Package sweeptest supports tests of the engine, the judges and the front ends.
package sweeptest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// Thing is an object in a [Memory] cloud.
type Thing struct {
	ID, Name, Cluster, Owner string
	// Uses lists the things that cannot be deleted while this one stands.
	Uses []string
	// OptIn, if set, must be given before it goes. Until then it blocks the network.
	OptIn string
	// Doubtful says that nothing proves it the cluster's.
	Doubtful bool
}

// World is what a [Memory] cloud holds.
type World struct {
	Account string
	Things  []Thing
	Signs   []sweep.Sign
	Halt    string
	// ListError fails every listing.
	ListError error
	// Refuse, if set, may fail or delay a deletion. It is called without the lock.
	Refuse func(ctx context.Context, id string) error
	// Stale keeps deleted things listed.
	Stale bool
	// Deletions lists the IDs that were deleted, in order.
	Deletions []string
}

// Network is the only network of a [Memory] cloud.
const Network = "net-1"

// Memory is the smallest cloud that the engine can sweep.
type Memory struct {
	mu    sync.Mutex
	world World
}

// NewMemory returns a cloud that holds the things.
func NewMemory(things ...Thing) *Memory {
	return &Memory{world: World{Account: "account-1", Things: things}}
}

// Edit changes the cloud, which a sweep may be using.
func (m *Memory) Edit(change func(*World)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.world)
}

// World returns a copy of what the cloud holds.
func (m *Memory) World() World {
	m.mu.Lock()
	defer m.mu.Unlock()
	world := m.world
	world.Things = slices.Clone(world.Things)
	return world
}

// IDs returns the IDs of the things that stand, separated by spaces.
func (m *Memory) IDs() string {
	var ids []string
	for _, thing := range m.World().Things {
		ids = append(ids, thing.ID)
	}
	return strings.Join(ids, " ")
}

// Cloud describes the cloud to a front end. Its default region is "north".
func (m *Memory) Cloud() sweep.Cloud {
	return sweep.Cloud{
		Name: "memory", Title: "Memory", Account: "account_id", Regional: true,
		Scope: []sweep.Argument{
			{Name: "network_id", Description: "The network.", Example: Network, Required: true, Validate: checkNetwork},
			{Name: "peer_ids", Description: "Other networks.", Example: "net-2", Set: true, Validate: checkNetwork},
		},
		OptIns: []sweep.OptIn{{Name: sweep.Volumes, Description: "Detached volumes."}},
		Login:  []sweep.Argument{{Name: "profile", Description: "The profile.", Example: "dev"}},
		Connect: func(_ context.Context, login sweep.Values, link sweep.Link) (sweep.Session, error) {
			if login.One("profile") == "missing" {
				return nil, &sweep.SettingError{Err: errors.New("no such profile"), Setting: "profile", Env: "MEMORY_PROFILE"}
			}
			if link.Region == "" {
				link.Region = "north"
			}
			return m.Session(link.Region), nil
		},
	}
}

func checkNetwork(id string) error {
	if !strings.HasPrefix(id, "net-") {
		return fmt.Errorf("%q is not a network ID", id)
	}
	return nil
}

// Session opens the cloud. Only the region "north" holds anything.
func (m *Memory) Session(region string) sweep.Session { return session{m, region} }

type session struct {
	memory *Memory
	region string
}

func (s session) Region() string { return s.region }

func (s session) Account(context.Context) (string, error) { return s.memory.World().Account, nil }

func (s session) CheckScope(_ context.Context, req sweep.Request) error {
	if id := req.Scope.One("network_id"); id != Network {
		return fmt.Errorf("network %s does not exist", id)
	}
	return nil
}

func (s session) Inventory(ctx context.Context, req sweep.Request) (sweep.Inventory, error) {
	world := s.memory.World()
	if err := s.CheckScope(ctx, req); err != nil || s.region != "north" {
		return inventory{missing: true}, ctx.Err()
	}
	return inventory{World: world}, errors.Join(world.ListError, ctx.Err())
}

type deletion string

func (d deletion) String() string { return "delete thing " + string(d) }

func (s session) Apply(ctx context.Context, op sweep.Op) error {
	id, ok := op.(deletion)
	if !ok {
		return fmt.Errorf("unknown operation %s", op)
	}
	if refuse := s.memory.World().Refuse; refuse != nil {
		if err := refuse(ctx, string(id)); err != nil {
			return err
		}
	}
	var err error
	s.memory.Edit(func(world *World) {
		for _, holder := range world.Things {
			if slices.Contains(holder.Uses, string(id)) {
				err = sweep.InUse.Mark(fmt.Errorf("%s is in use by %s", string(id), holder.ID))
				return
			}
		}
		world.Deletions = append(world.Deletions, string(id))
		world.Things = slices.DeleteFunc(world.Things, func(t Thing) bool { return t.ID == string(id) && !world.Stale })
	})
	return err
}

func (s session) Survey(context.Context) ([]sweep.Sighting, error) {
	world := s.memory.World()
	names := map[string]bool{}
	for _, thing := range world.Things {
		names[thing.Cluster] = true
	}
	var sightings []sweep.Sighting
	for name := range maps.Keys(names) {
		plan := inventory{World: world}.Judge(sweep.Request{ClusterName: name})
		if sighting, ok := sweep.Sight(name, map[string]string{"network_id": Network, "region": s.region}, plan); ok {
			sightings = append(sightings, sighting)
		}
	}
	return sightings, world.ListError
}

type inventory struct {
	World

	missing bool
}

func (inv inventory) Judge(req sweep.Request) sweep.Plan {
	plan := sweep.Plan{Signs: inv.Signs, Halt: inv.Halt}
	if inv.missing {
		plan.Warnings = []string{"The network does not exist."}
	}
	keep := sweep.NewKeepList(req.Keep)
	for _, thing := range inv.Things {
		object := sweep.Object{Kind: "thing", ID: thing.ID, Name: thing.Name, Owner: thing.Owner, Controller: "test"}
		pinned := keep.Has(thing.ID, thing.Name)
		switch {
		case thing.Cluster != req.ClusterName:
			plan.OtherClusters = append(plan.OtherClusters, thing.Cluster)
		case pinned:
			object.Reason = "it is on the keep list"
			plan.Kept = append(plan.Kept, sweep.Kept{Object: object, Blocking: true, Proven: true, Pinned: true})
		case thing.Doubtful:
			object.Reason = "nothing proves whose it is"
			plan.Kept = append(plan.Kept, sweep.Kept{Object: object, Blocking: true})
		case thing.OptIn != "" && !req.Includes(thing.OptIn):
			object.Reason = "it holds data"
			plan.Kept = append(plan.Kept, sweep.Kept{Object: object, Blocking: true, Proven: true, OptIn: thing.OptIn})
		default:
			object.Reason = "it names the cluster"
			plan.Steps = append(plan.Steps, inv.step(object))
		}
	}
	plan.UnmatchedKeep = keep.Unmatched()
	return plan
}

func (inv inventory) step(object sweep.Object) sweep.Step {
	step := sweep.Step{Key: object.ID, Op: deletion(object.ID), Deletes: []sweep.Object{object}}
	for _, holder := range inv.Things {
		if slices.Contains(holder.Uses, object.ID) {
			step.After = append(step.After, holder.ID)
		}
	}
	return step
}

func (inv inventory) JudgeOrphans(req sweep.Request, live sweep.Workloads) (sweep.Plan, error) {
	if live.Nodes[0].ProviderID != "memory://"+Network {
		return sweep.Plan{}, &sweep.WrongClusterError{Evidence: "node " + live.Nodes[0].Name + " is in another network"}
	}
	inv.Things = slices.DeleteFunc(inv.Things, func(thing Thing) bool {
		return slices.ContainsFunc(live.Owners, func(owner sweep.Owner) bool { return owner.Path() == thing.Owner })
	})
	return inv.Judge(req), nil
}
