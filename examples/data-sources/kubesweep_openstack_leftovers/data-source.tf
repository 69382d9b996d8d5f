data "kubesweep_openstack_leftovers" "prod" {
  cluster_name = "prod"
  network_id   = "5d9f3c1e-7b2a-4e68-9c40-1f8a6b3d2e75"
}

output "would_delete" {
  value = { for o in data.kubesweep_openstack_leftovers.prod.leftovers : o.id => o.reason }
}

output "would_still_block" {
  value = [for o in data.kubesweep_openstack_leftovers.prod.kept : o.id if o.blocking]
}
