package azure_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/arm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// requirePolicy requires a role to grant exactly what the calls needed.
func requirePolicy(t *testing.T, name string, calls []arm.Call) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(t), "examples", "policies", name))
	harness.Check(t, err)
	var role struct{ Actions []string }
	harness.Check(t, json.Unmarshal(text, &role))
	var needed []string
	for _, call := range calls {
		needed = append(needed, call.Actions...)
	}
	folded := func(actions []string) []string {
		return slices.Compact(slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(actions, " ")), " ")))
	}
	if diff := cmp.Diff(folded(needed), folded(role.Actions)); diff != "" {
		t.Errorf("%s differs from the calls (-needed +granted):\n%s", name, diff)
	}
}

func TestPoliciesGrantExactlyWhatIsCalled(t *testing.T) {
	t.Parallel()
	w, _ := crowded(t, arm.Options{})
	// Azure checks the right to join everything that a rewritten resource refers to.
	ssh := w.Put(w.Balancer()+"/inboundNatRules/ssh", nil)
	w.Edit(w.ID(arm.Interface, "spare"), func(doc arm.Object) {
		doc.Set("properties.networkSecurityGroup", arm.Ref(w.SecurityGroup))
		doc.List("properties.ipConfigurations")[0].Add("properties.loadBalancerInboundNatRules", arm.Ref(ssh))
	})
	prefix := w.Put(w.ID(arm.PublicIPPrefix, "outbound"), nil)
	w.Put(w.Balancer()+"/frontendIPConfigurations/range", arm.Object{"publicIPPrefix": arm.Ref(prefix)})
	node := w.Instances(w.AddScaleSet("live", 1, w.Pool(w.InternalBalancer()), w.Pool(w.Balancer())))[0]
	w.LeakRoute(node.Name, "10.244.1.0/24", node.Address)
	w.Put(w.ID(arm.ManagedCluster, "prod"), arm.Object{"nodeResourceGroup": "prod-nodes"})

	w.scan()
	w.with("resource_group_name", "prod-nodes").scan()
	job := w.job()
	_, err := job.Session.Survey(t.Context())
	harness.Check(t, err)
	orphans := job.Request
	orphans.OrphansOnly, orphans.MinAge = true, time.Hour
	_, err = job.Session.Inventory(t.Context(), orphans)
	harness.Check(t, err)
	requirePolicy(t, "azure-read.json", w.Cloud.Calls())

	job.AllowLive = true
	job.Request.Include = append(job.Request.Include, sweep.Unattributed)
	if report, err := job.Sweep(t.Context()); err != nil {
		t.Fatalf("%v: %#v", err, report.Failed)
	}
	requirePolicy(t, "azure-sweep.json", w.Cloud.Calls())
}
