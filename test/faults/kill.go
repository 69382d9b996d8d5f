package faults

import (
	"context"
	"maps"
	"sync/atomic"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// killAt kills a sweep at the nth request that counts, before or after it takes effect.
// It returns false if the sweep ended first.
func (tr trial) killAt(n int64, after bool, counts func(Call) bool) bool {
	tr.t.Helper()
	ctx, kill := context.WithCancel(tr.t.Context())
	defer kill()
	var seen atomic.Int64
	report, err := tr.unchecked(ctx, func(e exchange) (Reply, error) {
		position := seen.Load()
		if counts(e.Call) {
			position = seen.Add(1)
		}
		if position < n {
			return e.forward()
		}
		if position == n && counts(e.Call) && after {
			_, _ = e.forward() // The reply is lost with the process.
		}
		kill()
		return Reply{}, context.Canceled
	})
	killed := seen.Load() >= n
	if err != nil && !killed {
		tr.t.Fatalf("a sweep that was not killed failed with %v: %#v", err, report.Failed)
	}
	tr.check(report, err)
	return killed
}

// killEverywhere kills a sweep of a fresh estate at each request in turn, and reruns it.
func (c Cloud) killEverywhere(t *testing.T) {
	tr, kills := c.trial(t), 0
	for n := int64(1); ; n++ {
		for _, after := range []bool{false, true} {
			if !tr.killAt(n, after, func(Call) bool { return true }) {
				t.Logf("killed %d times", kills)
				return
			}
			kills++
			if !tr.untouched() {
				tr.finish()
				tr = c.trial(t)
			}
		}
	}
}

// killInRelay visits the same states with one estate: each rerun is killed before its first
// write, and the next just after it, until a rerun finds nothing left to write.
func (c Cloud) killInRelay(t *testing.T) {
	tr, kills := c.trial(t), 0
	writes := func(call Call) bool { return call.Write }
	for n := int64(1); ; kills += 2 {
		before := tr.State()
		if !tr.killAt(n, false, writes) || !tr.killAt(n, true, writes) {
			break
		}
		// A write that is safe to repeat, such as a tag, must not hold the relay up.
		if n++; !maps.Equal(tr.State(), before) {
			n = 1
		}
	}
	if kills == 0 {
		t.Fatal("the sweep never wrote")
	}
	t.Logf("killed %d times", kills)
}

func (c Cloud) exhaustive() bool { return c.Cheap || *harness.Long }
