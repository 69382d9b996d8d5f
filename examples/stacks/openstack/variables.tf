variable "cluster_name" {
  description = "The cloud controller's --cluster-name."
  type        = string
  default     = "demo"
}

variable "external_network_id" {
  description = "The network that floating IPs come from."
  type        = string
}

variable "image_name" {
  description = "The image of the nodes."
  type        = string
  default     = "debian-12"
}

variable "flavor_name" {
  description = "The flavor of the nodes."
  type        = string
  default     = "m1.medium"
}
