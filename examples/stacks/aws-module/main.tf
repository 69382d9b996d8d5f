module "cluster" {
  source = "./modules/cluster"

  cluster_name = var.cluster_name
  ami          = var.ami
  vpc_id       = aws_vpc.this.id
  subnet_ids   = aws_subnet.this[*].id
  sweep_before = [aws_internet_gateway.this.id]
}
