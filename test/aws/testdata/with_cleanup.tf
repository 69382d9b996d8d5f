resource "kubesweep_aws_cleanup" "this" {
  cluster_name = "demo"
  vpc_id       = aws_vpc.this.id
  subnet_ids   = aws_subnet.this[*].id
  keep         = [module.cluster.node_security_group_id]
  depends_on   = [aws_internet_gateway.this]
}

module "cluster" {
  source     = "./cluster"
  name       = "demo"
  vpc_id     = aws_vpc.this.id
  subnet_ids = kubesweep_aws_cleanup.this.subnet_ids
}
