"""Paging for the listings that moto returns whole or cuts short, done on its XML replies."""

from dataclasses import dataclass
from xml.etree import ElementTree

from .accounts import Account

MOST_FILTER_VALUES = 200


class RefusalError(Exception):
    """A request that AWS would refuse. The arguments are the code and the message."""


@dataclass(frozen=True)
class Listing:
    """The shape of a paged call."""

    items: str  # the element that holds the items
    key: str  # the element that identifies an item
    sizes: range = range(5, 1001)  # the page sizes that AWS accepts
    ids: str = ""  # the parameter that cannot be combined with a page size


ELB_SIZES = range(1, 401)
LISTINGS = {
    ("DescribeVpcs", "2016-11-15"): Listing("vpcSet", "vpcId", ids="VpcId.1"),
    ("DescribeSubnets", "2016-11-15"): Listing(
        "subnetSet", "subnetId", ids="SubnetId.1"
    ),
    ("DescribeSecurityGroups", "2016-11-15"): Listing(
        "securityGroupInfo", "groupId", ids="GroupId.1"
    ),
    ("DescribeSecurityGroupRules", "2016-11-15"): Listing(
        "securityGroupRuleSet", "securityGroupRuleId", ids="SecurityGroupRuleId.1"
    ),
    ("DescribeNetworkInterfaces", "2016-11-15"): Listing(
        "networkInterfaceSet", "networkInterfaceId", ids="NetworkInterfaceId.1"
    ),
    ("DescribeInstances", "2016-11-15"): Listing(
        "reservationSet", "reservationId", ids="InstanceId.1"
    ),
    ("DescribeVolumes", "2016-11-15"): Listing(
        "volumeSet", "volumeId", range(5, 2**31), "VolumeId.1"
    ),
    ("DescribeSnapshots", "2016-11-15"): Listing(
        "snapshotSet", "snapshotId", range(5, 2**31), "SnapshotId.1"
    ),
    ("DescribeRouteTables", "2016-11-15"): Listing(
        "routeTableSet", "routeTableId", range(5, 101), "RouteTableId.1"
    ),
    ("DescribeLaunchTemplates", "2016-11-15"): Listing(
        "launchTemplates", "launchTemplateId", range(1, 201)
    ),
    ("DescribeVpcEndpoints", "2016-11-15"): Listing(
        "vpcEndpointSet", "vpcEndpointId", range(1, 2**31)
    ),
    ("DescribeLoadBalancers", "2012-06-01"): Listing(
        "LoadBalancerDescriptions", "LoadBalancerName", ELB_SIZES
    ),
    ("DescribeLoadBalancers", "2015-12-01"): Listing(
        "LoadBalancers", "LoadBalancerArn", ELB_SIZES
    ),
    ("DescribeTargetGroups", "2015-12-01"): Listing(
        "TargetGroups", "TargetGroupArn", ELB_SIZES
    ),
}


@dataclass(frozen=True)
class Page:
    """The part of a listing that a request asks for."""

    listing: Listing
    size: int
    after: str
    empty: bool

    def cut(self, body: bytes) -> bytes:
        """Cut the page from the whole. A token is the last key seen, so deletions skip nothing."""
        root = ElementTree.fromstring(body)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        parent = root.find(f".//{self.listing.items}/..")
        items = root.find(f".//{self.listing.items}")
        if parent is None or items is None:
            return body
        keyed = {item.findtext(self.listing.key, ""): item for item in items}
        rest = sorted(key for key in keyed if key > self.after)
        shown = [] if self.empty else rest[: self.size]
        items[:] = [keyed[key] for key in shown]
        if len(shown) < len(rest):
            token = ElementTree.SubElement(
                parent, "nextToken" if parent is root else "NextMarker"
            )
            token.text = f"full:{self.after}" if self.empty else f"next:{shown[-1]}"
        return ElementTree.tostring(root)


def take_page(form: dict[str, str], account: Account) -> Page | None:
    """Check a request's paging parameters, and change it to ask moto for everything."""
    if (
        sum(name.startswith("Filter.") and ".Value." in name for name in form)
        > MOST_FILTER_VALUES
    ):
        raise RefusalError(
            "FilterLimitExceeded",
            "The maximum number of filter values on a single call is 200",
        )
    listing = LISTINGS.get((form.get("Action", ""), form.get("Version", "")))
    if listing is None:
        return None
    size_name, token_name = (
        ("PageSize", "Marker")
        if listing.sizes is ELB_SIZES
        else ("MaxResults", "NextToken")
    )
    size = int(form.get(size_name, listing.sizes[-1]))
    if size not in listing.sizes:
        raise RefusalError(
            "InvalidParameterValue",
            f"Value ({size}) for parameter {size_name} is invalid",
        )
    if listing.ids in form:
        if size_name in form:
            raise RefusalError(
                "InvalidParameterCombination",
                f"{size_name} cannot be used with a list of IDs",
            )
        return None
    form[size_name] = str(2**30)
    phase, _, after = form.pop(token_name, "").partition(":")
    return Page(
        listing,
        min(size, account.page_size or size),
        after,
        account.empty_pages and phase != "full",
    )
