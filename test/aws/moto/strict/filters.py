"""EC2's filters and tags, where moto's are wrong or slow."""

from fnmatch import fnmatchcase

from moto.ec2 import utils
from moto.ec2.models.core import TaggedEC2Resource

from .hooks import Call, around

moto_matches = utils.is_filter_matching


def matches(item: TaggedEC2Resource, name: str, values: list[str]) -> bool:
    """Accept any of a filter's values, where moto wants all of them if the field is a list."""
    field = item.get_filter_value(name)
    if isinstance(field, list) and isinstance(values, list):
        return any(fnmatchcase(element, value) for element in field for value in values)
    return moto_matches(item, name, values)


utils.is_filter_matching = matches  # type: ignore[assignment]


@around(TaggedEC2Resource, "get_tags")
def get_tags(_call: Call, item: TaggedEC2Resource) -> list[dict[str, str]]:
    """Look the tags up, where moto compiles a pattern and searches the account."""
    item_id: str = item.id  # type: ignore[attr-defined]
    kind = utils.EC2_PREFIX_TO_RESOURCE.get(utils.get_prefix(item_id or ""), "")
    tags = item.ec2_backend.tags.get(item_id, {})  # type: ignore[attr-defined]
    return [
        {"resource_id": item_id, "resource_type": kind, "key": k, "value": v}
        for k, v in tags.items()
    ]
