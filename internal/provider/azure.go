package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/azure"
)

func azurePlatform() Platform {
	subscription := text("The subscription. Defaults to `ARM_SUBSCRIPTION_ID`, then to the Azure CLI's.")
	subscription.Validators = check(unlessEmpty(azure.CheckSubscriptionID))
	host := text("The host that lists a private cloud's endpoints. Overrides `environment`. Defaults to `ARM_METADATA_HOSTNAME`.")
	host.Validators = check(unlessEmpty(azure.CheckMetadataHost))

	return NewPlatform[azure.Config](azure.Cloud(), schema.SingleNestedBlock{
		MarkdownDescription: "How to sign in to Azure, with the arguments and variables of the hashicorp/azurerm provider. " +
			"The first that is configured is used: certificate, secret, OIDC, managed identity, Azure CLI.",
		Attributes: map[string]schema.Attribute{
			"subscription_id":             subscription,
			"metadata_host":               host,
			"tenant_id":                   text("The tenant. Defaults to `ARM_TENANT_ID`."),
			"auxiliary_tenant_ids":        texts("Other tenants that hold linked resources. Defaults to `ARM_AUXILIARY_TENANT_IDS`, split at `;`."),
			"environment":                 text("`public`, `usgovernment` or `china`. Defaults to `ARM_ENVIRONMENT`, then to `public`."),
			"client_id":                   text("The application or managed identity. Defaults to `ARM_CLIENT_ID`."),
			"client_id_file_path":         text("A file that holds the client ID. Defaults to `ARM_CLIENT_ID_FILE_PATH`."),
			"client_secret":               secret("The application's secret. Defaults to `ARM_CLIENT_SECRET`."),
			"client_secret_file_path":     text("A file that holds the secret. Defaults to `ARM_CLIENT_SECRET_FILE_PATH`."),
			"client_certificate":          secret("A PKCS#12 archive, in base64. Defaults to `ARM_CLIENT_CERTIFICATE`."),
			"client_certificate_path":     text("A PKCS#12 file. Defaults to `ARM_CLIENT_CERTIFICATE_PATH`."),
			"client_certificate_password": secret("The archive's password. Defaults to `ARM_CLIENT_CERTIFICATE_PASSWORD`."),
			"use_oidc":                    flag("Allows signing in with an OIDC token. Defaults to `ARM_USE_OIDC`."),
			"oidc_token":                  secret("The OIDC token. Defaults to `ARM_OIDC_TOKEN`."),
			"oidc_token_file_path":        text("A file that holds the OIDC token. Defaults to `ARM_OIDC_TOKEN_FILE_PATH`."),
			"oidc_request_url": text("Where to request an OIDC token. " +
				"Defaults to `ARM_OIDC_REQUEST_URL`, `ACTIONS_ID_TOKEN_REQUEST_URL` or `SYSTEM_OIDCREQUESTURI`."),
			"oidc_request_token": secret("The bearer token for that request. " +
				"Defaults to `ARM_OIDC_REQUEST_TOKEN`, `ACTIONS_ID_TOKEN_REQUEST_TOKEN` or `SYSTEM_ACCESSTOKEN`."),
			"ado_pipeline_service_connection_id": text("The Azure DevOps service connection for that request. " +
				"Defaults to `ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID`."),
			"use_aks_workload_identity": flag("Allows signing in as an AKS pod's workload identity. Defaults to `ARM_USE_AKS_WORKLOAD_IDENTITY`."),
			"use_msi":                   flag("Allows signing in as the machine's managed identity. Defaults to `ARM_USE_MSI`."),
			"msi_endpoint":              text("Another token endpoint for the managed identity. Defaults to `ARM_MSI_ENDPOINT`."),
			"msi_api_version":           text("The API version of `msi_endpoint`. Defaults to `ARM_MSI_API_VERSION`, then to `2018-02-01`."),
			"use_cli":                   flag("Allows signing in with the Azure CLI. Defaults to `ARM_USE_CLI`, then to `true`."),
		},
	})
}

// unlessEmpty accepts "", which azurerm reads as unset.
func unlessEmpty(c checker) checker {
	return func(value string) error {
		if value == "" {
			return nil
		}
		return c(value)
	}
}
