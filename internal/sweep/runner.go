package sweep

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// patience is how long an in-use error, a conflict or a stale listing may last while
	// nothing else makes progress.
	patience = time.Minute
	// outage is the same for transient errors.
	outage = 5 * time.Minute
)

// skippedError is the outcome of a step that never started because one before it failed.
type skippedError struct {
	op    Op
	cause error
}

func (e *skippedError) Error() string {
	return fmt.Sprintf("not attempted, because an earlier step failed (%s)", e.op)
}

func skipped(failed Op, cause error) error {
	if earlier, ok := errors.AsType[*skippedError](cause); ok {
		return earlier
	}
	return &skippedError{op: failed, cause: cause}
}

// runner executes the steps of one round.
type runner struct {
	job   Job
	total int
	// stop ends the round early, for a Fatal error.
	stop context.CancelCauseFunc

	mu       sync.Mutex
	done     int
	progress time.Time
}

type outcome struct {
	index int
	err   error
}

// runSteps starts each step once those it waits for have succeeded. It returns the outcome of
// every step that ended or was skipped, and what stopped the round early, if anything did.
func runSteps(ctx context.Context, job Job, steps []Step) (map[string]error, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &runner{job: job, total: len(steps), stop: stop}
	graph := newGraph(steps)
	results := make(map[string]error, len(steps))
	ended := make(chan outcome)
	running := 0
	start := func(ready []int) {
		for _, i := range ready {
			running++
			go func() { ended <- outcome{i, r.attempt(ctx, steps[i])} }()
		}
	}

	for start(graph.roots()); running > 0; running-- {
		o := <-ended
		step := steps[o.index]
		switch {
		case o.err == nil:
			results[step.Key] = nil
			if ctx.Err() == nil {
				start(graph.finish(o.index))
			}
		case ctx.Err() != nil && errors.Is(o.err, ctx.Err()):
			// Interrupted, so it has no outcome of its own.
		default:
			results[step.Key] = o.err
			graph.eachAfter(o.index, func(i int) { results[steps[i].Key] = skipped(step.Op, o.err) })
		}
	}
	if ctx.Err() != nil {
		return results, context.Cause(ctx)
	}
	for _, step := range steps {
		if _, ok := results[step.Key]; !ok {
			results[step.Key] = errors.New("its steps wait for each other in a cycle, which is a bug in kubesweep")
		}
	}
	return results, nil
}

// attempt applies one step, retrying as its errors' class allows.
func (r *runner) attempt(ctx context.Context, step Step) error {
	r.emit(Started, step, nil)
	var firstFailure time.Time
	for try := 0; ctx.Err() == nil; try++ {
		err := r.job.Session.Apply(ctx, step.Op)
		if err == nil {
			r.emit(Finished, step, nil)
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		if try == 0 {
			firstFailure = time.Now()
		}
		class := ClassOf(err)
		if class == Fatal {
			r.stop(err)
		}
		if class == Conflict {
			r.emit(Retrying, step, err)
			return err
		}
		if !r.worthRetrying(class, firstFailure) {
			r.emit(Failed, step, err)
			return err
		}
		r.emit(Retrying, step, err)
		if r.job.Clock.Sleep(ctx, Backoff(try)) != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *runner) worthRetrying(class Class, firstFailure time.Time) bool {
	r.mu.Lock()
	stalled := r.job.Clock.Since(firstFailure)
	if r.progress.After(firstFailure) {
		stalled = r.job.Clock.Since(r.progress)
	}
	r.mu.Unlock()
	return class == InUse && stalled < patience || class == Transient && stalled < outage
}

// emit holds the lock, so that the callback need not be safe for concurrent use.
func (r *runner) emit(kind EventKind, step Step, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kind == Finished {
		r.progress = time.Now()
	}
	if kind == Finished || kind == Failed {
		r.done++
	}
	if r.job.Progress != nil {
		r.job.Progress(Event{Kind: kind, Text: step.Op.String(), Err: err, Done: r.done, Total: r.total})
	}
}
