data "kubesweep_azure_leftovers" "prod" {
  cluster_name        = "prod"
  resource_group_name = "prod-nodes"
}

output "would_delete" {
  value = { for o in data.kubesweep_azure_leftovers.prod.leftovers : o.id => o.reason }
}

output "would_still_block" {
  value = [for o in data.kubesweep_azure_leftovers.prod.kept : o.id if o.blocking]
}
