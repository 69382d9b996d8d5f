package sweep

import (
	"context"
	"sync"
	"time"
)

// Watch polls one piece of cloud state on behalf of every step that waits for it.
// It sends nothing while nobody waits.
type Watch[T any] struct {
	clock Clock
	pause time.Duration
	fetch func(context.Context) (T, error)

	mu   sync.Mutex
	next *poll[T] // not started yet, so a new waiter may still join it
	last *poll[T]
}

type poll[T any] struct {
	waiters int
	cancel  context.CancelFunc
	done    chan struct{}
	ended   time.Time
	state   T
	err     error
}

// NewWatch returns a watch that rests for pause between one fetch and the next.
func NewWatch[T any](clock Clock, pause time.Duration, fetch func(context.Context) (T, error)) *Watch[T] {
	return &Watch[T]{clock: clock, pause: pause, fetch: fetch}
}

// Until returns once ready reports true or an error. It is shown only state whose fetch began
// after the call, and must not modify it. A failed fetch fails every waiter.
func (w *Watch[T]) Until(ctx context.Context, ready func(T) (bool, error)) error {
	for {
		state, err := w.Next(ctx)
		if err != nil {
			return err
		}
		if ok, err := ready(state); ok || err != nil {
			return err
		}
	}
}

// Next returns the state from the first fetch that begins after the call.
func (w *Watch[T]) Next(ctx context.Context) (T, error) {
	p := w.join(ctx)
	defer w.leave(p)
	select {
	case <-p.done:
		return p.state, p.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

func (w *Watch[T]) join(ctx context.Context) *poll[T] {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.next == nil {
		// The fetch outlives the waiter that caused it, and ends with the last one.
		shared, cancel := context.WithCancel(context.WithoutCancel(ctx)) //nolint:gosec // leave calls cancel.
		w.next = &poll[T]{cancel: cancel, done: make(chan struct{})}
		go w.run(shared, w.next, w.last)
		w.last = w.next
	}
	w.next.waiters++
	return w.next
}

func (w *Watch[T]) leave(p *poll[T]) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.waiters--; p.waiters == 0 {
		p.cancel()
		w.seal(p)
	}
}

// seal stops waiters from joining p. The caller holds mu.
func (w *Watch[T]) seal(p *poll[T]) {
	if w.next == p {
		w.next = nil
	}
}

func (w *Watch[T]) run(ctx context.Context, p, previous *poll[T]) {
	defer close(p.done)
	if previous != nil {
		<-previous.done
		p.err = w.clock.Sleep(ctx, w.pause-w.clock.Since(previous.ended))
	}
	w.mu.Lock()
	w.seal(p)
	w.mu.Unlock()
	if p.err == nil {
		p.state, p.err = w.fetch(ctx)
	}
	p.ended = time.Now()
}
