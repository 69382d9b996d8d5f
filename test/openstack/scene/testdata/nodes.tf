# The lab has no Nova, so the node is the port that a server would have.
resource "openstack_networking_port_v2" "node" {
  network_id   = openstack_networking_network_v2.this.id
  device_owner = "compute:nova"
  device_id    = "5e77e700-0000-4000-8000-000000000001"

  fixed_ip {
    subnet_id = kubesweep_openstack_cleanup.this.subnet_ids[0]
  }
}

output "node_port_id" {
  value = openstack_networking_port_v2.node.id
}

output "node_address" {
  value = openstack_networking_port_v2.node.all_fixed_ips[0]
}
