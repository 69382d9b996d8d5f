variable "cluster_name" {
  description = "The cluster ID that the cloud controller is given."
  type        = string
  default     = "demo"
}

variable "ami" {
  description = "The machine image of the nodes."
  type        = string
}

variable "network_name" {
  description = "The Name tag of the VPC, by which the cluster's configuration finds it."
  type        = string
  default     = "shared"
}
