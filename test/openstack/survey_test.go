package openstack_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
)

func TestSurveyFindsEachClusterOnEachNetwork(t *testing.T) {
	onFake(t, func(w *world) {
		elsewhere := w.RoutedNetwork("10.0.0.0/24")
		w.Expose(w.net, service("web"))
		w.Volume(cluster, "data")
		w.Expose(elsewhere, project.Service{Cluster: "prod", Name: "web", Nodes: []string{w.Machine(elsewhere).Address}, Internal: true})
		w.Expose(w.net, project.Service{Cluster: "prod", Name: "web", Internal: true})
		w.UserBalancer(w.net, "edge")
		w.Volume("old", "data")
		project.Open(w.t, w.Cloud).Volume("theirs", "data")
		before := w.State()

		survey := func(flags ...string) harness.Result {
			return harness.Command{Env: w.Env()}.Run(w.t, harness.Kubesweep(w.t), append([]string{"survey", "openstack"}, flags...)...)
		}
		var found struct {
			Clusters []sweep.Sighting `json:"clusters"`
		}
		harness.Check(w.t, json.Unmarshal([]byte(survey("--json").Must(w.t).Stdout), &found))
		got := harness.State{}
		for _, sighting := range found.Clusters {
			got[sighting.Name+" on "+cmp.Or(sighting.Scope["network_id"], "nothing")] = fmt.Sprint(sighting.State, " ", sighting.Counts)
		}
		got.Require(w.t, harness.State{
			"c1 on " + w.net.ID:       "gone map[floating_ip:1 load_balancer:1 volume:1]",
			"prod on " + w.net.ID:     "gone map[load_balancer:1]",
			"prod on " + elsewhere.ID: "running map[load_balancer:1]",
			"old on nothing":          "gone map[volume:1]",
		})
		survey().Must(w.t, "kubesweep scan openstack --cluster-name c1 --network-id "+w.net.ID)
		w.State().Require(w.t, before)
	})
}
