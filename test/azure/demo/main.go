// Demo shows a destroy that fails without kubesweep and succeeds with it, on a simulated Azure.
package main

import (
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/scene"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

func main() { stuck.Demo(scene.Stage) }
