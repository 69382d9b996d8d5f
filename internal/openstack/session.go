package openstack

import (
	"context"
	"fmt"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const pollPause = 500 * time.Millisecond

// session reaches one project in one region.
type session struct {
	api       *client
	balancers *sweep.Watch[map[string]*balancer]
	storage   map[string]*sweep.Watch[map[string]string]
}

func newSession(api *client) *session {
	s := &session{api: api, storage: map[string]*sweep.Watch[map[string]string]{}}
	s.balancers = sweep.NewWatch(api.clock, pollPause, s.balancersByID)
	for _, kind := range []string{kindVolume, kindSnapshot} {
		s.storage[kind] = sweep.NewWatch(api.clock, pollPause, func(ctx context.Context) (map[string]string, error) {
			return s.storageStatuses(ctx, kind)
		})
	}
	return s
}

func (s *session) Region() string { return s.api.region }

func (s *session) Account(ctx context.Context) (string, error) {
	current, err := s.api.signIn(ctx, nil)
	if err != nil {
		return "", err
	}
	return current.project, nil
}

func (s *session) CheckScope(ctx context.Context, req sweep.Request) error {
	id := req.Scope.One(networkArgument)
	if err := checkNetworkID(id); err != nil {
		return err
	}
	project, err := s.Account(ctx)
	if err != nil {
		return err
	}
	network, err := get[reference](ctx, s.api, networking("network"), id)
	if err == nil && network == nil {
		return fmt.Errorf("network %s does not exist, or project %s cannot see it: check the ID, the credentials and the region", id, project)
	}
	return err
}

// operation is a step that a session can perform.
type operation interface {
	sweep.Op
	apply(ctx context.Context, s *session) error
}

func (s *session) Apply(ctx context.Context, op sweep.Op) error {
	own, ok := op.(operation)
	if !ok {
		return fmt.Errorf("%s: this is not an OpenStack operation", op)
	}
	if err := own.apply(ctx, s); err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	return nil
}
