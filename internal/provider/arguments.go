package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// arguments returns the arguments that say what to look for, which all three types take.
// The region is not among them, because it is also computed.
func (p Platform) arguments() []sweep.Argument {
	optIns := each(p.cloud.OptIns, func(o sweep.OptIn) string { return fmt.Sprintf("\n  - `%s`: %s", o.Name, o.Description) })
	arguments := sweep.Arguments(p.cloud)
	i := slices.IndexFunc(arguments, func(a sweep.Argument) bool { return a.Name == "include" })
	arguments[i].Description += strings.Join(optIns, "")
	return arguments
}

const regionDescription = "The cluster's region. Defaults to the provider's."

// request reads the arguments that [Platform.arguments] lists.
func (p Platform) request(ctx context.Context, in *reader) sweep.Request {
	values := sweep.Values{}
	for _, argument := range sweep.Arguments(p.cloud) {
		if argument.Set {
			values[argument.Name] = in.set(ctx, argument.Name)
		} else if value := in.text(ctx, argument.Name); value != "" {
			values[argument.Name] = []string{value}
		}
	}
	req, err := sweep.NewRequest(p.cloud, values)
	if err != nil {
		in.refuse(err.Argument, err.Err)
	}
	return req
}

func (p Platform) region(ctx context.Context, in *reader) string {
	if !p.cloud.Regional {
		return ""
	}
	return in.text(ctx, "region")
}

const (
	clusterWaitDescription = "How long a running cluster may take to start shutting down before the sweep refuses. Defaults to `1m`."
	orphansDescription     = "Selects only what the running cluster no longer wants. Needs the provider's `kubernetes` block."
	minAgeDescription      = "With `orphans_only`, leaves alone anything younger than this. Defaults to `1h`."
)

// readOrphans adds the arguments that the data source and the action share.
func readOrphans(ctx context.Context, in *reader, req sweep.Request) sweep.Request {
	req.OrphansOnly = in.flag(ctx, "orphans_only")
	req.MinAge = parsed(ctx, in, "min_age", sweep.ParseDuration, sweep.DefaultMinAge)
	return req
}
