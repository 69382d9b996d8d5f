"""Load balancers that own interfaces, and ELB's refusals."""

from collections.abc import Callable

from moto.ec2.models import EC2Backend, ec2_backends
from moto.ec2.utils import random_public_ip
from moto.elb.models import ELBBackend, LoadBalancer
from moto.elb.responses import ELBResponse
from moto.elbv2.models import ELBv2Backend, FakeLoadBalancer
from moto.elbv2.responses import ELBV2Response

from .accounts import accounts
from .ec2 import add_managed_interface, drop_managed_interfaces
from .hooks import Call, around, elb_refuses

MOST_TAGGED = 20


def add_interfaces(
    ec2: EC2Backend, label: str, balancer: LoadBalancer | FakeLoadBalancer, kind: str
) -> None:
    """Give a load balancer one interface in each of its subnets."""
    owner = "amazon-elb" if kind == "interface" else "amazon-aws"
    for subnet in balancer.subnets:
        eni = add_managed_interface(
            ec2, subnet, f"ELB {label}", owner, balancer.security_groups or []
        )
        eni.interface_type = kind
        if balancer.scheme != "internal":
            eni.public_ip = random_public_ip()


def release_interfaces(ec2: EC2Backend, label: str) -> None:
    """Let a deleted load balancer's interfaces linger, then go."""
    account = accounts[ec2.account_id]
    account.later(account.linger, drop_managed_interfaces(ec2, f"ELB {label}"))


@around(ELBBackend, "create_load_balancer")
def create_classic(
    call: Callable[..., LoadBalancer], elb: ELBBackend, **kwargs: object
) -> object:
    """Add interfaces, and the default health check without which the cloud controller panics."""
    balancer = call(**kwargs)
    elb.configure_health_check(
        balancer.name,
        "5",
        "10",
        "2",
        "30",
        f"TCP:{balancer.listeners[0].instance_port}",
    )
    add_interfaces(
        ec2_backends[elb.account_id][elb.region_name],
        balancer.name,
        balancer,
        "interface",
    )
    return balancer


@around(ELBBackend, "delete_load_balancer")
def delete_classic(call: Call, elb: ELBBackend, load_balancer_name: str) -> None:
    """Release the interfaces."""
    call(load_balancer_name)
    release_interfaces(
        ec2_backends[elb.account_id][elb.region_name], load_balancer_name
    )


@around(ELBv2Backend, "create_load_balancer")
def create_v2(
    call: Callable[..., FakeLoadBalancer], elb: ELBv2Backend, **kwargs: object
) -> object:
    """Add interfaces, and put the type in the ARN, where moto always says app."""
    balancer = call(**kwargs)
    head, _, tail = balancer.arn.split("/", 2)
    label = {"network": "net/", "gateway": "gwy/"}.get(balancer.type, "app/") + tail
    elb.tagging_service.copy_tags(balancer.arn, f"{head}/{label}")
    elb.load_balancers[f"{head}/{label}"] = elb.load_balancers.pop(balancer.arn)
    balancer.arn = f"{head}/{label}"
    if (
        balancer.type == "network"
    ):  # The cloud controller tells the type from the host name.
        balancer.dns_name = (
            f"{balancer.name}-{tail[-8:]}.elb.{elb.region_name}.amazonaws.com"
        )
    kind = (
        "interface"
        if balancer.type == "application"
        else f"{balancer.type}_load_balancer"
    )
    add_interfaces(elb.ec2_backend, label, balancer, kind)
    return balancer


@around(ELBv2Backend, "set_security_groups")
def set_groups(call: Call, elb: ELBv2Backend, arn: str, groups: list[str]) -> None:
    """Move the interfaces into the new groups."""
    call(arn, groups)
    for eni in elb.ec2_backend.enis.values():
        if eni.description == "ELB " + arn.partition("/")[2]:
            eni._group_set = elb.ec2_backend.describe_security_groups(groups)


@around(ELBv2Backend, "delete_load_balancer")
def delete_v2(call: Call, elb: ELBv2Backend, arn: str) -> None:
    """Refuse while it is protected or serves something else; free its target groups."""
    if balancer := elb.load_balancers.get(arn):
        protected = balancer.attrs.get("deletion_protection.enabled") == "true"
        elb_refuses(
            protected,
            f"Load balancer '{arn}' has deletion protection enabled",
            "OperationNotPermitted",
        )
        served = any(
            arn in s.network_load_balancer_arns
            for s in elb.ec2_backend.configurations.values()
        )
        targeted = any(
            arn in g.targets and g.load_balancer_arns
            for g in elb.target_groups.values()
        )
        elb_refuses(
            served or targeted,
            f"Load balancer '{arn}' is associated with another service",
            "ResourceInUse",
        )
    call(arn)
    for group in elb.target_groups.values():
        group.load_balancer_arns = [
            user for user in group.load_balancer_arns if user != arn
        ]
    release_interfaces(elb.ec2_backend, arn.partition("/")[2])


@around(ELBResponse, "describe_tags")
def describe_classic_tags(call: Call, request: ELBResponse) -> object:
    """Limit the batch."""
    names = request._get_param("LoadBalancerNames", [])
    elb_refuses(
        not 0 < len(names) <= MOST_TAGGED,
        "Name between 1 and 20 load balancers",
        "ValidationError",
    )
    return call()


@around(ELBV2Response, "describe_tags")
def describe_v2_tags(call: Call, request: ELBV2Response) -> object:
    """Limit the batch, and fail all of it for one resource that has vanished."""
    arns = request._get_param("ResourceArns", [])
    elb_refuses(
        not 0 < len(arns) <= MOST_TAGGED,
        "Name between 1 and 20 resources",
        "ValidationError",
    )
    elb = request.elbv2_backend
    for arn in arns:
        gone = arn not in elb.load_balancers and arn not in elb.target_groups
        elb_refuses(
            gone and ":loadbalancer/" in arn,
            f"'{arn}' not found",
            "LoadBalancerNotFound",
        )
        elb_refuses(
            gone and ":targetgroup/" in arn, f"'{arn}' not found", "TargetGroupNotFound"
        )
    return call()
