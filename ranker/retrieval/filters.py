"""What `where` means, for blocks in memory and in an index alike."""

import fnmatch
import glob
import posixpath
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

from ranker.base.errors import InputError
from splitters.block import Unread

_LISTS = (list, tuple, set, frozenset)

Label = tuple[str, str]
S = TypeVar("S", bound=str | None)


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

    def sources_among(self, held: Iterable[S]) -> set[S]:
        """Return the sources that a pattern names, holds as a folder, or else matches as a glob."""
        if self.sources is None:
            return set(held)
        spelled = {source: _normal(source) for source in held if source is not None}
        found: set[S] = set()
        for pattern in map(_normal, self.sources):
            # A name such as [id].md is not also a glob for i.md and d.md.
            named = {source for source, normal in spelled.items() if _holds(pattern, normal)}
            found |= named or {source for source, normal in spelled.items() if _matches(pattern, normal)}
        return found

    def unread_among(self, unread: Collection[Unread]) -> list[Unread]:
        """Return those whose source passes, and the folders that might hold one that does."""
        sources = self.sources_among(one.source for one in unread)

        def might_hold(folder: str) -> bool:
            return any(glob.has_magic(one) or _holds(_normal(folder), _normal(one)) for one in self.sources or ())

        return [
            one
            for one in unread
            if one.source in sources or (one.source and one.source.endswith("/") and might_hold(one.source))
        ]

    def accepts_values(self, *values: Mapping[str, Any] | None) -> bool:
        """Tell whether something with this metadata passes."""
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


def _normal(path: str) -> str:
    # macOS saves an accent apart from its letter, and a keyboard types them as one.
    return posixpath.normpath(unicodedata.normalize("NFC", path))


def _holds(folder: str, source: str) -> bool:
    if folder == ".":
        return not source.startswith(("/", "../"))
    return f"{source}/".startswith(folder.rstrip("/") + "/")


def _matches(pattern: str, source: str) -> bool:
    return fnmatch.fnmatchcase(source, pattern) or fnmatch.fnmatchcase(source, pattern.replace("**/", ""))


def _text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else float.__repr__(value)
    return str(Decimal(value)) if isinstance(value, int) else str(value)


def _spellings(value: Any) -> Iterator[str]:
    yield _text(value)
    yield from (unicodedata.normalize(form, _text(value)) for form in ("NFC", "NFD"))
    if isinstance(value, str) and "." in value:
        # The command line gives 2.50 as text, and it should find the number 2.5.
        try:
            yield _text(float(Decimal(value)))
        except InvalidOperation:
            return
