package moto

import (
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// The types of load balancer, apart from classic.
const (
	ALB = types.LoadBalancerTypeEnumApplication
	NLB = types.LoadBalancerTypeEnumNetwork
)

func (tags Tags) elbv2() []types.Tag {
	var list []types.Tag
	for key, value := range tags {
		list = append(list, types.Tag{Key: &key, Value: &value})
	}
	return list
}

// Classic makes an internet-facing classic load balancer.
func (n *Network) Classic(name string, tags Tags, groups ...string) string {
	n.T.Helper()
	in := &elb.CreateLoadBalancerInput{
		LoadBalancerName: &name, Subnets: n.Subnets, SecurityGroups: groups,
		Listeners: []elbtypes.Listener{{Protocol: new("TCP"), LoadBalancerPort: 80, InstancePort: new(int32(30080))}},
	}
	for key, value := range tags {
		in.Tags = append(in.Tags, elbtypes.Tag{Key: &key, Value: &value})
	}
	Do(n.T, n.ELB.CreateLoadBalancer, in)
	return name
}

// DeleteClassic deletes a classic load balancer and nothing else.
func (a *Account) DeleteClassic(name string) {
	a.T.Helper()
	Do(a.T, a.ELB.DeleteLoadBalancer, &elb.DeleteLoadBalancerInput{LoadBalancerName: &name})
}

// Balancer makes an internet-facing ALB or NLB.
func (n *Network) Balancer(kind types.LoadBalancerTypeEnum, name string, tags Tags, groups ...string) string {
	n.T.Helper()
	return *Do(n.T, n.ELBv2.CreateLoadBalancer, &elbv2.CreateLoadBalancerInput{
		Type: kind, Name: &name, Scheme: types.LoadBalancerSchemeEnumInternetFacing,
		Subnets: n.Subnets, SecurityGroups: groups, Tags: tags.elbv2(),
	}).LoadBalancers[0].LoadBalancerArn
}

// DeleteBalancer deletes an ALB or NLB with its listeners.
func (a *Account) DeleteBalancer(arn string) {
	a.T.Helper()
	Do(a.T, a.ELBv2.DeleteLoadBalancer, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &arn})
}

// Protect turns on a load balancer's deletion protection.
func (a *Account) Protect(arn string) {
	a.T.Helper()
	Do(a.T, a.ELBv2.ModifyLoadBalancerAttributes, &elbv2.ModifyLoadBalancerAttributesInput{
		LoadBalancerArn: &arn, Attributes: []types.LoadBalancerAttribute{{Key: new("deletion_protection.enabled"), Value: new("true")}},
	})
}

// TargetGroup makes a target group.
func (n *Network) TargetGroup(name string, tags Tags) string {
	n.T.Helper()
	return *Do(n.T, n.ELBv2.CreateTargetGroup, &elbv2.CreateTargetGroupInput{
		Name: &name, VpcId: &n.VPC, Protocol: types.ProtocolEnumHttp, Port: new(int32(30080)), Tags: tags.elbv2(),
	}).TargetGroups[0].TargetGroupArn
}

// Register adds an instance or an ALB to a target group.
func (a *Account) Register(targetGroup, target string) {
	a.T.Helper()
	in := &elbv2.RegisterTargetsInput{TargetGroupArn: &targetGroup, Targets: []types.TargetDescription{{Id: &target}}}
	Do(a.T, a.ELBv2.RegisterTargets, in)
}

// Forward adds a listener that forwards to a target group.
func (a *Account) Forward(balancer, targetGroup string) {
	a.T.Helper()
	protocol := types.ProtocolEnumHttp
	if strings.Contains(balancer, ":loadbalancer/net/") {
		protocol = types.ProtocolEnumTcp
	}
	Do(a.T, a.ELBv2.CreateListener, &elbv2.CreateListenerInput{
		LoadBalancerArn: &balancer, Protocol: protocol, Port: new(int32(80)),
		DefaultActions: []types.Action{{Type: types.ActionTypeEnumForward, TargetGroupArn: &targetGroup}},
	})
}
