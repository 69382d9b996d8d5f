package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

const (
	elbPageSize   int32 = 400
	maxTagBatch         = 20
	protectionKey       = "deletion_protection.enabled"
)

// outside reports whether an object is in another VPC than the wanted one; "" wants all.
// Elastic Load Balancing has no filters, so each page is thinned as it arrives.
func outside(vpc *string, wanted string) bool {
	return wanted != "" && aws.ToString(vpc) != wanted
}

func (s *session) listClassic(ctx context.Context, vpc string) ([]balancer, error) {
	in := &elb.DescribeLoadBalancersInput{PageSize: new(elbPageSize)}
	return list(ctx, s, call{serviceELB, "DescribeLoadBalancers"}, s.elb.DescribeLoadBalancers, in, &in.Marker,
		func(out *elb.DescribeLoadBalancersOutput) ([]balancer, *string) {
			page := slices.DeleteFunc(out.LoadBalancerDescriptions, func(b elbtypes.LoadBalancerDescription) bool { return outside(b.VPCId, vpc) })
			return convert(page, newClassic), out.NextMarker
		})
}

func newClassic(from elbtypes.LoadBalancerDescription) balancer {
	name := aws.ToString(from.LoadBalancerName)
	return balancer{
		resource: resource{kind: kindClassic, ID: name, name: name, vpc: aws.ToString(from.VPCId)},
		typ:      typeClassic, scheme: aws.ToString(from.Scheme), host: aws.ToString(from.DNSName),
		created: aws.ToTime(from.CreatedTime), groups: from.SecurityGroups,
		members: convert(from.Instances, func(i elbtypes.Instance) string { return aws.ToString(i.InstanceId) }),
	}
}

func (s *session) listBalancers(ctx context.Context, vpc string) ([]balancer, error) {
	in := &elbv2.DescribeLoadBalancersInput{PageSize: new(elbPageSize)}
	return list(ctx, s, call{serviceELBV2, "DescribeLoadBalancers"}, s.elbv2.DescribeLoadBalancers, in, &in.Marker,
		func(out *elbv2.DescribeLoadBalancersOutput) ([]balancer, *string) {
			page := slices.DeleteFunc(out.LoadBalancers, func(b types.LoadBalancer) bool { return outside(b.VpcId, vpc) })
			return convert(page, newBalancer), out.NextMarker
		})
}

func newBalancer(from types.LoadBalancer) balancer {
	return balancer{
		resource: resource{
			kind: kindBalancer, ID: aws.ToString(from.LoadBalancerArn), name: aws.ToString(from.LoadBalancerName), vpc: aws.ToString(from.VpcId),
		},
		typ: string(from.Type), scheme: string(from.Scheme), host: aws.ToString(from.DNSName),
		created: aws.ToTime(from.CreatedTime), groups: from.SecurityGroups,
	}
}

func (s *session) listTargetGroups(ctx context.Context, vpc string) ([]targetGroup, error) {
	in := &elbv2.DescribeTargetGroupsInput{PageSize: new(elbPageSize)}
	return list(ctx, s, call{serviceELBV2, "DescribeTargetGroups"}, s.elbv2.DescribeTargetGroups, in, &in.Marker,
		func(out *elbv2.DescribeTargetGroupsOutput) ([]targetGroup, *string) {
			page := slices.DeleteFunc(out.TargetGroups, func(t types.TargetGroup) bool { return outside(t.VpcId, vpc) })
			return convert(page, newTargetGroup), out.NextMarker
		})
}

func newTargetGroup(from types.TargetGroup) targetGroup {
	return targetGroup{
		resource: resource{
			kind: kindTargetGroup, ID: aws.ToString(from.TargetGroupArn), name: aws.ToString(from.TargetGroupName), vpc: aws.ToString(from.VpcId),
		},
		balancers: from.LoadBalancerArns, ofBalancers: from.TargetType == types.TargetTypeEnumAlb,
		ports: []string{port(from.Port), aws.ToString(from.HealthCheckPort)},
	}
}

// tagReader returns the tags of up to maxTagBatch objects, by ID.
type tagReader func(ctx context.Context, ids []string) (map[string]tags, error)

func (s *session) classicTags(ctx context.Context, names []string) (map[string]tags, error) {
	out, err := read(ctx, s, call{serviceELB, "DescribeTags"}, s.elb.DescribeTags, &elb.DescribeTagsInput{LoadBalancerNames: names})
	if err != nil {
		return nil, err
	}
	found := map[string]tags{}
	for _, d := range out.TagDescriptions {
		found[aws.ToString(d.LoadBalancerName)] = tagsOf(d.Tags, func(t elbtypes.Tag) (*string, *string) { return t.Key, t.Value })
	}
	return found, nil
}

func (s *session) balancerTags(ctx context.Context, arns []string) (map[string]tags, error) {
	out, err := read(ctx, s, call{serviceELBV2, "DescribeTags"}, s.elbv2.DescribeTags, &elbv2.DescribeTagsInput{ResourceArns: arns})
	if err != nil {
		return nil, err
	}
	found := map[string]tags{}
	for _, d := range out.TagDescriptions {
		found[aws.ToString(d.ResourceArn)] = tagsOf(d.Tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
	}
	return found, nil
}

// readTags fills in a batch's tags, and blanks the ID of each object that has vanished.
// One such object fails the whole call, so the batch is halved until it stands alone.
func readTags(ctx context.Context, reader tagReader, batch []*resource) error {
	found, err := reader(ctx, convert(batch, (*resource).id))
	switch {
	case !notFound(err):
		for _, r := range batch {
			r.tags = found[r.ID]
		}
		return err
	case len(batch) == 1:
		batch[0].ID = ""
		return nil
	}
	if err := readTags(ctx, reader, batch[:len(batch)/2]); err != nil {
		return err
	}
	return readTags(ctx, reader, batch[len(batch)/2:])
}

func (s *session) readProtection(ctx context.Context, b *balancer) error {
	out, err := read(ctx, s, call{serviceELBV2, "DescribeLoadBalancerAttributes"}, s.elbv2.DescribeLoadBalancerAttributes,
		&elbv2.DescribeLoadBalancerAttributesInput{LoadBalancerArn: &b.ID})
	if err != nil {
		return unlessNotFound(err)
	}
	b.protected = slices.ContainsFunc(out.Attributes, func(a types.LoadBalancerAttribute) bool {
		return aws.ToString(a.Key) == protectionKey && aws.ToString(a.Value) == "true"
	})
	return nil
}

func (s *session) readMembers(ctx context.Context, t *targetGroup) error {
	out, err := read(ctx, s, call{serviceELBV2, "DescribeTargetHealth"}, s.elbv2.DescribeTargetHealth,
		&elbv2.DescribeTargetHealthInput{TargetGroupArn: &t.ID})
	if err != nil {
		return unlessNotFound(err)
	}
	for _, health := range out.TargetHealthDescriptions {
		if health.Target != nil {
			t.members = append(t.members, aws.ToString(health.Target.Id))
		}
	}
	return nil
}
