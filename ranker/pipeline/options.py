"""The options of a ranking, and the sorting of keyword arguments into their groups."""

import dataclasses
import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ranker.base.checks import Options
from ranker.base.errors import InputError, as_input_error
from ranker.providers.options import ProviderOptions
from ranker.sources.options import ReadOptions
from splitters.declared import option
from splitters.links import LINK_BASE_HELP, check_link_base
from splitters.options import SplitOptions

#: What is made of a question's readings.
View = Literal["rank", "locate", "check"]
#: The options of a ranking that play no part in a verdict, each with the value that turns it off.
RANKING_ONLY: dict[str, Any] = {"threshold": None, "by": "block", "budget": None, "log": None, "locate_blocks": 3}


@dataclass(frozen=True, slots=True, kw_only=True)
class RankOptions(Options):
    """How many blocks are judged, and which of them are returned."""

    top: int | None = option(None, "how many to return; 0 means all (default: 5, or all that fit --budget)", least=0)
    threshold: float | None = option(None, "keep scores at or above this", metavar="P", least=0, most=1)
    shortlist: int = option(150, "how many blocks a judge reads; 0 means all", least=0)
    locate_blocks: int = option(3, "how many of the best blocks locate reads by sentence", least=1)
    by: str = option("block", "rank blocks, or documents by their best blocks", choices=("block", "document"))
    per_source: int | None = option(None, "the most hits from one document", least=1)
    where: tuple[str, ...] | Mapping[str, Any] = option(
        (), "search only blocks with this source or metadata value; may be repeated", metavar="NAME=VALUE"
    )
    neighbours: int = option(0, "add this many blocks from before and after each hit", least=0)
    budget: int | None = option(None, "return the best passages that fit this many tokens", least=1)
    link_base: str | None = option(None, LINK_BASE_HELP, metavar="URL")
    explain: bool = option(False, "show what found each hit, what the judge read, and skipped spans")
    calibration: str | os.PathLike[str] | None = option(None, "apply a file from ranker calibrate", metavar="FILE")
    log: str | os.PathLike[str] | None = option(None, "append each result to this decision log", metavar="FILE")
    max_question_chars: int = option(8000, "refuse a longer question", least=1)

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        check_link_base(self.link_base)

    @property
    def conditions(self) -> Mapping[str, Any]:
        """`where` as a mapping from each name to its wanted values."""
        return _conditions(self.where) if isinstance(self.where, tuple) else self.where

    @property
    def most_hits(self) -> int | None:
        """The number that `top` stands for, or None for no limit."""
        return (None if self.budget else 5) if self.top is None else self.top or None

    @property
    def per_document(self) -> int | None:
        """The most hits from one document, which by document are its evidence. None for no limit."""
        return self.per_source or (3 if self.by == "document" else None)


@dataclass(frozen=True, slots=True, kw_only=True)
class DecideOptions(Options):
    """The options of a decision that belong to no provider. Each is also an option of a ranking."""

    calibration: str | os.PathLike[str] | None = option(
        None, "apply a calibration that `ranker calibrate` fitted", metavar="FILE"
    )
    log: str | os.PathLike[str] | None = option(
        None, "add each decision to this file, to be labelled later", metavar="FILE"
    )
    explain: bool = option(False, "add how each answer came about, where the provider can tell")
    language: str = option("en", "for bm25: the text's language, for stems", metavar="CODE")


def _conditions(pairs: tuple[str, ...]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = str(pair).partition("=")
        if not (name and equals):
            raise InputError(f"--where takes NAME=VALUE, such as source=docs/*.md, not {pair!r}")
        conditions.setdefault(name, []).append(value)
    return conditions


#: The groups of options that a ranking takes, in the order of the fields of Settings.
GROUPS = (SplitOptions, ReadOptions, RankOptions, ProviderOptions)


@dataclass(frozen=True, slots=True)
class Settings:
    """Every option of a ranking, validated."""

    split: SplitOptions
    read: ReadOptions
    rank: RankOptions
    provider: ProviderOptions

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "Settings":
        """Return the settings for the keyword arguments of a ranking."""
        return cls(*grouped(keywords, *GROUPS))

    def overridden(self, keywords: Mapping[str, Any]) -> "Settings":
        """Return the settings with some options replaced. A group that none of them is in stays the same value."""
        return Settings(*grouped(keywords, self.split, self.read, self.rank, self.provider))

    def unit(self, view: View) -> str:
        """Return what a view's numbers are about. A calibration holds for one of these only."""
        return {"rank": self.split.granularity, "locate": "locate", "check": "verdict"}[view]

    def check_question(self, question: object) -> None:
        """Refuse a question that is empty, too long or not text."""
        if not isinstance(question, str) or not question.strip():
            raise InputError('the question is empty or not text; ask one, such as "What is the refund policy?"')
        if len(question) > self.rank.max_question_chars:
            raise InputError(
                f"the question has {len(question)} characters, over the limit of {self.rank.max_question_chars}; "
                "shorten it, or raise --maxQuestionChars"
            )


def grouped(keywords: Mapping[str, Any], *groups: Any) -> list[Any]:
    """Return a value of each options dataclass with the keywords that it owns. An unknown one is an error.

    A group is a class, or a value whose other options stay.
    """
    owners = {field.name: at for at, group in enumerate(groups) for field in dataclasses.fields(group)}
    owned: list[dict[str, Any]] = [{} for _ in groups]
    for name, value in keywords.items():
        if name not in owners:
            close = difflib.get_close_matches(name, owners, n=1)
            remedy = f"did you mean {close[0]}?" if close else "see docs/reference.md for the list"
            raise InputError(f"there is no option {name!r}; {remedy}")
        owned[owners[name]][name] = tuple(value) if isinstance(value, list) else value
    with as_input_error():
        return [_made(group, values) for group, values in zip(groups, owned, strict=True)]


def _made(group: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(group, type):
        return group(**values)
    return dataclasses.replace(group, **values) if values else group
