package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/provider"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// deleteResource asks the provider to destroy the cleanup resource, as Terraform would.
func deleteResource(ctx context.Context, cloud sweep.Cloud, o order) error {
	attributes := map[string]string{"cluster_name": o.Request.ClusterName, cloud.Account: o.Account}
	for _, argument := range cloud.Scope {
		if argument.Required {
			attributes[argument.Name] = o.Request.Scope.One(argument.Name)
		}
	}
	state, err := json.Marshal(attributes)
	if err != nil {
		return err
	}
	server := providerserver.NewProtocol6(provider.New("bench", provider.Platforms()))()
	configured, err := server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: &tfprotov6.DynamicValue{JSON: []byte("{}")}})
	if err != nil {
		return err
	}
	null := &tfprotov6.DynamicValue{JSON: []byte("null")}
	applied, err := server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: "kubesweep_" + cloud.Name + "_cleanup", PriorState: &tfprotov6.DynamicValue{JSON: state}, PlannedState: null, Config: null,
	})
	if err != nil {
		return err
	}
	for _, diagnostic := range append(configured.Diagnostics, applied.Diagnostics...) {
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
			return fmt.Errorf("%s: %s", diagnostic.Summary, diagnostic.Detail)
		}
	}
	return nil
}
