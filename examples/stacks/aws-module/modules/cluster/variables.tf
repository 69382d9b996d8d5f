variable "cluster_name" {
  description = "The cluster ID that the cloud controller is given."
  type        = string
}

variable "ami" {
  description = "The machine image of the nodes."
  type        = string
}

variable "vpc_id" {
  description = "The cluster's VPC."
  type        = string
}

variable "subnet_ids" {
  description = "The subnets of the nodes."
  type        = list(string)
}

variable "sweep_before" {
  description = "IDs of whatever else a leftover can block, such as the internet gateway and public subnets. They are destroyed after the sweep."
  type        = list(string)
  default     = []
}
