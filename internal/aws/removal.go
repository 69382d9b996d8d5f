package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// operation is what the steps of this package's plans hold.
type operation interface {
	sweep.Op
	apply(ctx context.Context, s *session) error
}

func (s *session) Apply(ctx context.Context, op sweep.Op) error {
	own, ok := op.(operation)
	if !ok {
		return fmt.Errorf("%s: not an AWS operation", op)
	}
	if err := s.checkAccount(ctx); err != nil {
		return err
	}
	if err := own.apply(ctx, s); err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	return nil
}

// deletion deletes one object.
type deletion struct {
	kind string
	id   string
	// unprotect switches a load balancer's deletion protection off first.
	unprotect bool
}

func (d deletion) String() string { return "delete " + sweep.Noun(d.kind) + " " + shortID(d.id) }

func (d deletion) apply(ctx context.Context, s *session) error {
	id := &d.id
	switch d.kind {
	case kindClassic:
		return write(ctx, s, call{serviceELB, "DeleteLoadBalancer"}, s.elb.DeleteLoadBalancer, &elb.DeleteLoadBalancerInput{LoadBalancerName: id})
	case kindBalancer:
		return s.deleteBalancer(ctx, id, d.unprotect)
	case kindTargetGroup:
		err := write(ctx, s, call{serviceELBV2, "DeleteTargetGroup"}, s.elbv2.DeleteTargetGroup, &elbv2.DeleteTargetGroupInput{TargetGroupArn: id})
		return heldBy(err, "a load balancer's listener or rule still forwards to it")
	case kindGroup:
		return s.deleteGroup(ctx, id)
	case kindInterface:
		return s.deleteInterface(ctx, id)
	case kindInstance:
		return s.terminate(ctx, d.id)
	case kindTemplate:
		return write(ctx, s, call{serviceEC2, "DeleteLaunchTemplate"}, s.ec2.DeleteLaunchTemplate, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: id})
	case kindVolume:
		return write(ctx, s, call{serviceEC2, "DeleteVolume"}, s.ec2.DeleteVolume, &ec2.DeleteVolumeInput{VolumeId: id})
	case kindSnapshot:
		err := write(ctx, s, call{serviceEC2, "DeleteSnapshot"}, s.ec2.DeleteSnapshot, &ec2.DeleteSnapshotInput{SnapshotId: id})
		return heldBy(err, "a machine image uses it, and must be deregistered first")
	}
	return errors.ErrUnsupported
}

// heldBy adds the likely holder to an in-use error.
func heldBy(err error, holder string) error {
	if sweep.ClassOf(err) != sweep.InUse {
		return err
	}
	return fmt.Errorf("%w; %s", err, holder)
}

func (s *session) deleteBalancer(ctx context.Context, arn *string, unprotect bool) error {
	if unprotect {
		err := write(ctx, s, call{serviceELBV2, "ModifyLoadBalancerAttributes"}, s.elbv2.ModifyLoadBalancerAttributes,
			&elbv2.ModifyLoadBalancerAttributesInput{
				LoadBalancerArn: arn, Attributes: []elbv2types.LoadBalancerAttribute{{Key: new(protectionKey), Value: new("false")}},
			})
		if err != nil {
			return err
		}
	}
	err := write(ctx, s, call{serviceELBV2, "DeleteLoadBalancer"}, s.elbv2.DeleteLoadBalancer, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: arn})
	return heldBy(err, "its likely holder is a VPC endpoint service or an API Gateway VPC link, which must be deleted first")
}

// deleteGroup looks up the holder on refusal, because the plan knew of none.
func (s *session) deleteGroup(ctx context.Context, id *string) error {
	err := write(ctx, s, call{serviceEC2, "DeleteSecurityGroup"}, s.ec2.DeleteSecurityGroup, &ec2.DeleteSecurityGroupInput{GroupId: id})
	if sweep.ClassOf(err) != sweep.InUse {
		return err
	}
	if users, lookupErr := s.listInterfaces(ctx, filter("group-id", *id)); lookupErr == nil && len(users) > 0 {
		return heldBy(err, "it is in use by "+enumerate(convert(users, netInterface.String)))
	}
	return heldBy(err, "its likely holder is a new rule in another group, or an association with another VPC")
}

