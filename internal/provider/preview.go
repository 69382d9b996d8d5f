package provider

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

const previewTimeout = 20 * time.Second

// showPreview says in a warning what the job would do. It never fails a plan.
func (c *client) showPreview(ctx context.Context, diags *diag.Diagnostics, subject string, request sweep.Request,
	connect func(context.Context) (sweep.Job, error),
) {
	ctx, cancel := context.WithTimeoutCause(ctx, previewTimeout, fmt.Errorf("the cloud took more than %s to answer", previewTimeout))
	defer cancel()
	var plan sweep.Plan
	job, err := connect(ctx)
	if err == nil {
		plan, err = job.Scan(ctx)
	}
	if err != nil {
		diags.AddWarning(fmt.Sprintf("No preview of the sweep of cluster %q", request.ClusterName),
			c.voice().Explain(cmp.Or(context.Cause(ctx), err))+"\n\nThe sweep will look again.")
		return
	}

	var m message
	m.list("To be deleted", c.objectLines(plan.Leftovers()))
	m.list("To be removed from objects that stay", c.referenceLines(plan.References()))
	m.list("To be kept", c.keptLines(plan.Kept))
	if plan.Halt != "" {
		m.add("As things stand, the sweep will refuse to change anything: " + sweep.Printable(plan.Halt))
	}
	if plan.Writes() && plan.State() == sweep.Running && !job.AllowLive && !request.OrphansOnly {
		m.add("The cluster is running now, so this includes what it uses. Nothing is deleted until it is gone.")
	}
	if len(m) > 0 {
		m.add(overridesAdvice)
	}
	if m.add(c.voice().Notes(plan)...); len(m) > 0 {
		diags.AddWarning(fmt.Sprintf("%s sweeps cluster %q", subject, request.ClusterName), m.String())
	}
}
