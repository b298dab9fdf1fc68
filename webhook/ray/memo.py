"""Facts about a group or a cluster that several rules need, worked out once."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

View = TypeVar("View")
Fact = TypeVar("Fact")


def once_per_view(derive: Callable[[View], Fact]) -> Callable[[View], Fact]:
    """Like `lazy`, for a function that the view's class does not know. The view keeps the fact."""
    key = f"{derive.__module__}.{derive.__name__}"

    @wraps(derive)
    def remembered(view: View) -> Fact:
        facts = view.__dict__
        if key not in facts:
            facts[key] = derive(view)
        fact: Fact = facts[key]
        return fact

    return remembered
