locals {
  # Chosen here, because reading it from the cluster would be a cycle.
  node_resource_group = "${var.cluster_name}-nodes"
}

resource "kubesweep_azure_cleanup" "this" {
  cluster_name        = "kubernetes" # what AKS calls every cluster in its controller
  resource_group_name = local.node_resource_group
  subnet_ids          = [azurerm_subnet.nodes.id]

  # Where Services may put public IPs, by annotation. Once AKS has deleted its load balancer,
  # nothing links them to the cluster: they are reported, and go only with include = ["unscoped"].
  extra_resource_group_names = [azurerm_resource_group.this.name]

  route_table_ids = [azurerm_route_table.pods.id]
  pod_cidrs       = ["10.244.0.0/16"]
}

resource "azurerm_kubernetes_cluster" "this" {
  name                = var.cluster_name
  dns_prefix          = var.cluster_name
  resource_group_name = azurerm_resource_group.this.name
  location            = var.location
  node_resource_group = local.node_resource_group

  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D2s_v5"
    node_count     = 2
    vnet_subnet_id = kubesweep_azure_cleanup.this.subnet_ids[0] # destroys the cluster before the sweep
  }

  network_profile {
    network_plugin = "kubenet"
    pod_cidr       = "10.244.0.0/16"
  }

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.cluster.id]
  }

  depends_on = [azurerm_subnet_route_table_association.nodes, azurerm_role_assignment.network]
}
