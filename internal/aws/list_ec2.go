package aws

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// The largest pages that EC2 serves.
const (
	pageSize         int32 = 1000
	volumePageSize   int32 = 500
	templatePageSize int32 = 200
	tablePageSize    int32 = 100
)

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

// inVPC selects one VPC, or all of them for "".
func inVPC(vpc string) []types.Filter {
	if vpc == "" {
		return nil
	}
	return filter("vpc-id", vpc)
}

func ec2Resource(kind string, id, vpc *string, list []types.Tag) resource {
	r := resource{kind: kind, ID: aws.ToString(id), vpc: aws.ToString(vpc)}
	r.tags = tagsOf(list, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
	r.name = r.tags["Name"]
	return r
}

func tagsOf[Tag any](list []Tag, pair func(Tag) (key, value *string)) tags {
	if len(list) == 0 {
		return nil
	}
	found := make(tags, len(list))
	for _, tag := range list {
		key, value := pair(tag)
		found[aws.ToString(key)] = aws.ToString(value)
	}
	return found
}

func groupID(g types.GroupIdentifier) string { return aws.ToString(g.GroupId) }

func (s *session) listVPCs(ctx context.Context, filters []types.Filter) ([]string, error) {
	in := &ec2.DescribeVpcsInput{Filters: filters, MaxResults: new(pageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeVpcs"}, s.ec2.DescribeVpcs, in, &in.NextToken,
		func(out *ec2.DescribeVpcsOutput) ([]string, *string) {
			return convert(out.Vpcs, func(v types.Vpc) string { return aws.ToString(v.VpcId) }), out.NextToken
		})
}

func (s *session) listGroups(ctx context.Context, filters []types.Filter) ([]group, error) {
	in := &ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: new(pageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeSecurityGroups"}, s.ec2.DescribeSecurityGroups, in, &in.NextToken,
		func(out *ec2.DescribeSecurityGroupsOutput) ([]group, *string) {
			return convert(out.SecurityGroups, newGroup), out.NextToken
		})
}

func newGroup(from types.SecurityGroup) group {
	g := group{resource: ec2Resource(kindGroup, from.GroupId, from.VpcId, from.Tags)}
	g.name, g.description = aws.ToString(from.GroupName), aws.ToString(from.Description)
	for _, permission := range slices.Concat(from.IpPermissions, from.IpPermissionsEgress) {
		for _, pair := range permission.UserIdGroupPairs {
			g.peers = append(g.peers, aws.ToString(pair.GroupId))
		}
		for _, cidr := range permission.IpRanges {
			g.servesNLB = g.servesNLB || nlbRulePattern.MatchString(aws.ToString(cidr.Description))
		}
		for _, cidr := range permission.Ipv6Ranges {
			g.servesNLB = g.servesNLB || nlbRulePattern.MatchString(aws.ToString(cidr.Description))
		}
	}
	return g
}

func (s *session) listRules(ctx context.Context, groups []string) ([]rule, error) {
	in := &ec2.DescribeSecurityGroupRulesInput{Filters: filter("group-id", groups...), MaxResults: new(pageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeSecurityGroupRules"}, s.ec2.DescribeSecurityGroupRules, in, &in.NextToken,
		func(out *ec2.DescribeSecurityGroupRulesOutput) ([]rule, *string) {
			return convert(out.SecurityGroupRules, newRule), out.NextToken
		})
}

func newRule(from types.SecurityGroupRule) rule {
	r := rule{
		resource: ec2Resource(kindRule, from.SecurityGroupRuleId, nil, from.Tags),
		holder:   aws.ToString(from.GroupId), egress: aws.ToBool(from.IsEgress), port: port(from.FromPort),
	}
	r.description = aws.ToString(from.Description)
	if from.ReferencedGroupInfo != nil {
		r.peer = aws.ToString(from.ReferencedGroupInfo.GroupId)
	}
	return r
}

func port(number *int32) string { return strconv.Itoa(int(aws.ToInt32(number))) }

func (s *session) listInterfaces(ctx context.Context, filters []types.Filter) ([]netInterface, error) {
	// An account setting can hide what AWS manages, which blocks the VPC all the same.
	in := &ec2.DescribeNetworkInterfacesInput{Filters: filters, MaxResults: new(pageSize), IncludeManagedResources: new(true)}
	return list(ctx, s, call{serviceEC2, "DescribeNetworkInterfaces"}, s.ec2.DescribeNetworkInterfaces, in, &in.NextToken,
		func(out *ec2.DescribeNetworkInterfacesOutput) ([]netInterface, *string) {
			return convert(out.NetworkInterfaces, newInterface), out.NextToken
		})
}

func (s *session) interfacesByID(ctx context.Context, ids []string) ([]netInterface, error) {
	return s.listInterfaces(ctx, filter("network-interface-id", ids...))
}

func newInterface(from types.NetworkInterface) netInterface {
	n := netInterface{
		resource:  ec2Resource(kindInterface, from.NetworkInterfaceId, from.VpcId, from.TagSet),
		available: from.Status == types.NetworkInterfaceStatusAvailable,
		managed:   aws.ToBool(from.RequesterManaged) || from.Operator != nil && aws.ToBool(from.Operator.Managed),
		groups:    convert(from.Groups, groupID),
		addresses: []string{aws.ToString(from.PrivateIpAddress)},
	}
	n.description = aws.ToString(from.Description)
	n.name = cmp.Or(n.name, n.description)
	if at := from.Attachment; at != nil && !n.available {
		n.machine, n.ephemeral = aws.ToString(at.InstanceId), aws.ToBool(at.DeleteOnTermination)
		n.primary = n.machine != "" && at.DeviceIndex != nil && *at.DeviceIndex == 0
	}
	for _, address := range from.PrivateIpAddresses {
		n.addresses = append(n.addresses, aws.ToString(address.PrivateIpAddress))
	}
	for _, address := range from.Ipv6Addresses {
		n.addresses = append(n.addresses, aws.ToString(address.Ipv6Address))
	}
	return n
}

func (s *session) listMachines(ctx context.Context, filters []types.Filter) ([]machine, error) {
	in := &ec2.DescribeInstancesInput{Filters: filters, MaxResults: new(pageSize), IncludeManagedResources: new(true)}
	return list(ctx, s, call{serviceEC2, "DescribeInstances"}, s.ec2.DescribeInstances, in, &in.NextToken,
		func(out *ec2.DescribeInstancesOutput) ([]machine, *string) {
			var found []machine
			for _, reservation := range out.Reservations {
				found = append(found, convert(reservation.Instances, newMachine)...)
			}
			return slices.DeleteFunc(found, func(m machine) bool { return m.state == "terminated" }), out.NextToken
		})
}

func (s *session) machinesByID(ctx context.Context, ids []string) ([]machine, error) {
	return s.listMachines(ctx, filter("instance-id", ids...))
}

func newMachine(from types.Instance) machine {
	m := machine{resource: ec2Resource(kindInstance, from.InstanceId, from.VpcId, from.Tags), groups: convert(from.SecurityGroups, groupID)}
	if from.State != nil {
		m.state = string(from.State.Name)
	}
	return m
}

func (s *session) listEndpoints(ctx context.Context, filters []types.Filter) ([]endpoint, error) {
	in := &ec2.DescribeVpcEndpointsInput{Filters: filters, MaxResults: new(pageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeVpcEndpoints"}, s.ec2.DescribeVpcEndpoints, in, &in.NextToken,
		func(out *ec2.DescribeVpcEndpointsOutput) ([]endpoint, *string) {
			// The API answers in lower case, unlike the SDK's constant.
			gone := func(e types.VpcEndpoint) bool { return e.State == "deleted" || e.State == types.StateDeleted }
			return convert(slices.DeleteFunc(out.VpcEndpoints, gone), newEndpoint), out.NextToken
		})
}

func newEndpoint(from types.VpcEndpoint) endpoint {
	e := endpoint{
		resource:   ec2Resource(kindEndpoint, from.VpcEndpointId, from.VpcId, from.Tags),
		groups:     convert(from.Groups, func(g types.SecurityGroupIdentifier) string { return aws.ToString(g.GroupId) }),
		interfaces: from.NetworkInterfaceIds,
	}
	e.name = cmp.Or(e.name, aws.ToString(from.ServiceName))
	return e
}

func (s *session) listTables(ctx context.Context, filters []types.Filter) ([]routeTable, error) {
	in := &ec2.DescribeRouteTablesInput{Filters: filters, MaxResults: new(tablePageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeRouteTables"}, s.ec2.DescribeRouteTables, in, &in.NextToken,
		func(out *ec2.DescribeRouteTablesOutput) ([]routeTable, *string) {
			return convert(out.RouteTables, newTable), out.NextToken
		})
}

func (s *session) tablesByID(ctx context.Context, ids []string) ([]routeTable, error) {
	return s.listTables(ctx, filter("route-table-id", ids...))
}

func newTable(from types.RouteTable) routeTable {
	table := routeTable{resource: ec2Resource(kindTable, from.RouteTableId, from.VpcId, from.Tags)}
	for _, entry := range from.Routes {
		r := route{
			destination: aws.ToString(cmp.Or(entry.DestinationCidrBlock, entry.DestinationIpv6CidrBlock)),
			machine:     aws.ToString(entry.InstanceId), via: aws.ToString(entry.NetworkInterfaceId),
		}
		if r.destination != "" && r.machine+r.via != "" {
			table.routes = append(table.routes, r)
		}
	}
	return table
}

func (s *session) listVolumes(ctx context.Context, filters []types.Filter) ([]volume, error) {
	in := &ec2.DescribeVolumesInput{Filters: filters, MaxResults: new(volumePageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeVolumes"}, s.ec2.DescribeVolumes, in, &in.NextToken,
		func(out *ec2.DescribeVolumesOutput) ([]volume, *string) {
			// Deletion cannot be undone and ends the billing, but may take minutes to show.
			gone := func(v types.Volume) bool {
				return v.State == types.VolumeStateDeleting || v.State == types.VolumeStateDeleted
			}
			return convert(slices.DeleteFunc(out.Volumes, gone), newVolume), out.NextToken
		})
}

func newVolume(from types.Volume) volume {
	v := volume{resource: ec2Resource(kindVolume, from.VolumeId, nil, from.Tags)}
	for _, at := range from.Attachments {
		if at.State != types.VolumeAttachmentStateDetached {
			v.machines = append(v.machines, aws.ToString(at.InstanceId))
			v.ephemeral = aws.ToBool(at.DeleteOnTermination)
		}
	}
	return v
}

func (s *session) listSnapshots(ctx context.Context, filters []types.Filter) ([]resource, error) {
	in := &ec2.DescribeSnapshotsInput{OwnerIds: []string{"self"}, Filters: filters, MaxResults: new(pageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeSnapshots"}, s.ec2.DescribeSnapshots, in, &in.NextToken,
		func(out *ec2.DescribeSnapshotsOutput) ([]resource, *string) {
			return convert(out.Snapshots, func(from types.Snapshot) resource {
				r := ec2Resource(kindSnapshot, from.SnapshotId, nil, from.Tags)
				r.description = aws.ToString(from.Description)
				return r
			}), out.NextToken
		})
}

func (s *session) listTemplates(ctx context.Context, filters []types.Filter) ([]resource, error) {
	in := &ec2.DescribeLaunchTemplatesInput{Filters: filters, MaxResults: new(templatePageSize)}
	return list(ctx, s, call{serviceEC2, "DescribeLaunchTemplates"}, s.ec2.DescribeLaunchTemplates, in, &in.NextToken,
		func(out *ec2.DescribeLaunchTemplatesOutput) ([]resource, *string) {
			return convert(out.LaunchTemplates, func(from types.LaunchTemplate) resource {
				r := ec2Resource(kindTemplate, from.LaunchTemplateId, nil, from.Tags)
				r.name = aws.ToString(from.LaunchTemplateName)
				return r
			}), out.NextToken
		})
}
