data "aws_vpc" "this" {
  tags = { Name = var.network_name }
}

data "aws_subnets" "this" {
  filter {
    name   = "vpc-id"
    values = [data.aws_vpc.this.id]
  }
}

# The resource belongs in the cluster's state. This state is destroyed first, and leaves the
# network clean for its own destroy or for the next cluster.
resource "kubesweep_aws_cleanup" "this" {
  cluster_name = var.cluster_name
  vpc_id       = data.aws_vpc.this.id
  subnet_ids   = sort(data.aws_subnets.this.ids)
  keep         = [aws_security_group.node.id]
}

resource "aws_security_group" "node" {
  name   = "${var.cluster_name}-node"
  vpc_id = data.aws_vpc.this.id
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
