variable "cluster_name" {
  description = "The name of the AKS cluster."
  type        = string
  default     = "demo"
}

variable "location" {
  description = "The Azure region."
  type        = string
  default     = "westeurope"
}
