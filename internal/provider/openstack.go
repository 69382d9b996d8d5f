package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/openstack"
)

func openstackPlatform() Platform {
	return NewPlatform[openstack.Config](openstack.Cloud(), schema.SingleNestedBlock{})
}
