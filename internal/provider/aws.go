package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/aws"
)

func awsPlatform() Platform {
	return NewPlatform[aws.Config](aws.Cloud(), schema.SingleNestedBlock{})
}
