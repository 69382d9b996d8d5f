package aws

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

type service string

const (
	serviceEC2   service = "ec2"
	serviceELB   service = "elb"
	serviceELBV2 service = "elbv2"
	serviceEKS   service = "eks"
	serviceSTS   service = "sts"
)

// call names an API action.
type call struct {
	service service
	action  string
}

// String is the IAM action that permits the call.
func (c call) String() string {
	if c.service == serviceELB || c.service == serviceELBV2 {
		return "elasticloadbalancing:" + c.action
	}
	return string(c.service) + ":" + c.action
}

// bucket is one of AWS's token buckets, which are per account and region.
type bucket struct {
	call   call
	burst  int
	refill float64
}

// buckets returns those that the call draws on, the slowest first, as the "request
// throttling" pages of EC2 and Elastic Load Balancing give them.
func (c call) buckets() []bucket {
	reads := strings.HasPrefix(c.action, "Describe")
	switch {
	case c.service == serviceELB || c.service == serviceELBV2:
		all := bucket{call{c.service, "all"}, 40, 10}
		if reads {
			return []bucket{all}
		}
		return []bucket{{call{c.service, "mutating"}, 20, 3}, all}
	case c.service != serviceEC2:
		return []bucket{{c, 20, 10}}
	case reads:
		return []bucket{{c, 100, 20}}
	case c.action == "DeleteNetworkInterface" || c.action == "DeleteVolume" || c.action == "TerminateInstances":
		return []bucket{{c, 100, 5}}
	}
	return []bucket{{c, 50, 5}}
}

func (s *session) limiter(b bucket) *sweep.Limiter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limiters == nil {
		s.limiters = map[bucket]*sweep.Limiter{}
	}
	if s.limiters[b] == nil {
		s.limiters[b] = sweep.NewLimiter(s.clock, b.burst, b.refill)
	}
	return s.limiters[b]
}

// method is the shape of every SDK client's methods.
type method[In, Out, Options any] func(context.Context, *In, ...func(*Options)) (*Out, error)

// send makes one attempt, within the rate limits. Its errors have a class.
func send[In, Out, Options any](ctx context.Context, s *session, c call, do method[In, Out, Options], in *In) (*Out, error) {
	for _, b := range c.buckets() {
		if err := s.limiter(b).Wait(ctx); err != nil {
			return nil, err
		}
	}
	out, err := do(ctx, in)
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, explain(c, err)
}

// write makes one attempt, and leaves retries to the engine. Not-found is success.
func write[In, Out, Options any](ctx context.Context, s *session, c call, do method[In, Out, Options], in *In) error {
	_, err := send(ctx, s, c, do, in)
	return unlessNotFound(err)
}

// read retries throttling, server errors and lost connections.
func read[In, Out, Options any](ctx context.Context, s *session, c call, do method[In, Out, Options], in *In) (out *Out, err error) {
	err = sweep.Reread(ctx, s.clock, s.retries, func() (time.Duration, error) {
		out, err = send(ctx, s, c, do, in)
		return 0, err
	})
	return out, err
}

// list reads every page. token points at the input's page token, and page returns a page's
// items with the next token.
func list[In, Out, Options, Item any](
	ctx context.Context, s *session, c call, do method[In, Out, Options], in *In, token **string, page func(*Out) ([]Item, *string),
) ([]Item, error) {
	var all []Item
	for {
		out, err := read(ctx, s, c, do, in)
		if err != nil {
			return nil, err
		}
		items, next := page(out)
		all = append(all, items...)
		switch aws.ToString(next) {
		case "":
			return all, nil
		case aws.ToString(*token):
			return nil, &callError{call: c, text: "the listing repeats a page, so it cannot be completed"}
		}
		*token = next
	}
}

func convert[From, To any](items []From, to func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}
