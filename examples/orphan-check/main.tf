terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}

variable "cluster_name" {
  type = string
}

variable "vpc_id" {
  type = string
}

# An alias, so that this block may refer to the cluster without making the cleanup resource do so.
provider "kubesweep" {
  alias = "live"

  kubernetes {
    config_path = "~/.kube/config"
  }
}

check "orphans" {
  data "kubesweep_aws_leftovers" "orphans" {
    provider     = kubesweep.live
    cluster_name = var.cluster_name
    vpc_id       = var.vpc_id
    orphans_only = true
  }

  assert {
    condition     = length(data.kubesweep_aws_leftovers.orphans.leftovers) == 0
    error_message = "The cluster no longer wants: ${join(", ", data.kubesweep_aws_leftovers.orphans.leftovers[*].id)}"
  }
}
