resource "openstack_compute_instance_v2" "node" {
  count       = length(openstack_networking_port_v2.node)
  name        = openstack_networking_port_v2.node[count.index].name
  image_name  = var.image_name
  flavor_name = var.flavor_name

  network {
    port = openstack_networking_port_v2.node[count.index].id
  }
}
