package azure_test

import (
	"crypto/rand"
	"crypto/rsa"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/arm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/controller"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/estate"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/scene"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// runExample applies an example as it stands, leaks, and requires the destroy to leave nothing.
func runExample(t *testing.T, folder string, leak func(estate.Cluster), env ...string) {
	t.Helper()
	t.Parallel()
	cloud := startCloud(t, arm.Options{})
	space := harness.NewWorkspace(t, harness.Terraform, scene.Env(t, cloud)...).With("TF_VAR_location=" + arm.Location).With(env...)
	space.Copy("examples/stacks/" + folder)
	space.Init()
	space.Apply().Must(t)
	cluster := estate.At(t, cloud, "demo", "demo")
	cluster.Subnet = space.Output("subnet_id")
	leak(cluster)
	space.Destroy().Must(t, "Swept cluster")
	harness.State(cloud.State()).Require(t, harness.State{})
}

// The machines still run when the destroy begins, so it succeeds only if the wiring is right.
func TestSelfManagedExample(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	harness.Check(t, err)
	key, err := ssh.NewPublicKey(&private.PublicKey)
	harness.Check(t, err)
	runExample(t, "azure-self-managed", func(c estate.Cluster) {
		node := estate.Machine{
			ID: c.ID(arm.Machine, "node-0"), Name: "node-0",
			Address: c.Cloud.Get(c.ID(arm.Interface, "node-0/ipConfigurations/primary")).Text("properties.privateIPAddress"),
		}
		control := controller.Start(c, []estate.Machine{node})
		control.Ensure(control.Service("web"), control.Service("api", controller.Internal))
		control.Route(node, "10.244.0.0/24")
	}, "TF_VAR_ssh_public_key="+string(ssh.MarshalAuthorizedKey(key)))
}

// AKS takes its node group along, so what remains to sweep is in the user's own group.
func TestAKSExample(t *testing.T) {
	runExample(t, "azure-aks", func(c estate.Cluster) {
		c.Name, c.Group = "kubernetes", "demo-nodes"
		c.SecurityGroup = c.Put(c.ID(arm.SecurityGroup, "aks-agentpool"), nil)
		nodes := c.Instances(c.AddScaleSet("aks-system", 1))
		control := controller.Start(c, nodes)
		control.Ensure(control.Service("web"), control.Service("api", controller.Internal))
		control.Route(nodes[0], "10.244.0.0/24")
	})
}
