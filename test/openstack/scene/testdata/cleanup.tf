resource "kubesweep_openstack_cleanup" "this" {
  cluster_name = "demo"
  network_id   = openstack_networking_network_v2.this.id
  subnet_ids   = [openstack_networking_subnet_v2.nodes.id]
  pod_cidrs    = ["10.244.0.0/16"]
  depends_on   = [openstack_networking_router_interface_v2.nodes]
}
