package aws

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/provider"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// onlyItem matches a list of one object with these fields, given as name and value in turn.
func onlyItem(pairs ...string) knownvalue.Check {
	fields := map[string]knownvalue.Check{}
	for name, value := range with(nil, pairs...) {
		fields[name] = knownvalue.StringExact(value)
	}
	return knownvalue.ListExact([]knownvalue.Check{knownvalue.ObjectPartial(fields)})
}

func TestAcceptance(t *testing.T) {
	w := newWorld(t)
	nodes, group := w.Group("nodes", "Managed by Terraform", nil), elbGroup(w.Network, cluster, "web", owned(cluster))
	rule, volume := w.Ingress(nodes, moto.Everything(group)), w.Volume(claimTags(cluster, "data"))
	w.Volume(claimTags("c10", "data"))
	before := w.State()
	for _, entry := range append(w.Env(), "TF_ACC_TERRAFORM_PATH="+harness.Tool(t, harness.Terraform)) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}

	const sweeper, found = "kubesweep_aws_cleanup.this", "data.kubesweep_aws_leftovers.this"
	config := func(include string) string {
		arguments := fmt.Sprintf("cluster_name = %q\nvpc_id = %q\nkeep = [%q, null]\ninclude = [%s]\n", cluster, w.VPC, nodes, include)
		return `resource "kubesweep_aws_cleanup" "this" {` + "\n" + arguments + "}\n" +
			`data "kubesweep_aws_leftovers" "this" {` + "\n" + arguments + "}\n"
	}
	expect := func(address, attribute string, check knownvalue.Check) statecheck.StateCheck {
		return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), check)
	}
	unchanged := func() { w.State().Require(t, before) }
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"kubesweep": providerserver.NewProtocol6WithError(provider.New(harness.Version, provider.Platforms())),
		},
		Steps: []resource.TestStep{
			{Config: config(""), PostApplyFunc: unchanged, ConfigStateChecks: []statecheck.StateCheck{
				expect(sweeper, "account_id", knownvalue.StringExact(w.ID)),
				expect(sweeper, "region", knownvalue.StringExact(moto.Region)),
				expect(found, "cluster_state", knownvalue.StringExact(string(sweep.Gone))),
				expect(found, "leftovers", onlyItem("kind", "security_group", "id", group, "owner", "default/web")),
				expect(found, "references", onlyItem("kind", "security_group_rule", "id", rule, "holder_id", nodes, "target_id", group)),
			}},
			{Config: config(`"volumes"`), PostApplyFunc: unchanged, ConfigPlanChecks: resource.ConfigPlanChecks{
				PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(sweeper, plancheck.ResourceActionUpdate)},
			}},
		},
	})
	w.State().Require(t, before.Without(t, group, rule, volume))
}
