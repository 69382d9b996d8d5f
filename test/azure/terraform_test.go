package azure_test

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/arm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/controller"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/estate"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/scene"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

const requireKubesweep = `terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}
`

// The controller lost a race for kubernetes-internal, and the rival is still at work during the
// destroy: it changes the pools between the sweep's read and each of its first two writes.
func TestDestroySucceedsFirstTimeDespiteARival(t *testing.T) {
	t.Parallel()
	cloud := startCloud(t, arm.Options{})
	w := world{Cluster: estate.At(t, cloud, "shop", "kubernetes"), t: t}
	stuck.FirstTry(t, func(t harness.T) stuck.Scene {
		staged := scene.On(t, cloud)
		leak := staged.Leak
		staged.Leak = func(space *harness.Workspace) sweep.Values {
			arguments := leak(space)
			w.beforeWrites(w.InternalBalancer(), 2, func(int64) *arm.Error {
				w.Edit(w.Pool(w.InternalBalancer()), func(arm.Object) {})
				return nil
			})
			return arguments
		}
		return staged
	}, harness.Terraform)
	conflicts := 0
	for _, call := range cloud.Calls() {
		if call.Status == http.StatusPreconditionFailed && strings.Contains(call.UserAgent, "kubesweep") {
			conflicts++
		}
	}
	if conflicts != 2 {
		t.Errorf("the sweep met %d conflicts, want 2", conflicts)
	}
}

func TestDestroySucceedsFirstTimeWithOpenTofu(t *testing.T) {
	t.Parallel()
	stuck.FirstTry(t, scene.Stage, harness.OpenTofu)
}

func TestRescueByCommand(t *testing.T) {
	t.Parallel()
	stuck.RescueByCommand(t, scene.Stage, harness.Terraform)
}

func TestRescueByAction(t *testing.T) {
	t.Parallel()
	stuck.RescueByAction(t, scene.Stage)
}

// The user's address is in another group, and the controller's is stranded in the node group.
func TestStrandedIPNoLongerBlocksTheGroup(t *testing.T) {
	t.Parallel()
	cloud := startCloud(t, arm.Options{})
	c := estate.New(t, cloud, "addresses", "kubernetes")
	c.Put(c.ID(arm.PublicIP, "ingress"), nil)
	want := harness.State(cloud.State())

	space := harness.NewWorkspace(t, harness.Terraform, scene.Env(t, cloud)...)
	group := `
terraform {
  required_providers {
    azurerm   = { source = "hashicorp/azurerm" }
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}
provider "azurerm" {
  features {}
}
resource "azurerm_resource_group" "nodes" {
  name     = "nodes"
  location = "eastus"
}
`
	space.Write("main.tf", group)
	space.Init()
	space.Apply().Must(t)

	c.Group = "nodes"
	node := c.AddMachine("node-0")
	control := controller.Start(c, []estate.Machine{node})
	service := control.Service("web")
	control.Ensure(service)
	stranded := moveToUsersIP(c, service, func(annotations ...string) { control.Ensure(controller.Annotate(service, annotations...)) })
	c.RemoveMachine(node)
	if *harness.Long {
		// azurerm takes ten minutes to give up, whatever the group's time-out.
		space.Destroy().Exits(t, 1, "still contains Resources", stranded)
	}

	space.Write("cleanup.tf", `
resource "kubesweep_azure_cleanup" "this" {
  cluster_name               = "kubernetes"
  resource_group_name        = azurerm_resource_group.nodes.name
  extra_resource_group_names = ["addresses"]
  network_security_group_ids = ["`+c.SecurityGroup+`"]
}`)
	space.Apply().Must(t)
	space.Destroy().Must(t, "Swept cluster", path.Base(stranded))
	harness.State(cloud.State()).Require(t, want)
}

func (w world) workspace(configuration string) *harness.Workspace {
	w.t.Helper()
	space := harness.NewWorkspace(w.t, harness.Terraform, scene.Env(w.t, w.Cloud)...)
	space.Write("main.tf", requireKubesweep+configuration)
	space.Init()
	return space
}

func TestOnlyDeleteWritesAndNotUnderALiveCluster(t *testing.T) {
	w := newWorld(t)
	w.Leak(api)
	node, disk := w.AddMachine("node-0", w.Pool(w.InternalBalancer())), w.LeakDisk("data")
	space := w.workspace(`
resource "kubesweep_azure_cleanup" "this" {
  cluster_name        = "c1"
  resource_group_name = "shop"
  cluster_wait        = "0s"
}
data "kubesweep_azure_leftovers" "this" {
  cluster_name        = "c1"
  resource_group_name = "shop"
}
locals { seen = data.kubesweep_azure_leftovers.this }
output "seen" {
  value = join(" ", [kubesweep_azure_cleanup.this.subscription_id, local.seen.cluster_state], local.seen.leftovers[*].name, local.seen.kept[*].opt_in)
}`)
	space.Apply().Must(t, arm.Subscription+" running c1-internal volumes")
	space.Apply("-replace=kubesweep_azure_cleanup.this").Exits(t, 1, "still running", "node-0")
	w.RemoveMachine(node)
	space.Run("plan", "-destroy").Must(t, "c1-internal")
	if writes := w.writes(); len(writes) > 0 {
		t.Fatalf("got the writes %+v", writes)
	}
	want := w.without(w.InternalBalancer(), disk)
	space.With("KUBESWEEP_INCLUDE=volumes").Destroy().Must(t, "Swept cluster")
	w.state().Require(t, want)
}

func TestMissingGroupWarnsAndDenialFails(t *testing.T) {
	w := newWorld(t)
	space := w.workspace(`
resource "kubesweep_azure_cleanup" "this" {
  cluster_name        = "kubernetes"
  resource_group_name = "made-later"
}
data "kubesweep_azure_leftovers" "this" {
  cluster_name        = "kubernetes"
  resource_group_name = "made-later"
}`)
	space.Apply().Must(t, "Warning", "made-later does not exist")
	w.AddGroup("made-later")
	w.Cloud.Permit(func(_ arm.Call, action string) bool { return action != arm.PublicIP+"/read" })
	space.Run("plan").Exits(t, 1, arm.PublicIP+"/read")
	space.Destroy("-refresh=false").Exits(t, 1, arm.PublicIP+"/read")
	w.Cloud.Permit(nil)
	w.Delete(arm.GroupID("made-later"))
	space.Destroy().Must(t)
}

func TestBadArgumentsFailAtValidate(t *testing.T) {
	w := newWorld(t)
	space := w.workspace(`
resource "kubesweep_azure_cleanup" "this" {
  cluster_name               = "c*"
  resource_group_name        = "shop/../other"
  extra_resource_group_names = [""]
  network_security_group_ids = ["nodes"]
  route_table_ids            = ["` + w.SecurityGroup + `"]
  pod_cidrs                  = ["10.244.0.0"]
  include                    = ["everything"]
}`)
	result := space.Run("validate").Exits(t, 1, "wildcards", "shop/../other", "not a CIDR range", "private_link_connections")
	if count := strings.Count(result.Stderr, "Error: "); count != 7 || len(w.Cloud.Calls()) > 0 {
		t.Errorf("want 7 errors and no request, but %s", result)
	}
}
