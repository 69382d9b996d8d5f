package arm_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/arm"
	"github.com/kubesweep/terraform-provider-kubesweep/test/azure/estate"
	"github.com/kubesweep/terraform-provider-kubesweep/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func start(t *testing.T, options arm.Options) *arm.Server {
	t.Helper()
	cloud := arm.Start(options)
	t.Cleanup(cloud.Close)
	return cloud
}

type answer struct {
	status int
	header http.Header
	body   arm.Object
}

func send(t *testing.T, cloud *arm.Server, method, target, ifMatch, body string) answer {
	t.Helper()
	if !strings.HasPrefix(target, cloud.URL) {
		target = cloud.URL + target + "?api-version=2025-03-01"
	}
	request, err := http.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
	harness.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+arm.Token)
	if ifMatch != "" {
		request.Header.Set("If-Match", ifMatch)
	}
	response, err := cloud.Transport().RoundTrip(request)
	harness.Check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	harness.Check(t, err)
	got := answer{status: response.StatusCode, header: response.Header}
	if len(text) > 0 {
		got.body, err = arm.Parse(text)
		harness.Check(t, err)
	}
	return got
}

func TestRefusals(t *testing.T) {
	cloud := start(t, arm.Options{})
	c := estate.New(t, cloud, "shop", "c1")
	c.Leak(estate.Service{Name: "web"}, estate.Service{Name: "api", Internal: true, PrivateLink: true})
	c.Connect(c.LinkService("api"), c)
	c.AddScaleSet("nodes", 0, c.Pool(c.Balancer()))
	locked := c.Put(c.ID(arm.PublicIP, "locked"), nil)
	c.AddLock(locked, "lock", "CanNotDelete")
	without := func(id string, lists ...string) string {
		doc := cloud.Get(id)
		for _, list := range lists {
			doc.Set("properties."+list, nil)
		}
		return doc.String()
	}
	before := harness.State(cloud.State())
	for _, tt := range []struct{ code, method, id, ifMatch, body string }{
		{code: "InUseSubnetCannotBeDeleted", method: "DELETE", id: c.Subnet},
		{code: "InUseSubnetCannotBeDeleted", method: "DELETE", id: c.ID(arm.VirtualNetwork, "net")},
		{code: "PublicIPAddressCannotBeDeleted", method: "DELETE", id: strings.ToUpper(c.IP("shop", "web"))},
		{code: "InUseNetworkSecurityGroupCannotBeDeleted", method: "DELETE", id: c.SecurityGroup},
		{code: "InUseRouteTableCannotBeDeleted", method: "DELETE", id: c.RouteTable},
		{code: "LoadBalancerInUseByVirtualMachineScaleSet", method: "DELETE", id: c.Balancer()},
		{code: "CannotDeleteLoadBalancerWithPrivateLinkService", method: "DELETE", id: c.InternalBalancer()},
		{code: "PrivateLinkServiceWithPrivateEndpointConnectionsCannotBeDeleted", method: "DELETE", id: c.LinkService("api")},
		{code: "ScopeLocked", method: "DELETE", id: locked},
		{code: "ScopeLocked", method: "DELETE", id: arm.GroupID("shop")},
		{code: "MethodNotAllowed", method: "DELETE", id: c.Parts(c.Balancer(), "web")[1]},
		{code: "PreconditionFailed", method: "DELETE", id: c.Balancer(), ifMatch: `W/"old"`},
		{code: "PreconditionFailed", method: "PUT", id: c.ID(arm.LoadBalancer, "gone"), ifMatch: `W/"old"`, body: `{"location":"eastus"}`},
		{code: "InvalidResourceReference", method: "PUT", id: c.Balancer(), body: without(c.Balancer(), "probes")},
		{code: "LoadBalancerMustHaveFrontendIPConfiguration", method: "PUT", id: c.Balancer(), body: without(c.Balancer(), "frontendIPConfigurations", "loadBalancingRules")},
		{code: "SecurityRuleInvalidAddressPrefix", method: "PUT", id: c.AllowRule(80), body: without(c.AllowRule(80), "destinationAddressPrefixes")},
	} {
		if got := send(t, cloud, tt.method, tt.id, tt.ifMatch, tt.body); got.body.Text("error.code") != tt.code {
			t.Errorf("%s %s gave %d %s, want %s", tt.method, arm.ShortID(tt.id), got.status, got.body, tt.code)
		}
	}
	harness.State(cloud.State()).Require(t, before)
}

func TestEtagsMoveWithBackReferences(t *testing.T) {
	c := estate.New(t, start(t, arm.Options{}), "shop", "c1")
	c.Leak(estate.Service{Name: "web"})
	moves := func(id string, change func()) bool {
		before := c.Cloud.Get(id).Text("etag")
		change()
		return c.Cloud.Get(id).Text("etag") != before
	}
	var nic string
	if !moves(c.Balancer(), func() { nic = c.AddInterface("node", c.Pool(c.Balancer())) }) {
		t.Error("a new pool member left the load balancer's etag alone")
	}
	if moves(c.IP("shop", "web"), func() { c.Delete(nic) }) || !moves(c.IP("shop", "web"), func() { c.Delete(c.Balancer()) }) {
		t.Error("the address's etag must move when it is detached, and only then")
	}
}

func TestResourceIsBusyAndInUseUntilItsOperationEnds(t *testing.T) {
	c := estate.New(t, start(t, arm.Options{OperationTime: time.Hour}), "shop", "c1")
	c.Leak(estate.Service{Name: "web"})
	accepted := send(t, c.Cloud, "DELETE", c.Balancer(), "", "")
	for want, got := range map[string]string{
		"InProgress":                     send(t, c.Cloud, "GET", accepted.header.Get("Azure-AsyncOperation"), "", "").body.Text("status"),
		"Accepted":                       http.StatusText(send(t, c.Cloud, "GET", accepted.header.Get("Location"), "", "").status),
		"Deleting":                       c.Cloud.Get(c.Balancer()).Text("properties.provisioningState"),
		"AnotherOperationInProgress":     send(t, c.Cloud, "DELETE", c.Balancer(), "", "").body.Text("error.code"),
		"PublicIPAddressCannotBeDeleted": send(t, c.Cloud, "DELETE", c.IP("shop", "web"), "", "").body.Text("error.code"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDeletesAreThrottledAfterTheBurst(t *testing.T) {
	c := estate.New(t, start(t, arm.Options{RateLimits: true}), "shop", "c1")
	for n := range 10000 {
		if got := send(t, c.Cloud, "DELETE", c.ID(arm.Disk, "absent"), "", ""); got.status != http.StatusNoContent {
			if n < 200 || got.status != http.StatusTooManyRequests || got.header.Get("Retry-After") != "1" {
				t.Errorf("request %d gave %+v", n, got)
			}
			return
		}
	}
	t.Error("nothing was throttled")
}
