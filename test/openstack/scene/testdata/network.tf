terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}

variable "external_network_id" {
  type = string
}

resource "openstack_networking_network_v2" "this" {
  name = "demo"
}

resource "openstack_networking_subnet_v2" "nodes" {
  network_id = openstack_networking_network_v2.this.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_router_v2" "this" {
  name                = "demo"
  external_network_id = var.external_network_id
}

resource "openstack_networking_router_interface_v2" "nodes" {
  router_id = openstack_networking_router_v2.this.id
  subnet_id = openstack_networking_subnet_v2.nodes.id

  timeouts {
    delete = "10m"
  }
}

output "network_id" {
  value = openstack_networking_network_v2.this.id
}

output "subnet_id" {
  value = openstack_networking_subnet_v2.nodes.id
}

output "router_id" {
  value = openstack_networking_router_v2.this.id
}
