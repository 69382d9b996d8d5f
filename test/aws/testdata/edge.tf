# The user's ALB, which bears the load balancer controller's tags so that the controller adopts it.
resource "aws_lb" "edge" {
  name            = "edge"
  subnets         = kubesweep_aws_cleanup.this.subnet_ids
  security_groups = [module.cluster.node_security_group_id]
  tags = {
    "elbv2.k8s.aws/cluster"    = "demo"
    "ingress.k8s.aws/stack"    = "default/shop"
    "ingress.k8s.aws/resource" = "LoadBalancer"
  }
}

output "edge" { value = aws_lb.edge.arn }
