package model

import "time"

// Buckets holds, for each limit, the time at which it will be full again. An empty map is a
// set of full buckets.
type Buckets map[Limit]time.Duration

// Earliest returns the first time from now at which each of the limits has a token.
func (b Buckets) Earliest(now time.Duration, limits []Limit) time.Duration {
	for _, limit := range limits {
		now = max(now, b[limit]-limit.time(limit.Burst-1))
	}
	return now
}

// Take waits for a token from each of the limits, and returns the time at which it took them.
func (b Buckets) Take(now time.Duration, limits []Limit) time.Duration {
	now = b.Earliest(now, limits)
	for _, limit := range limits {
		b[limit] = max(b[limit], now) + limit.time(1)
	}
	return now
}

// time returns how long the bucket takes to gain that many tokens.
func (l Limit) time(tokens int) time.Duration {
	return time.Duration(tokens) * time.Duration(float64(time.Second)/l.Refill)
}
