resource "kubesweep_azure_cleanup" "this" {
  cluster_name               = "kubernetes"
  resource_group_name        = azurerm_resource_group.this.name
  network_security_group_ids = [azurerm_network_security_group.nodes.id]
  subnet_ids                 = [azurerm_subnet.nodes.id]
}
