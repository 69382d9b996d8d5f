package openstack_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/fake"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/lab"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/project"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/record"
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/scene"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

func TestDestroy(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(t *testing.T){
		"first try with Terraform":    func(t *testing.T) { stuck.FirstTry(t, scene.Stage, harness.Terraform) },
		"first try with OpenTofu":     func(t *testing.T) { stuck.FirstTry(t, scene.Stage, harness.OpenTofu) },
		"rescued by the command line": func(t *testing.T) { stuck.RescueByCommand(t, scene.Stage, harness.Terraform) },
		"rescued by the action":       func(t *testing.T) { stuck.RescueByAction(t, scene.Stage) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lab.Require(t)
			test(t)
		})
	}
}

func TestTheExampleStack(t *testing.T) {
	t.Parallel()
	p := project.Open(t, lab.Require(t))
	empty := p.State()
	w := harness.NewWorkspace(t, harness.Terraform, append(p.Env(), "TF_VAR_external_network_id="+p.Public())...)
	w.Copy("examples/stacks/openstack")
	// The lab has no Nova, so the nodes are only their ports.
	w.Write("nodes.tf", `
output "router_id"    { value = openstack_networking_router_v2.this.id }
output "node_port_id" { value = openstack_networking_port_v2.node[0].id }
output "node_address" { value = openstack_networking_port_v2.node[0].all_fixed_ips[0] }
`)
	w.Init()
	w.Apply().Must(t)
	scene.Leak(p, w, "demo")
	w.Destroy().Must(t, `Swept cluster "demo": deleted 3 leftovers and removed 1 reference`)
	p.State().Require(t, empty)
}

// workspace returns a configuration that uses only this provider. In it, NETWORK is the world's.
func (w *world) workspace(config string, env ...string) *harness.Workspace {
	w.t.Helper()
	space := harness.NewWorkspace(w.t, harness.Terraform, env...)
	space.Write("main.tf", `
terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}
`+strings.ReplaceAll(config, "NETWORK", strconv.Quote(w.net.ID)))
	space.Init()
	return space
}

const (
	cleanupResource = `
resource "kubesweep_openstack_cleanup" "this" {
  cluster_name = "c1"
  network_id   = NETWORK
  cluster_wait = "0s"
}
`
	leftoversData = `
data "kubesweep_openstack_leftovers" "this" {
  cluster_name = "c1"
  network_id   = NETWORK
}

output "found" {
  value = join(" ", concat(
    [data.kubesweep_openstack_leftovers.this.cluster_state],
    [for l in data.kubesweep_openstack_leftovers.this.leftovers : "${l.kind}=${l.id}(${l.owner})"],
  ))
}
`
)

func TestAMissingNetworkFailsCreateWarnsAReadAndPassesDelete(t *testing.T) {
	onBoth(t, func(w *world) {
		space := w.workspace(cleanupResource, w.Env()...)
		space.Apply().Must(w.t)
		w.Demolish(w.net)
		space.Destroy().Must(w.t, "Destroy complete")
		space.Apply().Exits(w.t, 1, "network "+w.net.ID+" does not exist")
		w.workspace(leftoversData, w.Env()...).Apply().Must(w.t, "Warning", "Network "+w.net.ID+" does not exist")
	})
}

func TestALiveClusterIsReadButNotSwept(t *testing.T) {
	t.Parallel()
	w := inFake(t, fake.Options{})
	node, web := w.Machine(w.net), service("web")
	web.Nodes = []string{node.Address}
	lb := w.Expose(w.net, web)
	before := w.State()

	space := w.workspace(cleanupResource+leftoversData, w.Env()...)
	space.Apply().Must(t)
	want := fmt.Sprintf("running floating_ip=%s(default/web) load_balancer=%s(default/web)", lb.FloatingIP, lb.ID)
	if found := space.Output("found"); found != want {
		t.Fatalf("the data source found %q, want %q", found, want)
	}
	space.Apply("-replace=kubesweep_openstack_cleanup.this").Exits(t, 1, "still running", node.ID)
	w.State().Require(t, before)

	w.Delete(record.Port, node.Port)
	space.With("KUBESWEEP_KEEP="+lb.FloatingIP).Destroy().Must(t, "Swept cluster")
	w.State().Require(t, before.Without(t, node.Port, lb.ID))
}

func TestAnotherProjectsCredentialsCannotDestroyTheResource(t *testing.T) {
	t.Parallel()
	w := inFake(t, fake.Options{})
	w.Expose(w.net, service("web"))
	before, neighbour := w.State(), project.Open(t, w.Cloud)
	space := w.workspace(cleanupResource, w.Env()...)
	space.Apply().Must(t)
	space.With(neighbour.Env()...).Destroy().Exits(t, 1, w.ID, neighbour.ID)
	w.State().Require(t, before)
}

func TestTheProviderBlockSignsInAndKeepsItsSecret(t *testing.T) {
	t.Parallel()
	w := inFake(t, fake.Options{})
	lb := w.Expose(w.net, service("web"))
	want := w.State().Without(t, lb.IDs()...)
	log := filepath.Join(t.TempDir(), "log")
	space := w.workspace(fmt.Sprintf(`
provider "kubesweep" {
  openstack {
    auth_url  = %q
    user_name = %q
    password  = %q
    tenant_id = %q
  }
}
`, w.Cloud.AuthURL(), w.User, w.Password, w.ID)+cleanupResource, "TF_LOG=trace", "TF_LOG_PATH="+log)
	said := space.Apply().Must(t).String()
	state, stateErr := os.ReadFile(filepath.Join(space.Dir, "terraform.tfstate"))
	said += space.Destroy().Must(t).String()
	logged, logErr := os.ReadFile(log)
	harness.Check(t, errors.Join(stateErr, logErr))
	w.State().Require(t, want)
	mentions(t, string(state), w.ID)
	if all := said + string(state) + string(logged); strings.Contains(all, w.Password) || strings.Contains(all, w.Token) {
		t.Fatal("a secret reached the output, the state or the log")
	}
}
