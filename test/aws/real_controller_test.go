package aws

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/ccm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
)

func annotate(service *corev1.Service, key, value string) *corev1.Service {
	service.Annotations = map[string]string{"service.beta.kubernetes.io/aws-load-balancer-" + key: value}
	return service
}

// Each leak is made twice by the real controller, for two clusters in one VPC.
func TestRealControllersLeaks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		setting string
		leak    func(n *moto.Network, controller *ccm.Controller, usersGroup string)
	}{
		"group left behind, and a switch to NLB": {leak: func(n *moto.Network, c *ccm.Controller, _ string) { leakBoth(n, c) }},
		"NLB with a managed group": {ccm.ManagedNLBGroups, func(_ *moto.Network, c *ccm.Controller, _ string) {
			c.Ensure(ccm.AsNLB(c.Service("web")))
		}},
		"internal": {leak: func(_ *moto.Network, c *ccm.Controller, _ string) {
			c.Ensure(annotate(c.Service("web"), "internal", "true"))
		}},
		"the user's extra group": {leak: func(_ *moto.Network, c *ccm.Controller, group string) {
			c.Ensure(annotate(c.Service("web"), "extra-security-groups", group))
		}},
		"a long name": {leak: func(_ *moto.Network, c *ccm.Controller, _ string) {
			c.Ensure(ccm.AsNLB(c.Service("in-gress-nginx-controller-internal")))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Gateway()
			usersGroup := w.Group("office", "Managed by Terraform", owned(cluster))
			theirs := w.Instance(owned("c10"), w.Group("their-nodes", "Managed by Terraform", nil))
			c.leak(w.Network, ccm.New(w.Network, "c10", theirs.ID, c.setting), usersGroup)

			node := w.Instance(owned(cluster), w.Group("our-nodes", "Managed by Terraform", nil))
			w.leak(func() { c.leak(w.Network, ccm.New(w.Network, cluster, node.ID, c.setting), usersGroup) })
			w.refusesLive(node.ID)
			w.Terminate(node.ID)
			w.verify()
		})
	}
}
