package model

import (
	"cmp"
	"slices"
	"time"
)

const (
	retryPause = 5 * time.Second
	passPause  = 10 * time.Second
)

// Cost is what a baseline spent. Baselines run in simulated time, scan as fast as the floor does
// and are never throttled, because they wait for exactly the next token. All of that flatters them.
type Cost struct {
	Wall     time.Duration
	Requests int
}

// OneAtATime models a script that deletes one Service's objects after another, and retries a
// refused request every 5 s.
func (w Work) OneAtATime() Cost {
	sim := newSimulation()
	var now time.Duration
	for _, task := range w.Writes() {
		for {
			sent := sim.buckets.Take(now, task.Limits)
			now = sent + Latency
			if sim.send(task, sent) {
				break
			}
			now += retryPause
		}
	}
	return sim.cost(w)
}

// InPasses models an account cleaner that sends every delete at once, and 10 s after the last
// answer sends again all that were refused.
func (w Work) InPasses() Cost {
	type attempt struct {
		task *Task
		sent time.Duration
	}
	sim := newSimulation()
	var now time.Duration
	for left := w.Writes(); len(left) > 0; now += passPause {
		pass := make([]attempt, len(left))
		for i, task := range left {
			pass[i] = attempt{task, sim.buckets.Take(now, task.Limits)}
		}
		slices.SortStableFunc(pass, func(a, b attempt) int { return cmp.Compare(a.sent, b.sent) })
		left = nil
		for _, try := range pass {
			now = try.sent + Latency
			if !sim.send(try.task, try.sent) {
				left = append(left, try.task)
			}
		}
	}
	return sim.cost(w)
}

type simulation struct {
	buckets  Buckets
	accepted map[*Task]time.Duration
	end      time.Duration
	requests int
}

func newSimulation() *simulation {
	return &simulation{buckets: Buckets{}, accepted: map[*Task]time.Duration{}}
}

// send reports whether the cloud accepts the task at that time.
func (s *simulation) send(task *Task, at time.Duration) bool {
	s.requests++
	for before, gap := range task.Waits {
		if accepted, ok := s.accepted[before]; !ok || accepted+gap > at {
			return false
		}
	}
	s.accepted[task] = at
	s.end = max(s.end, at+task.Duration())
	return true
}

func (s *simulation) cost(w Work) Cost {
	return Cost{Wall: bound(w.Scan) + s.end + bound(w.Rescan), Requests: len(w.Scan) + s.requests + len(w.Rescan)}
}
