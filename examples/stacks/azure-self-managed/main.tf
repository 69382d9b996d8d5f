resource "kubesweep_azure_cleanup" "this" {
  cluster_name        = var.cluster_name
  resource_group_name = azurerm_resource_group.this.name
  subnet_ids          = [azurerm_subnet.nodes.id]

  # The controller writes rules and routes into these. Only its entries are removed.
  network_security_group_ids = [azurerm_network_security_group.nodes.id]
  route_table_ids            = [azurerm_route_table.pods.id]
  pod_cidrs                  = ["10.244.0.0/16"]
}

resource "azurerm_network_interface" "node" {
  count                 = 2
  name                  = "node-${count.index}"
  resource_group_name   = azurerm_resource_group.this.name
  location              = var.location
  ip_forwarding_enabled = true

  ip_configuration {
    name                          = "primary"
    primary                       = true
    subnet_id                     = kubesweep_azure_cleanup.this.subnet_ids[0] # destroys the nodes before the sweep
    private_ip_address_allocation = "Dynamic"
  }
}
