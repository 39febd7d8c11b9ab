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
from splitters.declared import declared, option
from splitters.links import LINK_BASE_HELP, check_link_base
from splitters.options import SplitOptions

#: What is made of a question's readings.
View = Literal["rank", "locate", "check"]

_Path = str | os.PathLike[str]
_UNITS = ("block", "document")
# A server's request may set only what is marked for it, so that a new option is the operator's alone.
_REQUEST, _DECIDE, _VERDICTS = ("request",), ("decide",), ("check", "table")


@dataclass(frozen=True, slots=True, kw_only=True)
class RankOptions(Options):
    """How many blocks are judged, and which of them are returned."""

    top: int | None = option(
        None,
        "how many to return; 0 means all (default: 5, or all that fit --budget)",
        least=0,
        also_for=_REQUEST,
        not_for=["table"],
    )
    threshold: float | None = option(
        None, "keep scores at or above this", metavar="P", least=0, most=1, also_for=_REQUEST, not_for=_VERDICTS
    )
    shortlist: int = option(150, "how many blocks a judge reads; 0 means all", least=0, also_for=_REQUEST)
    locate_blocks: int = option(
        3, "how many of the best blocks locate reads by sentence", least=1, also_for=_REQUEST, not_for=["check"]
    )
    by: str = option(
        "block", "rank blocks, or documents by their best blocks", choices=_UNITS, also_for=_REQUEST, not_for=_VERDICTS
    )
    per_source: int | None = option(
        None, "the most hits from one document", least=1, also_for=_REQUEST, not_for=["table"]
    )
    where: tuple[str, ...] | Mapping[str, Any] = option(
        (),
        "search only blocks with this source or metadata value; may be repeated",
        metavar="NAME=VALUE",
        also_for=_REQUEST,
        not_for=["table"],
    )
    neighbours: int = option(0, "add this many blocks from before and after each hit", least=0, also_for=_REQUEST)
    budget: int | None = option(
        None, "return the best passages that fit this many tokens", least=1, also_for=_REQUEST, not_for=_VERDICTS
    )
    link_base: str | None = option(None, LINK_BASE_HELP, metavar="URL")
    explain: bool = option(False, "show how each result came about, and what was skipped", also_for=_REQUEST + _DECIDE)
    calibration: _Path | None = option(None, "apply a file from ranker calibrate", metavar="FILE", also_for=_DECIDE)
    log: _Path | None = option(
        None, "append each result to this decision log", metavar="FILE", also_for=_DECIDE, not_for=_VERDICTS
    )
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


def also_for(use: str) -> list[str]:
    """Return the options of a ranking that another use takes."""
    return [name for name, field in declared(RankOptions).items() if use in field.metadata["also_for"]]


def not_for(use: str) -> dict[str, Any]:
    """Return the options of a ranking that play no part in a use, each with its default, which turns it off."""
    return {name: field.default for name, field in declared(RankOptions).items() if use in field.metadata["not_for"]}


RANKING_ONLY = not_for("check")
#: The options of a decision that belong to no provider. BM25 stems by the language.
DecideOptions: Any = dataclasses.make_dataclass(
    "DecideOptions",
    [
        (name, field.type, dataclasses.field(default=field.default, metadata=field.metadata))
        for name, field in declared(RankOptions, SplitOptions).items()
        if name in (*also_for("decide"), "language")
    ],
    bases=(Options,),
)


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
        if not any(map(str.isalnum, question)):
            raise InputError('the question has no letter or digit; ask in words, such as "What is the refund policy?"')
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
