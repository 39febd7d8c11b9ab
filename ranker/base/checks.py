"""Check a value: a caller's options against their declarations, and a provider's numbers."""

import math
from typing import Any

from ranker.base.errors import InputError, ReplyError
from splitters.declared import first_fault


class Options:
    """The base of a dataclass of `option` fields. Making one raises InputError if a field breaks its declaration.

    A subclass with further rules calls `Options.__post_init__(self)`, since a bare `super()` fails with `slots=True`.
    """

    __slots__ = ()

    def __post_init__(self) -> None:
        if fault := first_fault(self):
            raise InputError(fault)


def finite(value: Any, what: str) -> float:
    """Return a provider's number as a float. Text, booleans, NaN and infinities raise ReplyError."""
    try:
        if not is_truth(value) and math.isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    # A provider's text is not quoted, since a service may echo a key.
    shown = "missing" if value is None else value if isinstance(value, float) else type(value).__name__
    raise ReplyError(f"{what} is {shown}, not a finite number")


def chance(value: Any, what: str) -> float:
    """Return a provider's number from 0 to 1 as a float, or raise ReplyError."""
    number = finite(value, what)
    if not 0 <= number <= 1:
        raise ReplyError(f"{what} is {number}, which does not lie from 0 to 1")
    return number


def is_truth(value: object) -> bool:
    """Tell whether a value is a boolean. It goes by name, since NumPy's are not Python's."""
    return type(value).__name__ in ("bool", "bool_")
