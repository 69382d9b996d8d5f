package sweep

import (
	"context"
	"errors"
	"slices"
)

// Job is one cluster in one cloud, and how to treat it.
type Job struct {
	Session Session
	Request Request
	// Workloads lists the running cluster. Only Request.OrphansOnly needs it.
	Workloads func(context.Context) (Workloads, error)
	Options
}

// Scan takes an inventory and judges it. It only reads.
func (j Job) Scan(ctx context.Context) (Plan, error) {
	if err := CheckClusterName(j.Request.ClusterName); err != nil {
		return Plan{}, err
	}
	inventory, err := j.Session.Inventory(ctx, j.Request)
	if err != nil {
		return Plan{}, err
	}
	plan, err := j.judge(ctx, inventory)
	if err != nil {
		return Plan{}, err
	}
	plan.Kept = append([]Kept{}, plan.Kept...)
	slices.SortStableFunc(plan.Kept, func(a, b Kept) int { return compareObjects(a.Object, b.Object) })
	return plan, nil
}

func (j Job) judge(ctx context.Context, inventory Inventory) (Plan, error) {
	if !j.Request.OrphansOnly {
		return inventory.Judge(j.Request), nil
	}
	if j.Workloads == nil {
		return Plan{}, errors.New("finding orphans needs a connection to the cluster")
	}
	// The cloud was listed first: whatever it showed had an owner by then, so an owner that
	// is missing from this later listing is really gone.
	live, err := j.Workloads(ctx)
	if err != nil {
		return Plan{}, err
	}
	if len(live.Nodes) == 0 {
		return Plan{}, &WrongClusterError{Evidence: "it has no nodes to compare with the cloud's machines"}
	}
	plan, err := inventory.JudgeOrphans(j.Request, live)
	if err == nil && plan.State() == Gone {
		plan.Signs = []Sign{{Text: "its Kubernetes API answers"}}
	}
	return plan, err
}
