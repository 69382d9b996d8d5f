variable "network_name" {
  description = "The Name tag of the VPC, by which the cluster's configuration finds it."
  type        = string
  default     = "shared"
}
