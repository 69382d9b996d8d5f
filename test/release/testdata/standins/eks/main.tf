# Stands in for terraform-aws-modules/eks: its groups need only the VPC, and its cluster the subnets.
variable "name" { type = string }
variable "kubernetes_version" { type = string }
variable "vpc_id" { type = string }
variable "subnet_ids" { type = list(string) }
variable "addons" { type = map(object({ before_compute = optional(bool) })) }
variable "eks_managed_node_groups" { type = map(object({ instance_types = list(string), vpc_security_group_ids = list(string) })) }

resource "terraform_data" "groups" { input = [var.name, var.vpc_id] }
resource "terraform_data" "cluster" { input = [var.subnet_ids, var.eks_managed_node_groups, terraform_data.groups.id] }

output "node_security_group_id" { value = terraform_data.groups.id }
output "cluster_security_group_id" { value = terraform_data.groups.id }
