package aws

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// lingerLimit is twice the longest that any controller waits for AWS to release interfaces.
const lingerLimit = 20 * time.Minute

// release waits for AWS to remove the interfaces of something that was deleted.
type release struct {
	user       string
	interfaces []string
}

func (r *release) String() string { return "wait for the interfaces of " + r.user }

func (r *release) apply(ctx context.Context, s *session) error {
	standing, err := s.interfaces.untilGone(ctx, lingerLimit, r.interfaces...)
	if err == nil && len(standing) > 0 {
		return fmt.Errorf("AWS has not released %s after %s, and only AWS can; run again later",
			enumerate(convert(standing, netInterface.id)), sweep.Brief(lingerLimit))
	}
	return err
}

// machineCheck fails while an instance exists.
type machineCheck struct{ id string }

func (c machineCheck) String() string { return "check that instance " + c.id + " is gone" }

func (c machineCheck) apply(ctx context.Context, s *session) error {
	standing, err := s.machines.look(ctx, c.id)
	if err == nil && len(standing) > 0 {
		return sweep.InUse.Mark(fmt.Errorf("it is %s; terminate it first", standing[0].state))
	}
	return err
}

// planeCheck fails while an EKS cluster exists.
type planeCheck struct{ name string }

func (c planeCheck) String() string { return "check that EKS cluster " + c.name + " is gone" }

func (c planeCheck) apply(ctx context.Context, s *session) error {
	standing, err := s.listControlPlanes(ctx, search{cluster: c.name})
	if err == nil && len(standing) > 0 {
		return sweep.InUse.Mark(fmt.Errorf("it is %s; delete it first", standing[0].status))
	}
	return err
}

// refusal stands before steps that must not run under a live cluster, whatever the user allows.
// It is in the plan only while the cluster lives.
type refusal struct{ reason string }

func (refusal) String() string { return "check that the cluster is gone" }

func (r refusal) apply(context.Context, *session) error { return errors.New(r.reason) }
