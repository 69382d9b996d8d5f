package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const (
	// stuckAfter is how many request time limits an object may stay busy: 15 minutes.
	stuckAfter = 15
	// deleteAttempts allows for Octavia's workers, which may fail once and then succeed.
	deleteAttempts = 3
)

// await polls until busy returns no state, and gives up on a state that never ends.
func await[T any](ctx context.Context, s *session, watch *sweep.Watch[T], busy func(T) (string, error)) error {
	start := time.Now()
	return watch.Until(ctx, func(polled T) (bool, error) {
		state, err := busy(polled)
		if state != "" && time.Since(start) > stuckAfter*s.api.clock.RequestTimeout() {
			err = fmt.Errorf("it is stuck in state %s, which only the cloud's operator can reset", state)
		}
		return state == "", err
	})
}

func (s *session) balancersByID(ctx context.Context) (map[string]*balancer, error) {
	current, err := s.api.signIn(ctx, nil)
	if err != nil {
		return nil, err
	}
	balancers, err := s.listBalancers(ctx, current)
	byID := make(map[string]*balancer, len(balancers))
	for i := range balancers {
		byID[balancers[i].ID] = &balancers[i]
	}
	return byID, err
}

// settled returns the load balancer once it accepts changes, or nil once it is gone.
func (s *session) settled(ctx context.Context, id string) (*balancer, error) {
	var now *balancer
	err := await(ctx, s, s.balancers, func(balancers map[string]*balancer) (string, error) {
		if now = balancers[id]; now != nil && now.pending() {
			return now.Status, nil
		}
		return "", nil
	})
	return now, err
}

// child is a monitor, pool or listener, under its API's name for one.
type child struct{ kind, id string }

// childrenOf lists what to delete, from the leaves up. A pool need not have a monitor.
func childrenOf(listeners []listener, pools []pool) []child {
	var children []child
	for _, p := range pools {
		if p.MonitorID != "" {
			children = append(children, child{"healthmonitor", p.MonitorID})
		}
		children = append(children, child{"pool", p.ID})
	}
	for _, l := range listeners {
		children = append(children, child{"listener", l.ID})
	}
	return children
}

// removeChildren deletes one at a time, as each change locks the load balancer. It returns the
// load balancer as it then is.
func (s *session) removeChildren(ctx context.Context, current *login, now *balancer, children []child) (*balancer, error) {
	for _, c := range children {
		if now == nil {
			break
		}
		if c.kind == "healthmonitor" && current.hasOctavia() {
			// Octavia deletes it with its pool.
			continue
		}
		err := s.remove(ctx, current.balancing(c.kind), c.id)
		if err == nil {
			now, err = s.settled(ctx, now.ID)
		}
		if err != nil {
			return nil, err
		}
	}
	return now, nil
}

// deleteBalancer deletes a load balancer with all that it holds.
type deleteBalancer struct{ judged *balancer }

func (op deleteBalancer) String() string {
	return sweep.Printable(fmt.Sprintf("delete load balancer %s (%s)", op.judged.ID, op.judged.Name))
}

func (op deleteBalancer) apply(ctx context.Context, s *session) error {
	current, err := s.api.signIn(ctx, nil)
	if err != nil {
		return err
	}
	now, err := s.settled(ctx, op.judged.ID)
	for attempt := 0; err == nil && now != nil; attempt++ {
		switch {
		case op.outgrownBy(now):
			return errChanged
		case attempt > 0 && now.Status != "ERROR":
			return sweep.InUse.Mark(fmt.Errorf("the cloud accepted the deletion, but still lists it as %s", now.Status))
		case attempt == deleteAttempts:
			return fmt.Errorf("it went into state ERROR on each of %d attempts: ask the cloud's operator to look at it", attempt)
		}
		if err = op.request(ctx, s, current, now); err == nil {
			now, err = s.settled(ctx, op.judged.ID)
		}
	}
	return err
}

// outgrownBy reports whether someone else may have begun to use the load balancer. Octavia
// has no conditional delete, so this last look stands in for one.
func (op deleteBalancer) outgrownBy(now *balancer) bool {
	return now.Name != op.judged.Name || now.Description != op.judged.Description ||
		len(without(now.Tags, op.judged.Tags)) > 0 || len(without(now.ListenerIDs, op.judged.ListenerIDs)) > 0
}

func (op deleteBalancer) request(ctx context.Context, s *session, current *login, now *balancer) error {
	req := current.balancing("loadbalancer").item(http.MethodDelete, "delete", now.ID)
	if current.hasOctavia() {
		req.query = url.Values{"cascade": {"true"}}
	} else if _, err := s.removeChildren(ctx, current, now, childrenOf(op.judged.listeners, op.judged.pools)); err != nil {
		return err
	}
	return ignoreNotFound(s.api.send(ctx, req))
}

// trimBalancer takes a cluster's parts off a load balancer that stays.
type trimBalancer struct {
	id       string
	children []child
	tags     []string
}

func (op trimBalancer) String() string {
	return "remove the cluster's listeners, pools and tags from load balancer " + op.id
}

func (op trimBalancer) apply(ctx context.Context, s *session) error {
	current, err := s.api.signIn(ctx, nil)
	if err != nil {
		return err
	}
	now, err := s.settled(ctx, op.id)
	if err != nil {
		return err
	}
	if now != nil && now.Status == "ERROR" {
		return errors.New("it is in state ERROR, in which it accepts no change: its owner must fail it over or delete it")
	}
	if now, err = s.removeChildren(ctx, current, now, op.children); err != nil || now == nil {
		return err
	}
	if !slices.ContainsFunc(now.Tags, func(tag string) bool { return slices.Contains(op.tags, tag) }) {
		return nil
	}
	// The list is replaced whole and unconditionally, so it comes from the latest poll.
	if err := update(ctx, s, current.balancing("loadbalancer"), op.id, nil, "tags", without(now.Tags, op.tags)); err != nil {
		return err
	}
	_, err = s.settled(ctx, op.id)
	return err
}
