// Package openstack tests the product from outside against OpenStack.
//
// A test's "lab" run is against real Keystone, Neutron, Octavia and Cinder, and its "fake" run
// against a model of them. A load balancer costs the lab several seconds, so some tests use it
// only with -long. Nova, LBaaS v2 and the Kubernetes controllers are never real: see the project
// and fake packages for what stands in for them.
package openstack
