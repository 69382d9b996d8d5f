provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "this" {
  name     = var.cluster_name
  location = var.location
}

resource "azurerm_virtual_network" "this" {
  name                = var.cluster_name
  resource_group_name = azurerm_resource_group.this.name
  location            = var.location
  address_space       = ["10.1.0.0/16"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = azurerm_resource_group.this.name
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.1.0.0/20"]
}

resource "azurerm_route_table" "pods" {
  name                = "pods"
  resource_group_name = azurerm_resource_group.this.name
  location            = var.location
}

resource "azurerm_subnet_route_table_association" "nodes" {
  subnet_id      = azurerm_subnet.nodes.id
  route_table_id = azurerm_route_table.pods.id
}
