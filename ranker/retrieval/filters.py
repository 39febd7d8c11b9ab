"""What `where` means, for blocks in memory and in an index alike."""

import fnmatch
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from ranker.base.errors import InputError

_LISTS = (list, tuple, set, frozenset)

Label = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Filter:
    """Conditions that must all hold. Each is met by any one of its alternatives."""

    #: Patterns for the source, or None to accept any.
    sources: tuple[str, ...] | None
    conditions: tuple[frozenset[Label], ...]

    @classmethod
    def of(cls, where: Mapping[str, Any]) -> "Filter":
        """Return the filter for a mapping from a name to a wanted value, or to a list of them."""
        sources, conditions = None, []
        for name, wanted in where.items():
            values = list(wanted) if isinstance(wanted, _LISTS) else [wanted]
            if any(isinstance(value, (Mapping, *_LISTS)) for value in values):
                raise InputError(f"the filter on {name} must be a value or a list; name nested fields as a.b")
            if name == "source":
                sources = tuple(map(str, values))
            else:
                conditions.append(frozenset((name, text) for value in values for text in _spellings(value)))
        return cls(sources, tuple(conditions))

    def accepts_source(self, source: str | None) -> bool:
        """Tell whether a pattern is `source`, a folder that holds it, or a glob that matches it."""
        if self.sources is None:
            return True
        return source is not None and any(_covers(pattern, source) for pattern in self.sources)

    def accepts(self, source: str | None, *values: Mapping[str, Any] | None) -> bool:
        """Tell whether something with this source and this metadata passes."""
        if not self.accepts_source(source):
            return False
        held = labels(*values) if self.conditions else set()
        return all(condition & held for condition in self.conditions)


def labels(*values: Mapping[str, Any] | None) -> set[Label]:
    """Return each name with its value as text. A list gives one for each item; nested names join by dots."""
    found, pending = set(), [(str(name), value) for group in values if group for name, value in group.items()]
    seen: set[tuple[str, int]] = set()
    while pending:
        name, value = pending.pop()
        if not isinstance(value, (Mapping, *_LISTS)):
            found.add((name, _text(value)))
        elif (name, id(value)) not in seen and name.count(".") < 8:  # A caller's values may hold a cycle.
            seen.add((name, id(value)))
            if isinstance(value, Mapping):
                pending += ((f"{name}.{key}", item) for key, item in value.items())
            else:
                pending += ((name, item) for item in value)
    return found


def _covers(pattern: str, source: str) -> bool:
    if pattern == source:
        return True
    pattern, source = posixpath.normpath(pattern), posixpath.normpath(source)
    if pattern == ".":
        return not source.startswith(("/", "../"))
    if f"{source}/".startswith(pattern.rstrip("/") + "/"):
        return True
    return fnmatch.fnmatchcase(source, pattern) or fnmatch.fnmatchcase(source, pattern.replace("**/", ""))


def _text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else float.__repr__(value)
    return str(Decimal(value)) if isinstance(value, int) else str(value)


def _spellings(value: Any) -> Iterator[str]:
    yield _text(value)
    if isinstance(value, str) and "." in value:
        # The command line gives 2.50 as text, and it should find the number 2.5.
        try:
            yield _text(float(Decimal(value)))
        except InvalidOperation:
            return
