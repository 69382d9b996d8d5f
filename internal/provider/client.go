package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/kube"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// client is what the resource, the data source and the action of one cloud share.
type client struct {
	Platform

	// settings is nil until the provider is configured.
	settings *settings
}

func (c *client) typeName(suffix string) string {
	return "kubesweep_" + c.cloud.Name + "_" + suffix
}

// session connects to the given region, or to the provider's if it is "".
func (c *client) session(ctx context.Context, region string) (sweep.Session, error) {
	if c.settings == nil {
		return nil, errUnknown
	}
	return c.connect(ctx, c.settings.blocks[c.cloud.Name], sweep.Link{Region: region, UserAgent: c.settings.userAgent})
}

// job connects, and adds the provider's settings to the request.
func (c *client) job(ctx context.Context, req sweep.Request, region string) (sweep.Job, error) {
	session, err := c.session(ctx, region)
	if err != nil {
		return sweep.Job{}, err
	}
	if c.settings.unknown {
		return sweep.Job{}, errUnknown
	}
	job := sweep.Job{Session: session, Request: c.settings.additions.To(req)}
	job.AllowLive = c.settings.allowLive
	job.Progress = func(event sweep.Event) { tflog.Info(ctx, event.String()) }
	if req.OrphansOnly {
		cluster, err := c.cluster(ctx)
		if err != nil {
			return sweep.Job{}, err
		}
		job.Workloads = cluster.Workloads
	}
	return job, nil
}

func (c *client) cluster(ctx context.Context) (*kube.Cluster, error) {
	config, err := decodeBlock[kube.Config](ctx, c.settings.blocks["kubernetes"])
	if err != nil {
		return nil, err
	}
	if config, err = config.WithEnv(); err != nil {
		return nil, err
	}
	cluster, err := config.Connect(c.settings.userAgent)
	if errors.Is(err, kube.ErrNoCluster) {
		err = fmt.Errorf("%w, and orphans_only needs one: set config_path or host in the provider's kubernetes block", err)
	}
	return cluster, err
}

// limit bounds a sweep by the named argument's value.
func limit(ctx context.Context, timeout time.Duration, argument string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("the sweep did not finish within %s (%s); a rerun goes on from here", sweep.Brief(timeout), argument))
}
