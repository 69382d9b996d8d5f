package stuck

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// FirstTry checks that the destroy succeeds with the resource, and leaves nothing.
func FirstTry(t *testing.T, stage Stage, program string, destroyArgs ...string) {
	t.Helper()
	r := start(t, stage, program, true)
	r.Destroy(destroyArgs...).Must(t, "Destroying this resource sweeps cluster", "Swept cluster", "Destroy complete")
	r.State().Require(t, r.empty)
}

// RescueByCommand checks that the destroy fails without the resource, and succeeds after a
// sweep that did just what scan predicted.
func RescueByCommand(t *testing.T, stage Stage, program string) {
	t.Helper()
	r := start(t, stage, program, false)
	r.Destroy().Exits(t, 1, r.Refusal)
	stuck := r.State()

	var predicted struct {
		Leftovers  []sweep.Object    `json:"leftovers"`
		References []sweep.Reference `json:"references"`
	}
	harness.Check(t, json.Unmarshal([]byte(r.Kubesweep(r.commandLine("scan", "--json")...).Must(t).Stdout), &predicted))
	r.Kubesweep(r.commandLine("sweep")...).Exits(t, 1, "--yes")
	r.Kubesweep("survey", r.Cloud).Must(t, "kubesweep scan "+r.Cloud+" --cluster-name "+r.arguments.One("cluster_name"))
	r.State().Require(t, stuck)

	var report sweep.Report
	harness.Check(t, json.Unmarshal([]byte(r.Kubesweep(r.commandLine("sweep", "--yes", "--json")...).Must(t).Stdout), &report))
	if !report.Changed() || !slices.Equal(report.Deleted, predicted.Leftovers) || !slices.Equal(report.RemovedReferences, predicted.References) {
		t.Errorf("scan predicted %+v, but sweep reported %+v and %+v", predicted, report.Deleted, report.RemovedReferences)
	}
	r.Destroy().Must(t)
	r.State().Require(t, r.empty)
}

// RescueByAction checks that the destroy fails without the resource, and succeeds after the action.
func RescueByAction(t *testing.T, stage Stage) {
	t.Helper()
	r := start(t, stage, harness.Terraform, false)
	r.Destroy().Exits(t, 1, r.Refusal)
	r.Write("rescue.tf", r.action())
	r.Apply("-invoke=action.kubesweep_"+r.Cloud+"_sweep.now").Must(t, "This action sweeps cluster", "] done: ", "Swept cluster")
	r.Destroy().Must(t)
	r.State().Require(t, r.empty)
}
