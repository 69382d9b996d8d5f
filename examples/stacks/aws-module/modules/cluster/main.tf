# A module declares the provider in required_providers, and has no provider block.
resource "kubesweep_aws_cleanup" "this" {
  cluster_name = var.cluster_name
  vpc_id       = var.vpc_id
  subnet_ids   = var.subnet_ids
  keep         = [aws_security_group.node.id]
  depends_on   = [var.sweep_before]
}

resource "aws_security_group" "node" {
  name   = "${var.cluster_name}-node"
  vpc_id = var.vpc_id
  tags   = { "kubernetes.io/cluster/${var.cluster_name}" = "owned" }
}

resource "aws_vpc_security_group_ingress_rule" "between_nodes" {
  security_group_id            = aws_security_group.node.id
  referenced_security_group_id = aws_security_group.node.id
  ip_protocol                  = "-1"
}

resource "aws_instance" "node" {
  count                  = 2
  ami                    = var.ami
  instance_type          = "t3.large"
  subnet_id              = element(kubesweep_aws_cleanup.this.subnet_ids, count.index) # destroys the nodes before the sweep
  vpc_security_group_ids = [aws_security_group.node.id]
  tags                   = { "kubernetes.io/cluster/${var.cluster_name}" = "owned" }
}
