package aws

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// session reaches one account in one region.
type session struct {
	region             string
	clock              sweep.Clock
	retries            int
	allowed, forbidden []string

	ec2   *ec2.Client
	elb   *elb.Client
	elbv2 *elbv2.Client
	eks   *eks.Client
	sts   *sts.Client

	interfaces *lookout[netInterface]
	machines   *lookout[machine]
	tables     *lookout[routeTable]

	account atomic.Pointer[string]

	mu       sync.Mutex
	limiters map[bucket]*sweep.Limiter
}

func (s *session) Region() string { return s.region }

// Account fails for an account that the configuration rules out.
func (s *session) Account(ctx context.Context) (string, error) {
	if known := s.account.Load(); known != nil {
		return *known, nil
	}
	out, err := read(ctx, s, call{serviceSTS, "GetCallerIdentity"}, s.sts.GetCallerIdentity, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", err
	}
	id := aws.ToString(out.Account)
	if slices.Contains(s.forbidden, id) || len(s.allowed) > 0 && !slices.Contains(s.allowed, id) {
		return "", sweep.Fatal.Mark(fmt.Errorf(
			"the credentials are for AWS account %s, which the provider's allowed or forbidden account IDs rule out: sign in to another", id))
	}
	s.account.Store(&id)
	return id, nil
}

func (s *session) checkAccount(ctx context.Context) error {
	if len(s.allowed)+len(s.forbidden) == 0 {
		return nil
	}
	_, err := s.Account(ctx)
	return err
}

// vpcOf checks the ID again, because an empty one would select the whole region.
func (s *session) vpcOf(ctx context.Context, req sweep.Request) (string, error) {
	vpc := req.Scope.One(scopeVPC)
	if err := checkVPCID(vpc); err != nil {
		return "", err
	}
	return vpc, s.checkAccount(ctx)
}

func (s *session) CheckScope(ctx context.Context, req sweep.Request) error {
	vpc, err := s.vpcOf(ctx, req)
	if err != nil {
		return err
	}
	found, err := s.listVPCs(ctx, inVPC(vpc))
	if err == nil && !slices.Contains(found, vpc) {
		return fmt.Errorf("VPC %s does not exist in region %s of this account: check the ID, the region and the credentials", vpc, s.region)
	}
	return err
}
