package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func kubernetesBlock() schema.SingleNestedBlock {
	return schema.SingleNestedBlock{
		MarkdownDescription: "How to reach a running cluster, with the arguments of the hashicorp/kubernetes provider. " +
			"Only `orphans_only` uses it. If it refers to the cluster's attributes, put it in an aliased provider: " +
			"the cluster depends on the cleanup resource, so that resource's provider cannot depend on the cluster.",
		Attributes: map[string]schema.Attribute{
			"host":                     text("The API server's URL. Defaults to `KUBE_HOST`."),
			"username":                 text("The user for basic authentication. Defaults to `KUBE_USER`."),
			"password":                 secret("The password for basic authentication. Defaults to `KUBE_PASSWORD`."),
			"insecure":                 flag("Skips the check of the server's certificate. Defaults to `KUBE_INSECURE`."),
			"tls_server_name":          text("The name to expect in the server's certificate. Defaults to `KUBE_TLS_SERVER_NAME`."),
			"client_certificate":       text("The client's certificate, in PEM. Defaults to `KUBE_CLIENT_CERT_DATA`."),
			"client_key":               secret("The client's private key, in PEM. Defaults to `KUBE_CLIENT_KEY_DATA`."),
			"cluster_ca_certificate":   text("The certificates that vouch for the server, in PEM. Defaults to `KUBE_CLUSTER_CA_CERT_DATA`."),
			"config_path":              text("A kubeconfig file. Defaults to `KUBE_CONFIG_PATH`; `KUBECONFIG` is not read."),
			"config_paths":             texts("Kubeconfig files to merge, if `config_path` is not set. Defaults to `KUBE_CONFIG_PATHS`."),
			"config_context":           text("The kubeconfig's context to use. Defaults to `KUBE_CTX`, then to the current one."),
			"config_context_auth_info": text("The kubeconfig's user to use. Defaults to `KUBE_CTX_AUTH_INFO`."),
			"config_context_cluster":   text("The kubeconfig's cluster to use. Defaults to `KUBE_CTX_CLUSTER`."),
			"token":                    secret("A bearer token. Defaults to `KUBE_TOKEN`."),
			"proxy_url":                text("A proxy for requests to the cluster. Defaults to `KUBE_PROXY_URL`."),
		},
		Blocks: map[string]schema.Block{
			"exec": schema.ListNestedBlock{
				MarkdownDescription: "A program that prints credentials, such as `aws eks get-token` or `kubelogin`.",
				Validators:          []validator.List{listvalidator.SizeAtMost(1)},
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"api_version": schema.StringAttribute{
						Required: true, MarkdownDescription: "The version of its output, such as `client.authentication.k8s.io/v1beta1`.",
					},
					"command": schema.StringAttribute{Required: true, MarkdownDescription: "The program."},
					"args":    texts("Its arguments."),
					"env": schema.MapAttribute{
						Optional: true, ElementType: types.StringType, MarkdownDescription: "Additions to its environment.",
					},
				}},
			},
		},
	}
}
