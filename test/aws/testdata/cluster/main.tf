# Shaped like the EKS module: the nodes' group needs only the VPC, and the machines need the subnets.
variable "name" { type = string }
variable "vpc_id" { type = string }
variable "subnet_ids" { type = list(string) }

# It has no cluster tag, which is why the controller's rule in it outlives the load balancer.
resource "aws_security_group" "node" {
  name   = "${var.name}-node"
  vpc_id = var.vpc_id
  timeouts { delete = "15s" }
}

resource "aws_vpc_security_group_ingress_rule" "node_to_node" {
  security_group_id            = aws_security_group.node.id
  referenced_security_group_id = aws_security_group.node.id
  ip_protocol                  = "-1"
}

resource "aws_instance" "node" {
  ami                    = "ami-12c6146b"
  instance_type          = "t3.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.node.id]
  tags                   = { "kubernetes.io/cluster/${var.name}" = "owned" }
}

output "node_id" { value = aws_instance.node.id }
output "node_security_group_id" { value = aws_security_group.node.id }
