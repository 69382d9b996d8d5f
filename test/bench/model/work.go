// Package model describes a benchmark's test cloud in terms that hold for every cloud, and
// derives from them the floor and the baselines that kubesweep is compared with.
package model

import (
	"slices"
	"time"
)

const (
	// Latency is how long every request takes. It takes effect on arrival.
	Latency = 50 * time.Millisecond
	// Linger is how long a deleted load balancer holds on to what it used.
	Linger = 3 * time.Second
)

// Limit is one of an API's token buckets.
type Limit struct {
	Name  string
	Burst int
	// Refill is in tokens per second.
	Refill float64
}

// Task is one request that any tool has to make.
type Task struct {
	// Request names it in the test cloud's own terms.
	Request string
	Limits  []Limit
	// After lists the tasks that must be over first, or else the cloud refuses this one.
	After []*Task
	// Behind lists the tasks that need only have been answered.
	Behind []*Task
	// Lasts is the time from sending it until it is over, if that is more than [Latency].
	Lasts time.Duration
}

// Duration is the time from sending the task until it is over.
func (t *Task) Duration() time.Duration { return max(t.Lasts, Latency) }

// Waits yields each task that this one waits for, and the least time between their starts.
func (t *Task) Waits(yield func(*Task, time.Duration) bool) {
	for _, before := range t.After {
		if !yield(before, before.Duration()) {
			return
		}
	}
	for _, before := range t.Behind {
		if !yield(before, Latency) {
			return
		}
	}
}

// Work is the least that a verified sweep of an estate takes. Within each of its three phases,
// a task comes after those it waits for.
type Work struct {
	Scan []*Task
	// Services holds the writes for each Service, and last those for what they share.
	Services [][]*Task
	// Rescan lists the emptied cloud.
	Rescan []*Task
}

// Writes returns the writes of all Services.
func (w Work) Writes() []*Task { return slices.Concat(w.Services...) }

// Requests counts the tasks.
func (w Work) Requests() int { return len(w.Scan) + len(w.Writes()) + len(w.Rescan) }

// Pages returns how many calls list count objects. An empty listing still takes one.
func Pages(count, size int) int { return max(1, (count+size-1)/size) }

// Listing returns the tasks that page through count objects.
func Listing(count, size int, limits ...Limit) []*Task {
	pages := make([]*Task, Pages(count, size))
	for i := range pages {
		pages[i] = &Task{Limits: limits}
		if i > 0 {
			pages[i].After = []*Task{pages[i-1]}
		}
	}
	return pages
}
