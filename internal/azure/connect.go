package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	armpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm/policy"
	armruntime "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// azcore wants a name and version for a telemetry header, which the link's user agent replaces.
const sdkModule, sdkVersion = "kubesweep", "v0.0.0"

type session struct {
	config  Config
	method  method
	clock   sweep.Clock
	options azcore.ClientOptions

	mu     sync.Mutex
	opened *client
}

// Connect opens a session, filling what is unset from the ARM_ variables. It sends no request.
func (c Config) Connect(_ context.Context, link sweep.Link) (sweep.Session, error) {
	config, err := c.resolve()
	if err != nil {
		return nil, err
	}
	how, err := config.method()
	if err != nil {
		return nil, err
	}
	if config.SubscriptionID == "" && how != byCLI {
		return nil, settingError(argSubscription, errors.New("no Azure subscription is given"))
	}
	return &session{config: config, method: how, clock: link.Clock, options: clientOptions(link)}, nil
}

// open finds the cloud's endpoints on first use, and remembers only success.
func (s *session) open(ctx context.Context) (*client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened != nil {
		return s.opened, nil
	}
	var err error
	options := s.options
	if options.Cloud, err = s.findCloud(ctx); err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(options.Cloud.Services[cloud.ResourceManager].Endpoint)
	if err != nil {
		return nil, fmt.Errorf("read the address of Resource Manager: %w", err)
	}
	subscription, err := s.findSubscription(ctx)
	if err != nil {
		return nil, err
	}
	credential, err := s.config.credential(s.method, options)
	if err != nil {
		return nil, fmt.Errorf("sign in to Azure with %s: %w", s.method, err)
	}
	c := newClient(endpoint, subscription, s.clock)
	options.PerCallPolicies = []policy.Policy{sameOrigin{endpoint}, retrier{clock: s.clock, reads: c.reads}}
	c.pipeline, err = armruntime.NewPipeline(sdkModule, sdkVersion, s.config.explained(s.method, credential), runtime.PipelineOptions{},
		// Registering a resource provider is a write, which a scan must never make.
		&armpolicy.ClientOptions{ClientOptions: options, DisableRPRegistration: true, AuxiliaryTenants: s.config.AuxiliaryTenantIDs})
	if err != nil {
		return nil, fmt.Errorf("set up the Resource Manager client: %w", err)
	}
	s.opened = c
	return c, nil
}

func (s *session) findCloud(ctx context.Context) (cloud.Configuration, error) {
	host := s.config.MetadataHost
	if host == "" {
		return builtInCloud(s.config.Environment)
	}
	reply, err := ask[struct {
		ResourceManager string
		Authentication  struct{ LoginEndpoint string }
	}](ctx, s.options, http.MethodGet, "https://"+host+"/metadata/endpoints", url.Values{"api-version": {"2022-09-01"}}, http.Header{})
	if err == nil && (reply.ResourceManager == "" || reply.Authentication.LoginEndpoint == "") {
		err = errors.New("it names no Resource Manager or no login endpoint")
	}
	if err != nil {
		return cloud.Configuration{}, fmt.Errorf("read the cloud's endpoints from %s: %w", host, err)
	}
	return cloudAt(reply.Authentication.LoginEndpoint, reply.ResourceManager), nil
}

func (s *session) findSubscription(ctx context.Context) (string, error) {
	if s.config.SubscriptionID != "" {
		return s.config.SubscriptionID, nil
	}
	out, err := exec.CommandContext(ctx, "az", "account", "show", "--query", "id", "--output", "tsv").Output()
	if err != nil {
		return "", settingError(argSubscription, fmt.Errorf("no Azure subscription is given, and the Azure CLI names none: %w", err))
	}
	id := strings.TrimSpace(string(out))
	return id, settingError(argSubscription, CheckSubscriptionID(id))
}

func (*session) Region() string { return "" }

func (s *session) Account(ctx context.Context) (string, error) {
	c, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	return strings.ToLower(c.subscription), nil
}

// CheckScope proves the credentials. The group itself may be missing, since AKS makes it later.
func (s *session) CheckScope(ctx context.Context, req sweep.Request) error {
	c, err := s.open(ctx)
	if err != nil {
		return err
	}
	_, _, err = get[resourceGroup](ctx, c, c.groupID(req.Scope.One(argGroup)))
	return err
}
