terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}

resource "kubesweep_aws_cleanup" "this" {
  cluster_name = "prod"
  vpc_id       = "vpc-4880f9ca601ac2e64"
  subnet_ids   = ["second", "first"]
  pod_cidrs    = ["10.244.0.0/16"]
  keep         = ["edge", null]
  include      = ["volumes"]
  cluster_wait = "2m"
  on_failure   = "warn"

  timeouts {
    delete = "30m"
  }
}
