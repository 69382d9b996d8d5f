package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/azure"
)

func azurePlatform() Platform {
	return NewPlatform[azure.Config](azure.Cloud(), schema.SingleNestedBlock{})
}
