package sweep

import (
	"context"
	"fmt"
	"time"
)

// Options are a job's settings for writing.
type Options struct {
	// ClusterWait is how long a running cluster may take to start shutting down.
	ClusterWait time.Duration
	// AllowLive skips the live-cluster check.
	AllowLive bool
	// Confirmed, if set, is the plan that the user agreed to. Nothing outside it is changed.
	Confirmed *Plan
	// Progress, if set, receives events one at a time.
	Progress func(Event)
	Clock    Clock
}

// lifePoll is the longest pause between two looks at a cluster that has not gone yet.
const lifePoll = 5 * time.Second

// Sweep deletes the cluster's leftovers. It succeeds only after a fresh scan finds none.
// When ctx ends, it returns the context's cause.
func (j Job) Sweep(ctx context.Context) (Report, error) {
	book := newLedger(j.Confirmed)
	err := j.converge(ctx, book)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	report := book.report(err)
	if err == nil && len(report.Failed) > 0 {
		err = &IncompleteError{Survivors: len(report.Failed)}
	}
	return report, err
}

// Declined returns the report of a sweep that never began, for the given reason.
func Declined(plan Plan, reason error) Report {
	book := newLedger(nil)
	book.saw(plan)
	return book.report(reason)
}

// converge repeats scan and run until nothing is left that is worth trying.
func (j Job) converge(ctx context.Context, book *ledger) error {
	var stalledSince time.Time
	for stalls := 0; ; {
		plan, err := j.scanWhenSafe(ctx, book)
		if err != nil {
			return err
		}
		steps := book.runnable(plan)
		if len(steps) == 0 || stalls > 0 && j.Clock.Since(stalledSince) > patience {
			return nil
		}
		results, err := runSteps(ctx, j, steps)
		advanced := book.record(steps, results)
		if err != nil {
			return err
		}
		if advanced {
			stalls = 0
			continue
		}
		// Only conflicts, or deletions that the listing does not show yet.
		if stalls == 0 {
			stalledSince = time.Now()
		}
		if err := j.Clock.Sleep(ctx, Backoff(stalls)); err != nil {
			return err
		}
		stalls++
	}
}

// scanWhenSafe returns a fresh plan that may be carried out, waiting for the cluster to go.
func (j Job) scanWhenSafe(ctx context.Context, book *ledger) (Plan, error) {
	runningSince := time.Now()
	for try := 0; ; try++ {
		plan, err := j.Scan(ctx)
		if err != nil {
			return plan, err
		}
		book.saw(plan)
		state := plan.State()
		switch {
		case plan.Halt != "" && plan.Writes():
			return plan, &HaltError{Reason: plan.Halt}
		case state == Gone || j.AllowLive || j.Request.OrphansOnly:
			return plan, nil
		case !plan.Writes() && len(plan.Unresolved()) == 0:
			// Under a live cluster, a blocker is no reason yet to suggest deleting it.
			return plan, nil
		}

		pause := min(Backoff(try), lifePoll)
		if state == Running {
			left := j.ClusterWait - j.Clock.Since(runningSince)
			if left <= 0 {
				return plan, &LiveClusterError{Cluster: j.Request.ClusterName, Signs: plan.Signs, Waited: j.ClusterWait}
			}
			pause = min(pause, left)
		}
		if j.Progress != nil {
			j.Progress(Event{Kind: Waiting, Text: fmt.Sprintf("the cluster is %s: %s", state, plan.Signs[0].Text)})
		}
		if err := j.Clock.Sleep(ctx, pause); err != nil {
			return plan, err
		}
	}
}
