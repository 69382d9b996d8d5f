module "cluster" {
  source     = "./cluster"
  name       = "demo"
  vpc_id     = aws_vpc.this.id
  subnet_ids = aws_subnet.this[*].id
}
