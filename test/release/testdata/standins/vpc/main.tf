# Stands in for terraform-aws-modules/vpc: the inputs and outputs that the example uses.
variable "name" { type = string }
variable "cidr" { type = string }
variable "azs" { type = list(string) }
variable "private_subnets" { type = list(string) }
variable "public_subnets" { type = list(string) }
variable "enable_nat_gateway" { type = bool }
variable "single_nat_gateway" { type = bool }
variable "private_subnet_tags" { type = map(string) }
variable "public_subnet_tags" { type = map(string) }

resource "terraform_data" "vpc" { input = var.cidr }

output "vpc_id" { value = terraform_data.vpc.id }
output "igw_id" { value = terraform_data.vpc.id }
output "private_subnets" { value = [terraform_data.vpc.id] }
output "public_subnets" { value = [terraform_data.vpc.id] }
