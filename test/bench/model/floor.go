package model

import (
	"slices"
	"time"
)

// Floor returns a time that no verified sweep can beat, even one that takes the whole refill
// rate, knows without asking when each blocker is gone, and needs no time to compute.
func (w Work) Floor() time.Duration {
	return bound(w.Scan) + bound(w.Writes()) + bound(w.Rescan)
}

// span places a task in its phase: it cannot start before head, and the phase cannot end
// sooner than tail after it starts.
type span struct{ head, tail time.Duration }

// bound is the longest chain of tasks, or the longest queue at any one bucket.
func bound(tasks []*Task) time.Duration {
	spans := make(map[*Task]*span, len(tasks))
	for _, task := range tasks {
		own := &span{tail: task.Duration()}
		for before, gap := range task.Waits {
			own.head = max(own.head, spans[before].head+gap)
		}
		spans[task] = own
	}
	var longest time.Duration
	queues := map[Limit]map[span]int{}
	for _, task := range slices.Backward(tasks) {
		own := *spans[task]
		longest = max(longest, own.head+own.tail)
		for before, gap := range task.Waits {
			spans[before].tail = max(spans[before].tail, gap+own.tail)
		}
		for _, limit := range task.Limits {
			if queues[limit] == nil {
				queues[limit] = map[span]int{}
			}
			queues[limit][own]++
		}
	}
	for limit, queue := range queues {
		longest = max(longest, queueBound(limit, queue))
	}
	return longest
}

// queueBound takes each set of tasks with at least a given head and tail. The last of them
// cannot start until the bucket has refilled for all that exceed its burst.
func queueBound(limit Limit, queue map[span]int) time.Duration {
	var longest time.Duration
	for first := range queue {
		for last := range queue {
			tasks := 0
			for own, count := range queue {
				if own.head >= first.head && own.tail >= last.tail {
					tasks += count
				}
			}
			if tasks > limit.Burst {
				longest = max(longest, first.head+limit.time(tasks-limit.Burst)+last.tail)
			}
		}
	}
	return longest
}
