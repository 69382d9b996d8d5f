resource "openstack_networking_network_v2" "this" {
  name = var.cluster_name
}

resource "openstack_networking_subnet_v2" "nodes" {
  name       = var.cluster_name
  network_id = openstack_networking_network_v2.this.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_router_v2" "this" {
  name                = var.cluster_name
  external_network_id = var.external_network_id
}

resource "openstack_networking_router_interface_v2" "nodes" {
  router_id = openstack_networking_router_v2.this.id
  subnet_id = openstack_networking_subnet_v2.nodes.id
}
