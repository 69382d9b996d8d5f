terraform {
  required_providers {
    azurerm   = { source = "hashicorp/azurerm", version = "~> 4.0" }
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}
