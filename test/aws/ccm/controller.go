// Package ccm runs the real Kubernetes AWS cloud provider against the test cloud, so that tests
// sweep what the controller really makes. It needs no API server.
package ccm

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudprovider "k8s.io/cloud-provider"
	awsprovider "k8s.io/cloud-provider-aws/pkg/providers/v1"
	"k8s.io/klog/v2"

	"github.com/kubesweep/terraform-provider-kubesweep/test/aws/moto"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

// ManagedNLBGroups is the setting that gives each NLB a security group.
const ManagedNLBGroups = "NLBSecurityGroupMode=Managed"

var (
	// environment guards the process's environment, the provider's only source of credentials.
	environment sync.Mutex
	silence     = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.NewTextHandler(io.Discard, nil))) })
)

// Controller is one cluster's cloud-controller-manager.
type Controller struct {
	t       harness.T
	cluster string
	cloud   cloudprovider.Interface
	nodes   []*corev1.Node
}

// New starts the controller of a cluster with one node, which must bear the cluster's tag.
// Settings are lines of the cloud configuration's Global section.
func New(n *moto.Network, cluster, node string, settings ...string) *Controller {
	n.T.Helper()
	silence()
	// Without the first four, the provider would look for them in instance metadata.
	config := fmt.Sprintf("[Global]\nRegion=%q\nVPC=%q\nSubnetID=%q\nKubernetesClusterID=%q\n%s\n",
		moto.Region, n.VPC, n.Subnets[0], cluster, strings.Join(settings, "\n"))

	environment.Lock()
	defer environment.Unlock()
	for _, entry := range n.Env() {
		name, value, _ := strings.Cut(entry, "=")
		if os.Getenv(name) != value {
			harness.Check(n.T, os.Setenv(name, value))
			defer func() { harness.Check(n.T, os.Unsetenv(name)) }()
		}
	}
	cloud, err := cloudprovider.GetCloudProvider(awsprovider.ProviderName, strings.NewReader(config))
	harness.Check(n.T, err)
	return &Controller{t: n.T, cluster: cluster, cloud: cloud, nodes: []*corev1.Node{Node(node)}}
}

// Node returns the Kubernetes node of an instance.
func Node(instance string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: instance},
		Spec:       corev1.NodeSpec{ProviderID: "aws:///" + moto.Region + "a/" + instance},
	}
}

// Service returns a Service of type LoadBalancer in the namespace "default", which asks for a
// classic load balancer. Its UID follows from the names.
func (c *Controller) Service(name string) *corev1.Service {
	sum := sha256.Sum256([]byte(c.cluster + "/" + name))
	uid := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(uid)},
		Spec: corev1.ServiceSpec{
			Type: corev1.ServiceTypeLoadBalancer, SessionAffinity: corev1.ServiceAffinityNone,
			Ports: []corev1.ServicePort{{Protocol: corev1.ProtocolTCP, Port: 80, NodePort: 30000 + 8*int32(sum[0]) + int32(sum[1]%8)}},
		},
	}
}

// AsNLB annotates a Service to ask for an NLB, and returns it. It clears the status, because
// unlike its predecessors this controller refuses the switch when it sees a classic host name.
func AsNLB(service *corev1.Service) *corev1.Service {
	service.Status = corev1.ServiceStatus{}
	metav1.SetMetaDataAnnotation(&service.ObjectMeta, awsprovider.ServiceAnnotationLoadBalancerType, "nlb")
	return service
}

// Ensure reconciles a Service, sets its status, and returns its load balancer's name.
func (c *Controller) Ensure(service *corev1.Service) string {
	c.t.Helper()
	balancers, _ := c.cloud.LoadBalancer()
	status, err := balancers.EnsureLoadBalancer(c.t.Context(), c.cluster, service, c.nodes)
	harness.Check(c.t, err)
	service.Status.LoadBalancer = *status
	return balancers.GetLoadBalancerName(c.t.Context(), c.cluster, service)
}
