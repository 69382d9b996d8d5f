terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}

# Optional: with no block, each cloud's usual environment variables and files are used.
provider "kubesweep" {
  aws {
    region = "eu-west-1"

    assume_role {
      role_arn = "arn:aws:iam::123456789012:role/terraform"
    }
  }
}
