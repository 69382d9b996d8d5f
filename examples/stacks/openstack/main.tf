resource "kubesweep_openstack_cleanup" "this" {
  cluster_name = var.cluster_name
  network_id   = openstack_networking_network_v2.this.id
  subnet_ids   = [openstack_networking_subnet_v2.nodes.id]
  pod_cidrs    = ["10.244.0.0/16"]

  # Floating IPs and pod routes block the router's interface, not only the subnet.
  depends_on = [openstack_networking_router_interface_v2.nodes]
}

resource "openstack_networking_port_v2" "node" {
  count      = 2
  name       = "${var.cluster_name}-node-${count.index}"
  network_id = openstack_networking_network_v2.this.id

  fixed_ip {
    subnet_id = kubesweep_openstack_cleanup.this.subnet_ids[0] # destroys the nodes before the sweep
  }
}
