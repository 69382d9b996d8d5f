//go:build pins

// Package pins holds the module graph steady until every importer exists.
package pins

import (
	_ "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	_ "github.com/kubesweep/terraform-provider-kubesweep/internal/pins"
	_ "k8s.io/client-go/kubernetes/fake"
	_ "k8s.io/cloud-provider-aws/pkg/providers/v1"
	_ "sigs.k8s.io/cloud-provider-azure/pkg/provider"
)