func (s *session) deleteInterface(ctx context.Context, id *string) error {
	err := write(ctx, s, call{serviceEC2, "DeleteNetworkInterface"}, s.ec2.DeleteNetworkInterface, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: id})
	// EC2 also answers with this general code when the interface is attached.
	if codeOf(err) == "InvalidParameterValue" {
		err = sweep.InUse.Mark(err)
	}
	return heldBy(err, "it is still attached, and is never detached by force")
}

// terminate sends one ID, because a protected instance would fail a batch.
func (s *session) terminate(ctx context.Context, id string) error {
	err := write(ctx, s, call{serviceEC2, "TerminateInstances"}, s.ec2.TerminateInstances, &ec2.TerminateInstancesInput{InstanceIds: []string{id}})
	if err != nil {
		return err
	}
	standing, err := s.machines.untilGone(ctx, lingerLimit, id)
	if err == nil && len(standing) > 0 {
		return fmt.Errorf("it is still %s after %s; run again later", standing[0].state, sweep.Brief(lingerLimit))
	}
	return err
}

// revocation removes rules by ID, which leaves the other sources of the same permission alone.
type revocation struct {
	group  string
	egress bool
	rules  []string
}

func (r revocation) String() string {
	return "remove " + strings.Join(r.rules, ", ") + " from security group " + r.group
}

func (r revocation) apply(ctx context.Context, s *session) error {
	var err error
	if r.egress {
		_, err = send(ctx, s, call{serviceEC2, "RevokeSecurityGroupEgress"}, s.ec2.RevokeSecurityGroupEgress,
			&ec2.RevokeSecurityGroupEgressInput{GroupId: &r.group, SecurityGroupRuleIds: r.rules})
	} else {
		_, err = send(ctx, s, call{serviceEC2, "RevokeSecurityGroupIngress"}, s.ec2.RevokeSecurityGroupIngress,
			&ec2.RevokeSecurityGroupIngressInput{GroupId: &r.group, SecurityGroupRuleIds: r.rules})
	}
	if !notFound(err) || len(r.rules) == 1 {
		return unlessNotFound(err)
	}
	// One missing rule fails the whole call.
	for _, id := range r.rules {
		if err := (revocation{r.group, r.egress, []string{id}}).apply(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// tagging records whose a group or its rules are, so that a rerun can still prove it.
type tagging struct {
	holder  string
	ids     []string
	cluster string
}

func (t tagging) String() string { return "tag the cluster's leftovers in security group " + t.holder }

func (t tagging) apply(ctx context.Context, s *session) error {
	const maxResources = 1000
	for ids := range slices.Chunk(t.ids, maxResources) {
		_, err := send(ctx, s, call{serviceEC2, "CreateTags"}, s.ec2.CreateTags,
			&ec2.CreateTagsInput{Resources: ids, Tags: []types.Tag{{Key: new(evidenceKey), Value: &t.cluster}}})
		if notFound(err) || codeOf(err) == "InvalidID" {
			return sweep.Conflict.Mark(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// routeRemoval deletes a route if it still has the next hop that was judged. EC2 deletes routes
// by destination and has no conditional write, so it looks again first.
type routeRemoval struct {
	table string
	route route
}

func (r routeRemoval) String() string {
	return "remove route " + r.route.destination + " from " + r.table
}

func (r routeRemoval) apply(ctx context.Context, s *session) error {
	tables, err := s.tables.look(ctx, r.table)
	if err != nil || len(tables) == 0 {
		return err
	}
	now := slices.IndexFunc(tables[0].routes, func(other route) bool { return other.destination == r.route.destination })
	if now < 0 {
		return nil
	}
	// Termination takes the instance's ID out of the route, and leaves the interface's.
	if current := tables[0].routes[now]; current != r.route && (current.via != r.route.via || current.machine != "") {
		return sweep.Conflict.Mark(errors.New("its next hop has changed"))
	}
	in := &ec2.DeleteRouteInput{RouteTableId: &r.table, DestinationCidrBlock: &r.route.destination}
	if strings.Contains(r.route.destination, ":") {
		in.DestinationCidrBlock, in.DestinationIpv6CidrBlock = nil, in.DestinationCidrBlock
	}
	return write(ctx, s, call{serviceEC2, "DeleteRoute"}, s.ec2.DeleteRoute, in)
}
