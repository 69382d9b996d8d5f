# terraform apply -invoke=action.kubesweep_openstack_sweep.prod
action "kubesweep_openstack_sweep" "prod" {
  config {
    cluster_name = "prod"
    network_id   = "5d9f3c1e-7b2a-4e68-9c40-1f8a6b3d2e75"
  }
}
