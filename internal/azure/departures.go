package azure

import (
	"context"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	// fewDeletions at once in a collection poll their own operations.
	fewDeletions = 8
	// A listing rests for each object that nobody waits for, since those make it dear.
	restPerBystander = 20 * time.Millisecond
	longestRest      = 10 * time.Second
)

// departures watches collections on behalf of all deletions in them. Polling each operation
// instead would spend the read limit long before the delete limit.
type departures struct {
	mu           sync.Mutex
	byCollection map[key]*departureWatch
}

type departureWatch struct {
	// deleting says of each listed object whether it is being deleted.
	deleting        *sweep.Watch[map[key]bool]
	waiters, listed atomic.Int64
}

// awaitDeletion waits while the object is listed as being deleted. If it has not gone by then,
// only its operation can say why.
func (c *client) awaitDeletion(ctx context.Context, accepted *http.Response, id string) error {
	watch := c.watchDepartures(path.Dir(id))
	defer watch.waiters.Add(-1)
	if watch.waiters.Add(1) > fewDeletions {
		began, listed := time.Now(), true
		err := watch.deleting.Until(ctx, func(deleting map[key]bool) (bool, error) {
			var leaving bool
			leaving, listed = deleting[keyOf(id)]
			return !leaving || c.clock.Since(began) > time.Minute, nil
		})
		if err == nil && !listed {
			return nil
		}
	}
	return c.await(ctx, accepted, id)
}

func (c *client) watchDepartures(collection string) *departureWatch {
	d := &c.departures
	d.mu.Lock()
	defer d.mu.Unlock()
	if watch := d.byCollection[keyOf(collection)]; watch != nil {
		return watch
	}
	watch := &departureWatch{}
	watch.deleting = sweep.NewWatch(c.clock, 0, func(ctx context.Context) (map[key]bool, error) {
		// The rest shortens as waiters join, since a burst of deletions arrives over some time.
		for rested, rest := time.Duration(0), firstPoll; rested < rest; rested += firstPoll {
			if err := c.clock.Sleep(ctx, firstPoll); err != nil {
				return nil, err
			}
			rest = min(restPerBystander*time.Duration(watch.listed.Load()-watch.waiters.Load()), longestRest)
		}
		objects, err := list[struct {
			ref

			Properties struct{ ProvisioningState string }
		}](ctx, c, collection)
		deleting := make(map[key]bool, len(objects))
		for _, object := range objects {
			deleting[object.key()] = strings.EqualFold(object.Properties.ProvisioningState, "Deleting")
		}
		watch.listed.Store(int64(len(objects)))
		return deleting, err
	})
	if d.byCollection == nil {
		d.byCollection = map[key]*departureWatch{}
	}
	d.byCollection[keyOf(collection)] = watch
	return watch
}
