// Package aws tests the product on AWS, against strict moto and the real cloud controller.
package aws

import (
	_ "embed" // The configuration is in files that editors and terraform fmt understand.
	"strings"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/ccm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

var (
	//go:embed testdata/network.tf
	networkFile string
	//go:embed testdata/with_cleanup.tf
	withCleanupFile string
	//go:embed testdata/without_cleanup.tf
	withoutCleanupFile string
	//go:embed testdata/cluster/main.tf
	clusterModule string
)

// sceneCluster is the cluster's name in the files above.
const sceneCluster = "demo"

// Stage sets the scene of the cloud controller's two leaks.
func Stage(t harness.T) stuck.Scene {
	return scene(moto.NewAccount(t))
}

func scene(account *moto.Account) stuck.Scene {
	return stuck.Scene{
		Cloud: "aws", Env: account.Env(), State: account.State, Refusal: "DependencyViolation",
		Story: "The real AWS cloud controller serves two Services. One leaves its security group and a rule in the " +
			"nodes' group behind; the other switches to an NLB and strands its classic load balancer",
		Files: func(cleanup bool) map[string]string {
			files := map[string]string{"network.tf": networkFile, "cluster/main.tf": clusterModule, "cluster.tf": withoutCleanupFile}
			if cleanup {
				files["cluster.tf"] = withCleanupFile
			}
			return files
		},
		Leak: func(w *harness.Workspace) sweep.Values {
			network, node, _ := applied(account, w)
			leakBoth(network, ccm.New(network, sceneCluster, node))
			return sweep.Values{"cluster_name": {sceneCluster}, "vpc_id": {network.VPC}}
		},
	}
}

// applied reads what the scene's configuration made.
func applied(account *moto.Account, w *harness.Workspace) (network *moto.Network, node, nodeGroup string) {
	ids := strings.Fields(w.Output("ids"))
	return &moto.Network{Account: account, VPC: ids[0], Subnets: ids[3:]}, ids[1], ids[2]
}

func leakBoth(network *moto.Network, controller *ccm.Controller) {
	// Controllers before 1.32 stopped here when the nodes' group had no cluster tag.
	network.DeleteClassic(controller.Ensure(controller.Service("web")))

	api := controller.Service("api")
	controller.Ensure(api)
	controller.Ensure(ccm.AsNLB(api))
}
