package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

var (
	_ resource.ResourceWithConfigure  = (*cleanup)(nil)
	_ resource.ResourceWithModifyPlan = (*cleanup)(nil)
)

const createTimeout = 5 * time.Minute

// cleanup is the kubesweep_<cloud>_cleanup resource. Only its Delete writes to the cloud.
type cleanup struct{ client }

func (r *cleanup) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName("cleanup")
}

func (r *cleanup) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.settings, _ = req.ProviderData.(*settings)
}

// Create records whose account this is, so that Delete cannot find nothing in the wrong one.
func (r *cleanup) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	in := &reader{from: req.Plan, diags: &resp.Diagnostics}
	request, region := r.request(ctx, in), r.region(ctx, in)
	if resp.Diagnostics.HasError() {
		return
	}
	computed, err := r.locate(ctx, request, region)
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Cannot check the %s scope of cluster %q", r.cloud.Title, request.ClusterName),
			r.voice().Explain(err))
		return
	}
	resp.State.Raw = req.Plan.Raw
	for name, value := range computed {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
	}
}

// locate returns the computed attributes.
func (r *cleanup) locate(ctx context.Context, request sweep.Request, region string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	session, err := r.session(ctx, region)
	if err != nil {
		return nil, err
	}
	account, err := session.Account(ctx)
	if err != nil {
		return nil, err
	}
	if err := session.CheckScope(ctx, request); err != nil {
		return nil, err
	}
	var id []string
	for _, argument := range r.cloud.Scope {
		if argument.Required {
			id = append(id, request.Scope.One(argument.Name))
		}
	}
	computed := map[string]string{"id": strings.Join(append(id, request.ClusterName), "/"), r.cloud.Account: account}
	if r.cloud.Regional {
		computed["region"] = cmp.Or(region, session.Region())
	}
	return computed, nil
}

// Read keeps the resource even when the network is gone: it stands for a duty, not an object.
func (*cleanup) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (*cleanup) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (r *cleanup) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	switch {
	case req.Plan.Raw.IsNull():
		r.previewDestroy(ctx, &reader{from: req.State, diags: &resp.Diagnostics})
	case r.cloud.Regional:
		r.planRegion(ctx, req, resp)
	}
}

// planRegion replaces the resource when its effective region changes. It never fails, because
// an error in a plan would also abort a destroy.
func (r *cleanup) planRegion(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	planned := read[types.String](ctx, &reader{from: req.Config, diags: &resp.Diagnostics}, "region")
	recorded := types.StringUnknown()
	if !req.State.Raw.IsNull() {
		recorded = read[types.String](ctx, &reader{from: req.State, diags: &resp.Diagnostics}, "region")
	}
	if planned.IsNull() {
		planned = recorded
		if session, err := r.session(ctx, ""); err == nil && session.Region() != "" {
			planned = types.StringValue(session.Region())
		}
	}
	resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("region"), planned)...)
	if recorded.ValueString() != "" && !planned.Equal(recorded) {
		resp.RequiresReplace.Append(path.Root("region"))
	}
}

func (r *cleanup) previewDestroy(ctx context.Context, state *reader) {
	request := r.request(ctx, state)
	r.showPreview(ctx, state.diags, "Destroying this resource", request, func(ctx context.Context) (sweep.Job, error) {
		return r.recordedJob(ctx, state, request)
	})
}

// recordedJob connects to the region and account that Create recorded.
func (r *cleanup) recordedJob(ctx context.Context, state *reader, request sweep.Request) (sweep.Job, error) {
	job, err := r.job(ctx, request, r.region(ctx, state))
	if err != nil {
		return job, err
	}
	account, err := job.Session.Account(ctx)
	if recorded := state.text(ctx, r.cloud.Account); err == nil && !strings.EqualFold(account, recorded) {
		err = fmt.Errorf("the credentials have %s %s, but this resource was created with %s: use credentials for that one",
			r.cloud.Account, account, recorded)
	}
	return job, err
}

func (r *cleanup) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := &reader{from: req.State, diags: &resp.Diagnostics}
	request := r.request(ctx, state)
	clusterWait := parsed(ctx, state, "cluster_wait", sweep.ParseDuration, sweep.DefaultClusterWait)
	timeout, onFailure := deleteTimeout(ctx, state), state.text(ctx, "on_failure")
	if resp.Diagnostics.HasError() {
		return
	}
	if r.settings != nil {
		onFailure = cmp.Or(r.settings.onFailure, onFailure)
	}

	limited, cancel := limit(ctx, timeout, "timeouts.delete")
	defer cancel()
	var report sweep.Report
	job, err := r.recordedJob(limited, state, request)
	if err == nil {
		job.ClusterWait = clusterWait
		report, err = job.Sweep(limited)
	}

	summary, m := headline(request.ClusterName, report, err), r.outcome(report, err)
	switch {
	case err == nil:
		if report.Last.State() == sweep.Running && !report.Changed() {
			m = slices.Insert(m, 0, "The cluster is still running ("+r.voice().Sign(report.Last.Signs[0])+
				"). This resource no longer stands guard over what it creates.")
		}
		if len(m) > 0 {
			resp.Diagnostics.AddWarning(summary, m.String())
		}
	case ctx.Err() != nil:
		// Without an error, Terraform would drop the resource from state.
		m.add("The sweep was interrupted. The next destroy goes on from here.")
		resp.Diagnostics.AddError(summary, m.String())
	case onFailure == warn:
		m.add(`on_failure is "warn", so the resource is dropped from state all the same. ` +
			"The kubesweep command can finish the job.")
		resp.Diagnostics.AddWarning(summary, m.String())
	case isLive(err):
		m.add(renameAdvice, orderAdvice)
		if slices.ContainsFunc(report.Last.Signs, func(sign sweep.Sign) bool { return sign.OptIn != "" }) {
			m.add(overridesAdvice)
		}
		resp.Diagnostics.AddError(summary, m.String())
	default:
		m.add(failureAdvice)
		resp.Diagnostics.AddError(summary, m.String())
	}
}
