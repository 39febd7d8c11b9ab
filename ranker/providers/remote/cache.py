"""What a service has said, kept on disk in one small file an item. Any number of processes may share the folder."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from ranker.base.errors import RankerError, ReplyError, StorageError
from ranker.base.json_values import dumps
from ranker.base.judgment import Usage
from ranker.base.notices import say_once
from ranker.base.publishing import publish

_VERSION = 1


class Entry(msgspec.Struct, frozen=True):
    """What a model said of one item. A subclass declares the fields that are stored."""

    model: str | None


E = TypeVar("E", bound=Entry)


class Replies(Generic[E]):
    """The entries for some items, by position: first those in the `folder`, if there is one, then those added.

    A file is named by a hash of the `subject`, which holds the service and the state or query, and of the item.
    """

    def __init__(self, folder: Path | None, subject: Any, items: Sequence[Any], *, read_only: bool) -> None:
        self._folder = folder
        self._count = len(items)
        self._read_only = read_only
        self._paths: list[Path] = []
        if folder is not None:
            start = hashlib.sha256(dumps(subject)).digest()
            names = (hashlib.sha256(start + dumps(item)).hexdigest() for item in items)
            self._paths = [folder / name[:2] / f"{name[2:]}.json" for name in names]
        self.known: dict[int, E] = {}
        #: What each request has used.
        self.spent: list[Usage] = []

    def load(self, kind: type[E], check: Callable[[int, E], object]) -> None:
        """Read the folder. An entry that is damaged, or for which `check` raises ReplyError, counts as absent."""
        for position, path in enumerate(self._paths):
            with suppress(OSError, ArithmeticError, LookupError, RecursionError, ReplyError, TypeError, ValueError):
                stored = msgspec.json.decode(path.read_bytes())
                if stored["version"] > _VERSION:
                    raise StorageError(
                        f"the cache in {self._folder} was written by a newer release of noulrank; "
                        "upgrade, or give --cache another folder"
                    )
                entry = msgspec.convert(stored, kind)
                check(position, entry)
                self.known[position] = entry

    def add(self, positions: Sequence[int], entries: Sequence[E], *spent: Usage) -> None:
        """Keep entries, with what they cost. A failure to write only warns, since they are already paid for."""
        self.known.update(zip(positions, entries, strict=True))
        self.spent += spent
        if not self._paths or self._read_only:
            return
        try:
            for at in positions:
                self._paths[at].parent.mkdir(exist_ok=True)
                publish(self._paths[at], dumps({"version": _VERSION, **msgspec.structs.asdict(self.known[at])}))
        except (OSError, RankerError) as error:
            cause = getattr(error.__cause__ or error, "strerror", "it cannot be written to")
            say_once(f"answers are not being kept in {self._folder}: {cause}")

    @property
    def missing(self) -> list[int]:
        return [position for position in range(self._count) if position not in self.known]

    @property
    def model(self) -> str | None:
        """Every model that answered."""
        return ", ".join(sorted({entry.model for entry in self.known.values() if entry.model})) or None

    @property
    def usage(self) -> Usage:
        return sum(self.spent, Usage())
