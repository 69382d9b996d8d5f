// Command demo shows a destroy on AWS failing without kubesweep and succeeding with it.
package main

import (
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

func main() {
	stuck.Demo(aws.Stage)
}
