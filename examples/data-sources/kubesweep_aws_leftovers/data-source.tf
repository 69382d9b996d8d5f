data "kubesweep_aws_leftovers" "prod" {
  cluster_name = "prod"
  vpc_id       = "vpc-0123456789abcdef0"
}

output "would_delete" {
  value = { for o in data.kubesweep_aws_leftovers.prod.leftovers : o.id => o.reason }
}

output "would_still_block" {
  value = [for o in data.kubesweep_aws_leftovers.prod.kept : o.id if o.blocking]
}
