package model

import (
	"maps"
	"sync"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// shareWindow is the shortest time over which the use of a refill rate is averaged. Requests
// that leave evenly spaced do not arrive so.
const shareWindow = time.Minute

// Meter is a test cloud's clock and rate limiter, and counts what it is asked.
type Meter struct {
	Clock sweep.Clock
	start time.Time

	mu       sync.Mutex
	buckets  Buckets
	arrivals map[Limit][]time.Duration
	usage    Usage
}

// Usage is what a client asked of a test cloud. Refused and throttled requests count.
type Usage struct {
	// Calls counts the requests by API action.
	Calls                       map[string]int
	Requests, Writes, Throttled int
	// Share is the largest part of any bucket's refill rate that was asked for beyond its burst,
	// over any minute or longer. Busiest names that bucket.
	Share   float64
	Busiest string
}

// NewMeter starts a clock with full buckets.
func NewMeter(clock sweep.Clock) *Meter {
	return &Meter{
		Clock: clock, start: time.Now(), buckets: Buckets{},
		arrivals: map[Limit][]time.Duration{}, usage: Usage{Calls: map[string]int{}},
	}
}

// Now returns the time on the cloud's clock.
func (m *Meter) Now() time.Duration { return m.Clock.Since(m.start) }

// Hold returns when the answer to a request that arrived at the given time is due. The cloud's
// own work thus hides inside the latency.
func (m *Meter) Hold(arrived time.Duration) {
	time.Sleep(m.Clock.Real(arrived + Latency - m.Now()))
}

// Admit counts a request, and reports whether its limits had a token for it.
func (m *Meter) Admit(action string, write bool, limits ...Limit) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.Now()
	m.usage.Calls[action]++
	m.usage.Requests++
	if write {
		m.usage.Writes++
	}
	for _, limit := range limits {
		m.arrivals[limit] = append(m.arrivals[limit], now)
	}
	if m.buckets.Earliest(now, limits) > now {
		m.usage.Throttled++
		return false
	}
	m.buckets.Take(now, limits)
	return true
}

// Usage returns the counts so far.
func (m *Meter) Usage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	usage := m.usage
	usage.Calls = maps.Clone(usage.Calls)
	for limit, arrivals := range m.arrivals {
		if share := limit.Share(arrivals); share > usage.Share {
			usage.Share, usage.Busiest = share, limit.Name
		}
	}
	return usage
}

// Share returns the part of the refill rate that requests at these ascending times need.
func (l Limit) Share(arrivals []time.Duration) float64 {
	var share float64
	for first := range arrivals {
		for last := first + l.Burst; last < len(arrivals); last++ {
			window := max(arrivals[last]-arrivals[first], shareWindow)
			share = max(share, float64(last-first+1-l.Burst)/(l.Refill*window.Seconds()))
		}
	}
	return share
}
