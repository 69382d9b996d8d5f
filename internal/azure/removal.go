package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

var errChanged = sweep.Conflict.Mark(errors.New("it changed after it was judged"))

// Apply looks at the object once more, and writes only if the verdict on it still holds.
func (s *session) Apply(ctx context.Context, operation sweep.Op) error {
	o, ok := operation.(op)
	if !ok {
		return fmt.Errorf("%s: not an Azure operation", operation)
	}
	c, err := s.open(ctx)
	if err != nil {
		return err
	}
	if o.action == await {
		err = c.awaitRemoval(ctx, o.id)
	} else {
		err = c.apply(ctx, o)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	return nil
}

func (c *client) apply(ctx context.Context, o op) error {
	verb := http.MethodPut
	if o.action == destroy {
		verb = http.MethodDelete
	}
	if err := c.inFlight.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.inFlight.Release(1)
	if err := c.admit(ctx, verb, o.id); err != nil {
		return err
	}
	for _, guard := range o.guards {
		if _, err := c.lookAgain(ctx, guard); err != nil {
			return err
		}
	}
	body, err := c.lookAgain(ctx, o)
	if err != nil || body == nil {
		return err
	}
	var current struct{ Etag string }
	if err := json.Unmarshal(body, &current); err != nil {
		return err
	}
	switch {
	case o.child != "":
		return c.write(ctx, verb, o.child, "", nil)
	case o.action == destroy:
		return c.write(ctx, verb, o.id, current.Etag, nil)
	}
	if body, err = o.rewrite(body); err != nil {
		return fmt.Errorf("rewrite it: %w", err)
	}
	// Without an etag, a PUT could undo someone's change, or recreate the object.
	if current.Etag == "" && o.kind != kindInstance {
		return errors.New("it came without an etag, so it cannot be rewritten safely")
	}
	return c.write(ctx, verb, o.id, cmp.Or(current.Etag, "*"), body)
}

// lookAgain returns the object as it is now, or nil if it is gone.
func (c *client) lookAgain(ctx context.Context, o op) (json.RawMessage, error) {
	body, found, err := get[json.RawMessage](ctx, c, o.id)
	if !found {
		return nil, err
	}
	var holds bool
	switch o.kind {
	case kindBalancer:
		holds, err = unchanged(o, body, func(lb balancer) bool {
			for member := range lb.members() {
				if !o.members[member] {
					return false
				}
			}
			return true
		})
	case kindPublicIP:
		holds, err = unchanged(o, body, func(ip publicIP) bool { return o.action == mark || ip.holder().ID == "" })
	case kindLinkService:
		holds, err = unchanged(o, body, func(s linkService) bool { return o.child != "" || len(s.Properties.Connections) == 0 })
	case kindSecurityGroup:
		holds, err = unchanged[securityGroup](o, body, nil)
	case kindRouteTable:
		holds, err = unchanged[routeTable](o, body, nil)
	case kindNIC:
		holds, err = unchanged[nic](o, body, nil)
	case kindScaleSet:
		holds, err = unchanged[scaleSet](o, body, nil)
	case kindInstance:
		holds, err = unchanged[instance](o, body, nil)
	case kindVolume, kindSnapshot:
		holds, err = unchanged[disk](o, body, nil)
	}
	if err == nil && !holds {
		err = errChanged
	}
	return body, err
}

func unchanged[T judgeable](o op, body []byte, ready func(T) bool) (bool, error) {
	var model T
	if err := json.Unmarshal(body, &model); err != nil {
		return false, err
	}
	return model.facts() == o.judged && (ready == nil || ready(model)), nil
}

// lingerLimit bounds the wait for something that Azure should remove by itself.
const lingerLimit = 10 * time.Minute

func (c *client) awaitRemoval(ctx context.Context, id string) error {
	began := time.Now()
	for pause := firstPoll; c.clock.Since(began) < lingerLimit; pause = min(pause*3/2, slowestPoll) {
		if _, found, err := get[ref](ctx, c, id); !found {
			return err
		}
		if err := c.clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	return errors.New("it is still there after " + sweep.Brief(lingerLimit))
}
