// Command terraform-provider-kubesweep serves the provider to Terraform and OpenTofu.
package main

import (
	"context"
	"flag"
	"log"

	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, for use with a debugger")
	flag.Parse()

	serve := func() framework.Provider { return provider.New(version, provider.Platforms()) }
	options := providerserver.ServeOpts{Address: "registry.terraform.io/kubesweep/kubesweep", Debug: *debug}
	if err := providerserver.Serve(context.Background(), serve, options); err != nil {
		log.Fatal(err)
	}
}
