// Package openstack finds and deletes a cluster's leftovers in OpenStack.
package openstack

import (
	"context"
	"errors"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// Cloud describes OpenStack to the provider and the command line.
func Cloud() sweep.Cloud {
	return sweep.Cloud{Name: "openstack", Title: "OpenStack", Account: "account_id"}
}

// Config holds the sign-in settings.
type Config struct{}

// Connect opens a session.
func (Config) Connect(context.Context, sweep.Link) (sweep.Session, error) {
	return nil, errors.ErrUnsupported
}
