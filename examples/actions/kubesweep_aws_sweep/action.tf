# terraform apply -invoke=action.kubesweep_aws_sweep.prod
action "kubesweep_aws_sweep" "prod" {
  config {
    cluster_name = "prod"
    vpc_id       = "vpc-0123456789abcdef0"
  }
}
