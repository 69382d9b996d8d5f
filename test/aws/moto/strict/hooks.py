"""The means by which the other modules change moto."""

from collections.abc import Callable
from typing import TypeVar

from moto.ec2.exceptions import EC2ClientError
from moto.elbv2.exceptions import ELBClientError

Call = Callable[..., object]
Hook = TypeVar("Hook", bound=Call)


def around(cls: type, name: str) -> Callable[[Hook], Hook]:
    """Replace the method cls.name with a hook that is called as hook(original, self, ...)."""

    def install(hook: Hook) -> Hook:
        original = getattr(cls, name)

        def method(self: object, *args: object, **kwargs: object) -> object:
            return hook(original.__get__(self), self, *args, **kwargs)

        setattr(cls, name, method)
        return hook

    return install


def ec2_refuses(
    condition: object, message: str, code: str = "DependencyViolation"
) -> None:
    """Answer with an error in EC2's format if the condition holds."""
    if condition:
        raise EC2ClientError(code, message)


def elb_refuses(condition: object, message: str, code: str) -> None:
    """Answer with an error in ELB's format if the condition holds."""
    if condition:
        raise ELBClientError(code, message)
