// Package openstack finds and deletes a cluster's leftovers in OpenStack.
package openstack

import (
	"context"
	"fmt"
	"regexp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const networkArgument = "network_id"

// The kinds of objects and references.
const (
	kindBalancer   = "load_balancer"
	kindListener   = "listener"
	kindPool       = "pool"
	kindTag        = "tag"
	kindFloatingIP = "floating_ip"
	kindGroup      = "security_group"
	kindRule       = "security_group_rule"
	kindMembership = "security_group_membership"
	kindPort       = "port"
	kindRoute      = "route"
	kindVolume     = "volume"
	kindSnapshot   = "snapshot"
)

// Cloud describes OpenStack to the provider and the command line.
func Cloud() sweep.Cloud {
	return sweep.Cloud{
		Name: "openstack", Title: "OpenStack", Account: "project_id", Regional: true,
		Scope: []sweep.Argument{{
			Name: networkArgument, Required: true, Validate: checkNetworkID,
			Example:     "6f1c2a9e-3b7d-4e58-9a41-0c5d8e7f2b13",
			Description: "The ID of the cluster's network. Only objects of the credentials' project are deleted.",
		}},
		OptIns: []sweep.OptIn{
			{Name: sweep.Volumes, Description: "The cluster's detached Cinder volumes, with their data."},
			{Name: sweep.Snapshots, Description: "The cluster's Cinder snapshots."},
			{Name: sweep.Unattributed, Description: "The in-tree controller's load balancers on the network, which name no cluster."},
			{Name: sweep.Unscoped, Description: "Unattached floating IPs and unused security groups that name the cluster."},
		},
		Login: []sweep.Argument{{
			Name: "cloud", Example: "mycloud",
			Description: "The entry of clouds.yaml to sign in with. Defaults to OS_CLOUD.",
			Validate:    checkCloudName,
		}},
		Connect: func(ctx context.Context, login sweep.Values, link sweep.Link) (sweep.Session, error) {
			return Config{Cloud: login.One("cloud")}.Connect(ctx, link)
		},
	}
}

const uuidPattern = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var networkID = regexp.MustCompile(`^` + uuidPattern + `$`)

func checkNetworkID(id string) error {
	if !networkID.MatchString(id) {
		return fmt.Errorf("%q is not a network ID: give the lower-case UUID that \"openstack network list\" shows, not the name", id)
	}
	return nil
}

// checkCloudName keeps an unset shell variable from selecting the environment's credentials.
func checkCloudName(name string) error {
	if name == "" {
		return fmt.Errorf("must not be empty: name an entry of %s, or leave it unset", cloudsFile)
	}
	return nil
}
