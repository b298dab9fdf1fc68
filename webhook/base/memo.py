"""Remembering what is worked out from an object, for as long as that object lives.

A function of plain values has no object to keep its result on, and uses `functools.lru_cache`.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

Holder = TypeVar("Holder")
Result = TypeVar("Result")


class once(Generic[Holder, Result]):  # noqa: N801
    """Decorates a function of one object. In a class it makes a property."""

    def __init__(self, compute: Callable[[Holder], Result]) -> None:
        self._compute = compute
        self._key = f"{compute.__module__}.{compute.__name__}"
        self.__doc__ = compute.__doc__

    def __call__(self, holder: Holder) -> Result:
        known = holder.__dict__
        if self._key not in known:
            known[self._key] = self._compute(holder)
        result: Result = known[self._key]
        return result

    def __get__(self, holder: Holder, owner: type | None = None) -> Result:
        # The attribute then hides this descriptor, so later reads cost no call.
        result = holder.__dict__[self._compute.__name__] = self._compute(holder)
        return result
