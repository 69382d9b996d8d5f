resource "azurerm_linux_virtual_machine" "node" {
  count                 = length(azurerm_network_interface.node)
  name                  = "node-${count.index}"
  resource_group_name   = azurerm_resource_group.this.name
  location              = var.location
  size                  = "Standard_D2s_v5"
  network_interface_ids = [azurerm_network_interface.node[count.index].id]
  admin_username        = "kube"

  admin_ssh_key {
    username   = "kube"
    public_key = var.ssh_public_key
  }

  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Standard_LRS"
  }

  source_image_reference {
    publisher = "Canonical"
    offer     = "ubuntu-24_04-lts"
    sku       = "server"
    version   = "latest"
  }
}
