"""EKS clusters that have a VPC, a security group, interfaces and nodes, and take time to go."""

from collections.abc import Callable

from moto.ec2.models import EC2Backend, ec2_backends
from moto.eks.models import Cluster, EKSBackend, Nodegroup, validate_safe_to_delete

from .accounts import accounts
from .ec2 import add_managed_interface, drop_managed_interfaces, group_in_use
from .hooks import Call, around


def ec2_of(eks: EKSBackend) -> EC2Backend:
    """Return EC2 in the same account and region."""
    return ec2_backends[eks.account_id][eks.region_name]


@around(EKSBackend, "create_cluster")
def create_cluster(
    call: Callable[..., Cluster], eks: EKSBackend, **kwargs: object
) -> Cluster:
    """Make the cluster's own group, which refers to itself, and the control plane's interfaces."""
    cluster, ec2 = call(**kwargs), ec2_of(eks)
    config, name = cluster.resources_vpc_config, cluster.name
    vpc_id = ec2.get_subnet(config["subnetIds"][0]).vpc_id
    group = ec2.create_security_group(
        f"eks-cluster-sg-{name}-{1_000_000 + len(ec2.describe_security_groups())}",
        "EKS created security group applied to ENI that is attached to EKS Control Plane master nodes, "
        "as well as any managed workloads.",
        vpc_id,
    )
    group.add_tags(
        {
            f"kubernetes.io/cluster/{name}": "owned",
            "aws:eks:cluster-name": name,
            "Name": group.name,
        }
    )
    ec2.authorize_security_group_ingress(
        group.id, "-1", "-1", "-1", [], source_groups=[{"GroupId": group.id}]
    )
    config.update(vpcId=vpc_id, clusterSecurityGroupId=group.id)
    groups = [group.id, *config.get("securityGroupIds", [])]
    for subnet in config["subnetIds"][:2]:
        add_managed_interface(ec2, subnet, f"Amazon EKS {name}", "amazon-eks", groups)
    return cluster


@around(EKSBackend, "delete_cluster")
def delete_cluster(call: Call, eks: EKSBackend, name: str) -> Cluster:
    """Report DELETING for a while. Like EKS, leave the cluster's group behind if it is in use."""
    cluster, ec2 = eks.describe_cluster(name), ec2_of(eks)
    validate_safe_to_delete(cluster)

    def finish() -> None:
        call(name)
        drop_managed_interfaces(ec2, f"Amazon EKS {name}")()
        group_id = cluster.resources_vpc_config["clusterSecurityGroupId"]
        if not group_in_use(ec2, group_id):
            ec2.delete_security_group(group_id=group_id)

    if cluster.status != "DELETING":
        cluster.status = "DELETING"
        account = accounts[eks.account_id]
        account.later(account.shutdown, finish)
    return cluster


@around(EKSBackend, "create_nodegroup")
def create_nodegroup(
    call: Callable[..., Nodegroup], eks: EKSBackend, **kwargs: object
) -> Nodegroup:
    """Start one node, in the launch template's groups or else in the cluster's."""
    nodegroup, ec2 = call(**kwargs), ec2_of(eks)
    name = nodegroup.cluster_name
    groups = [eks.clusters[name].resources_vpc_config["clusterSecurityGroupId"]]
    if template := ec2.launch_templates.get(
        (nodegroup.launch_template or {}).get("id", "")
    ):
        groups = template.latest_version().data.get("SecurityGroupIds") or groups
    tags = {
        f"kubernetes.io/cluster/{name}": "owned",
        "eks:cluster-name": name,
        "aws:autoscaling:groupName": nodegroup.arn,
    }
    ec2.run_instances(
        "ami-12c6146b",
        1,
        None,
        [],
        instance_type="t3.large",
        is_instance_type_default=False,
        region_name=eks.region_name,
        subnet_id=nodegroup.subnets[0],
        security_group_ids=groups,
        tags={"instance": tags},
    )
    return nodegroup


@around(EKSBackend, "delete_nodegroup")
def delete_nodegroup(
    call: Callable[..., Nodegroup], eks: EKSBackend, **kwargs: object
) -> Nodegroup:
    """Terminate its nodes."""
    nodegroup = call(**kwargs)
    ec2 = ec2_of(eks)
    for instance in ec2.all_instances():
        if ec2.tags[instance.id].get("aws:autoscaling:groupName") == nodegroup.arn:
            instance.terminate()
    return nodegroup
