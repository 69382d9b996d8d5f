// Command demo shows a destroy on a local OpenStack failing without kubesweep, and succeeding with it.
package main

import (
	"github.com/kubesweep/terraform-provider-kubesweep/test/openstack/scene"
	"github.com/kubesweep/terraform-provider-kubesweep/test/stuck"
)

func main() { stuck.Demo(scene.Stage) }
