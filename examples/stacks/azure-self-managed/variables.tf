variable "cluster_name" {
  description = "The cloud controller's --cluster-name."
  type        = string
  default     = "demo"
}

variable "location" {
  description = "The Azure region."
  type        = string
  default     = "westeurope"
}

variable "ssh_public_key" {
  description = "The public key of the nodes' administrator."
  type        = string
}
