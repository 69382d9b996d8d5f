package sweep

import (
	"context"
	"time"

	"golang.org/x/time/rate"
)

// refillShare leaves a tenth of each rate limit to Terraform, which draws on the same buckets.
// The extra hundredth allows for requests that bunch up on the way.
const refillShare = 0.89

// Limiter keeps requests inside one of an API's token buckets.
type Limiter struct {
	bucket *rate.Limiter
}

// NewLimiter takes the bucket's documented size and refill per second.
func NewLimiter(clock Clock, burst int, refill float64) *Limiter {
	return &Limiter{rate.NewLimiter(rate.Limit(refill*refillShare*clock.speed()), burst)}
}

// Wait takes a token, in order of arrival. Thousands of steps may queue here, so call it
// before the SDK builds the request.
func (l *Limiter) Wait(ctx context.Context) error {
	// rate.Limiter.Wait would fail at once when the queue outlasts the deadline, and so
	// report a timeout long before it happens.
	now := time.Now()
	token := l.bucket.ReserveN(now, 1)
	err := sleep(ctx, token.DelayFrom(now))
	if err != nil {
		token.Cancel()
	}
	return err
}
