package aws

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	quickPoll = 250 * time.Millisecond
	slowPoll  = 5 * time.Second
	// maxFilterValues is the most that one EC2 request accepts.
	maxFilterValues = 200
)

// lookout polls, for all steps at once, just the objects that they are waiting for. Listing
// the whole VPC instead would make a sweep's cost grow with the square of its size.
type lookout[T identified] struct {
	clock sweep.Clock
	watch *sweep.Watch[map[string]T]

	mu     sync.Mutex
	wanted map[string]int
}

type identified interface{ id() string }

func newLookout[T identified](clock sweep.Clock, fetch func(context.Context, []string) ([]T, error)) *lookout[T] {
	l := &lookout[T]{clock: clock, wanted: map[string]int{}}
	l.watch = sweep.NewWatch(clock, quickPoll, func(ctx context.Context) (map[string]T, error) {
		l.mu.Lock()
		ids := slices.Sorted(maps.Keys(l.wanted))
		l.mu.Unlock()
		found := make(map[string]T, len(ids))
		for batch := range slices.Chunk(ids, maxFilterValues) {
			items, err := fetch(ctx, batch)
			if err != nil {
				return nil, err
			}
			for _, item := range items {
				found[item.id()] = item
			}
		}
		return found, nil
	})
	return l
}

// look returns those of the objects that exist, from a listing that began after the call.
func (l *lookout[T]) look(ctx context.Context, ids ...string) ([]T, error) {
	l.want(ids, 1)
	defer l.want(ids, -1)
	found, err := l.watch.Next(ctx)
	var standing []T
	for _, id := range ids {
		if item, ok := found[id]; ok {
			standing = append(standing, item)
		}
	}
	return standing, err
}

// untilGone waits for the objects to vanish, and returns those that outlast the limit.
func (l *lookout[T]) untilGone(ctx context.Context, limit time.Duration, ids ...string) ([]T, error) {
	for began := time.Now(); ; {
		standing, err := l.look(ctx, ids...)
		waited := l.clock.Since(began)
		if err != nil || len(standing) == 0 || waited > limit {
			return standing, err
		}
		// A long wait is polled less often, and so ends at most a twentieth late.
		if err := l.clock.Sleep(ctx, min(waited/20, slowPoll)); err != nil {
			return nil, err
		}
	}
}

func (l *lookout[T]) want(ids []string, change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		if l.wanted[id] += change; l.wanted[id] == 0 {
			delete(l.wanted, id)
		}
	}
}
