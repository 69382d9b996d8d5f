output "subnet_id" {
  value = azurerm_subnet.nodes.id
}
