// Package scene is the stuck destroy on OpenStack, for the demo and the tests.
package scene

import (
	_ "embed"
	"strings"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/lab"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

var (
	//go:embed testdata/network.tf
	network string
	//go:embed testdata/cleanup.tf
	cleanup string
	//go:embed testdata/nodes.tf
	nodes string
)

// Stage sets the scene in a new project of the lab.
func Stage(t harness.T) stuck.Scene {
	t.Helper()
	harness.ToolFile(t, "provider-openstack", "env", "provider-openstack")
	p := project.Open(t, lab.Get(t))
	// A destroy retries a refused removal for ten minutes by default. The shorter limit must
	// still let one that is allowed finish, so it follows how slow the machine is.
	start := time.Now()
	p.State()
	patience := min(max(15*time.Second, 10*time.Since(start)), 90*time.Second).Round(time.Second)
	return stuck.Scene{
		Cloud: "openstack",
		Env:   append(p.Env(), "TF_VAR_external_network_id="+p.Public()),
		Files: func(withCleanup bool) map[string]string { return files(withCleanup, patience) },
		Leak:  func(w *harness.Workspace) sweep.Values { return Leak(p, w, "demo") },
		Story: "A Service gets a load balancer with no health monitor, a floating IP and a security group, and its node a pod route, " +
			"named as the cloud controller names them. The cloud is real Keystone, Neutron and Octavia; no controller or machine runs.",
		// The provider hides Neutron's 409, and says only that it gave up.
		Refusal: "Error waiting for openstack_networking_router_interface_v2",
		State:   p.State,
	}
}

func files(withCleanup bool, patience time.Duration) map[string]string {
	if withCleanup {
		return map[string]string{"network.tf": network, "cleanup.tf": cleanup, "nodes.tf": nodes}
	}
	impatient := strings.Replace(network, "10m", patience.String(), 1)
	direct := strings.Replace(nodes, "kubesweep_openstack_cleanup.this.subnet_ids[0]", "openstack_networking_subnet_v2.nodes.id", 1)
	return map[string]string{"network.tf": impatient, "nodes.tf": direct}
}

// Leak does to a workspace's network and first node what a cluster with one Service does, and
// returns the arguments that sweep it.
func Leak(p *project.Project, w *harness.Workspace, cluster string) sweep.Values {
	net := project.Network{ID: w.Output("network_id"), Subnet: w.Output("subnet_id"), Router: w.Output("router_id")}
	address := w.Output("node_address")
	web := project.Service{Cluster: cluster, Name: "web", Nodes: []string{address}}
	p.Expose(net, web)
	p.ServiceGroup(web, w.Output("node_port_id"))
	p.Route(net.Router, "10.244.0.0/24", address)
	return sweep.Values{"cluster_name": {cluster}, "network_id": {net.ID}, "pod_cidrs": {"10.244.0.0/16"}}
}
