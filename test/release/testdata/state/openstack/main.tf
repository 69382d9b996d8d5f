terraform {
  required_providers {
    kubesweep = { source = "kubesweep/kubesweep" }
  }
}

resource "kubesweep_openstack_cleanup" "this" {
  cluster_name = "prod"
  network_id   = "195e0331-a57b-4409-ad6d-5e88ab4d8dc4"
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
