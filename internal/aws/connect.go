package aws

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// idleConnections covers the largest burst that the rate limits allow to one host.
const idleConnections = 100

// Connect opens a session, filling what is unset from the environment. It sends no request.
func (c Config) Connect(ctx context.Context, link sweep.Link) (sweep.Session, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	var cfg aws.Config
	endpoints := c.endpoints()
	// It reads cfg when a request is made, by when cfg is complete.
	tuneSTS := func(o *sts.Options) {
		o.HTTPClient, o.Retryer = cfg.HTTPClient, aws.NopRetryer{}
		o.BaseEndpoint = cmp.Or(optional(endpoints.STS), o.BaseEndpoint, cfg.BaseEndpoint)
	}
	options, err := c.loadOptions(link, tuneSTS)
	if err != nil {
		return nil, err
	}
	if cfg, err = config.LoadDefaultConfig(ctx, options...); err != nil {
		err = fmt.Errorf("load the AWS configuration: %w", err)
		if errors.As(err, &config.SharedConfigProfileNotExistError{}) {
			err = &sweep.SettingError{Err: err, Setting: "profile", Env: "AWS_PROFILE"}
		}
		return nil, err
	}
	if cfg.Region == "" {
		return nil, &sweep.SettingError{Err: errors.New("no AWS region is configured"), Setting: "region", Env: "AWS_REGION"}
	}
	if err := CheckRegion(cfg.Region); err != nil {
		return nil, &sweep.SettingError{Err: err, Setting: "region", Env: "AWS_REGION"}
	}
	cfg.HTTPClient = newHTTPClient(cfg.HTTPClient, link)
	// The session retries by itself, so that every attempt passes its rate limits and clock.
	cfg.Retryer, cfg.RetryMaxAttempts = func() aws.Retryer { return aws.NopRetryer{} }, 0
	if cfg.Credentials, err = c.assumeRoles(cfg, tuneSTS); err != nil {
		return nil, err
	}

	s := &session{
		region: cfg.Region, clock: link.Clock, retries: sweep.ReadRetries,
		allowed: c.AllowedAccountIDs, forbidden: c.ForbiddenAccountIDs,
		ec2:   ec2.NewFromConfig(cfg, func(o *ec2.Options) { o.BaseEndpoint = cmp.Or(optional(endpoints.EC2), o.BaseEndpoint) }),
		elb:   elb.NewFromConfig(cfg, func(o *elb.Options) { o.BaseEndpoint = cmp.Or(optional(endpoints.ELB), o.BaseEndpoint) }),
		elbv2: elbv2.NewFromConfig(cfg, func(o *elbv2.Options) { o.BaseEndpoint = cmp.Or(optional(endpoints.ELBV2), o.BaseEndpoint) }),
		eks:   eks.NewFromConfig(cfg, func(o *eks.Options) { o.BaseEndpoint = cmp.Or(optional(endpoints.EKS), o.BaseEndpoint) }),
		sts:   sts.NewFromConfig(cfg, tuneSTS),
	}
	if c.MaxRetries != nil {
		s.retries = int(*c.MaxRetries)
	}
	s.interfaces = newLookout(s.clock, s.interfacesByID)
	s.machines = newLookout(s.clock, s.machinesByID)
	s.tables = newLookout(s.clock, s.tablesByID)
	return s, nil
}

func (c Config) loadOptions(link sweep.Link, tuneSTS func(*sts.Options)) ([]func(*config.LoadOptions) error, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(cmp.Or(link.Region, c.Region)),
		config.WithSharedConfigProfile(c.Profile),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(link.Clock.RequestTimeout())),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = profileSTS{client, tuneSTS}
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = profileSTS{client, tuneSTS}
			}
		}),
	}
	if c.AccessKey != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(c.AccessKey, c.SecretKey, c.Token)))
	} else if len(c.WebIdentity) > 0 {
		// The token is the only credential, so half-set variables must not fail the default chain.
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	if len(c.SharedConfigFiles) > 0 {
		options = append(options, config.WithSharedConfigFiles(convert(c.SharedConfigFiles, sweep.ExpandHome)))
	}
	if len(c.SharedCredentialsFiles) > 0 {
		options = append(options, config.WithSharedCredentialsFiles(convert(c.SharedCredentialsFiles, sweep.ExpandHome)))
	}
	if c.UseFIPSEndpoint {
		options = append(options, config.WithUseFIPSEndpoint(aws.FIPSEndpointStateEnabled))
	}
	if c.SkipMetadataAPICheck {
		options = append(options, config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	if c.CustomCABundle != "" {
		bundle, err := os.ReadFile(sweep.ExpandHome(c.CustomCABundle))
		if err != nil {
			return nil, &sweep.SettingError{Err: fmt.Errorf("read the certificate bundle: %w", err), Setting: "custom_ca_bundle"}
		}
		options = append(options, config.WithCustomCABundle(bytes.NewReader(bundle)))
	}
	return options, nil
}

// httpClient sends requests through the link's transport.
type httpClient struct {
	client    *http.Client
	userAgent string
}

// newHTTPClient starts from the SDK's transport, which holds its proxy and certificate settings.
func newHTTPClient(loaded aws.HTTPClient, link sweep.Link) httpClient {
	buildable, ok := loaded.(*awshttp.BuildableClient)
	if !ok {
		buildable = awshttp.NewBuildableClient()
	}
	transport := buildable.GetTransport()
	transport.MaxIdleConnsPerHost = idleConnections
	client := link.Client(transport)
	client.Timeout = link.Clock.RequestTimeout()
	return httpClient{userAgent: link.UserAgent, client: client}
}

func (c httpClient) Do(req *http.Request) (*http.Response, error) {
	req.Header.Set("User-Agent", strings.TrimSpace(c.userAgent+" "+req.UserAgent()))
	return c.client.Do(req) //nolint:gosec // The URL is the endpoint that the user configured.
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
