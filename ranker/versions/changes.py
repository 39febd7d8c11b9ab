"""The result of a comparison: the blocks that differ, and the answers that do."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ranker.versions.wording import Words
from splitters.block import Block, Unread

Op = Literal["added", "removed", "changed", "moved"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """A block that is in only one version, or is not the same in both."""

    old: Block | None
    new: Block | None
    #: Its words differ, or where its link leads.
    reworded: bool = False
    #: The number that it opens with differs.
    renumbered: bool = False
    #: It stands elsewhere among its neighbours, or in another document.
    moved: bool = False
    #: The plain text in runs that are the `same`, `removed` or `added`.
    words: tuple[Words, ...] = ()

    @property
    def op(self) -> Op:
        """`moved` only if the words are the same, so that no edit hides behind a move."""
        if self.old is None or self.new is None:
            return "added" if self.old is None else "removed"
        return "moved" if self.moved and not self.reworded else "changed"

    @property
    def label(self) -> str:
        """What happened, for a person, such as `changed, moved` or `renumbered`."""
        parts = {"changed": self.reworded, "moved": self.moved, "renumbered": self.renumbered}
        return ", ".join(part for part, happened in parts.items() if happened) or self.op

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        facts = {name: getattr(self, name) for name in ("op", "reworded", "renumbered", "moved")}
        blocks = {"old": self.old and self.old.to_dict(), "new": self.new and self.new.to_dict()}
        return facts | blocks | {"words": [run._asdict() for run in self.words]}


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """Every difference between two versions, in the new one's reading order."""

    changes: tuple[Change, ...]
    #: Each document's source in the old version and in the new, with None where it is in only one.
    documents: tuple[tuple[str | None, str | None], ...]
    #: How many of the new version's blocks are as they were.
    unchanged: int
    #: With questions: each one whose answer or evidence changed, in its JSON form.
    answers: tuple[Mapping[str, Any], ...] | None = field(default=None, hash=False)
    #: What gave no text in either version. Its counterpart shows as added or removed.
    unread: tuple[Unread, ...] = ()

    @property
    def summary(self) -> str:
        """The counts, in words."""
        counts = Counter(change.label.partition(",")[0] for change in self.changes)
        names = ("added", "removed", "changed", "moved", "renumbered")
        found = ", ".join(f"{counts[name]:,} {name}" for name in names if counts[name])
        return f"{found or 'No changes'}; {self.unchanged:,} unchanged."

    def to_dict(self) -> dict[str, Any]:
        """Return exactly the command's JSON."""
        return {
            "changes": [change.to_dict() for change in self.changes],
            "documents": [{"old": old, "new": new} for old, new in self.documents],
            "unchanged": self.unchanged,
            **({} if self.answers is None else {"answers": [dict(answer) for answer in self.answers]}),
            **({"unread": [one.to_dict() for one in self.unread]} if self.unread else {}),
        }
