package aws

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/ccm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

func TestExampleStacks(t *testing.T) {
	t.Parallel()
	// Each lists its states in the order of applying.
	for _, folders := range [][]string{
		{"aws-self-managed"}, {"aws-module"}, {"aws-separate-states/network", "aws-separate-states/cluster"},
	} {
		t.Run(folders[0], func(t *testing.T) {
			t.Parallel()
			account := moto.NewAccount(t)
			empty := account.State()
			var states []*harness.Workspace
			for _, folder := range folders {
				w := harness.NewWorkspace(t, harness.Terraform, append(account.Env(), "TF_VAR_ami="+moto.Image)...)
				w.Copy("examples/stacks/" + folder)
				w.Init()
				w.Apply().Must(t)
				states = append(states, w)
			}

			n := &moto.Network{Account: account, VPC: states[0].Output("vpc_id")}
			harness.Check(t, json.Unmarshal([]byte(states[0].Run("output", "-json", "subnet_ids").Must(t).Stdout), &n.Subnets))
			for key := range account.State() {
				if strings.HasPrefix(key, "i-") {
					leakBoth(n, ccm.New(n, sceneCluster, key))
					break
				}
			}

			states[len(states)-1].Destroy().Must(t, "Swept cluster")
			if len(states) > 1 {
				states[0].Destroy().Must(t)
			}
			account.State().Require(t, empty)
		})
	}
}
