# terraform apply -invoke=action.kubesweep_azure_sweep.prod
action "kubesweep_azure_sweep" "prod" {
  config {
    cluster_name        = "prod"
    resource_group_name = "prod-nodes"
  }
}
