"""A table's questions: what each asks for, and the files that hold them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from ranker.base.errors import InputError
from ranker.pipeline.claims import is_claim
from ranker.sources.options import ReadOptions
from ranker.tables import question_files, values
from ranker.tables.layout import NEEDS_REVIEW, headings, is_same

Kind = Literal["verdict", values.Type]

# Each takes several of a spreadsheet's 16,384 columns.
MOST_COLUMNS = 1000

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)} | {"yes/no": "verdict", "text": "answer"}
_NAME = ("name", "column", "id", "title", "topic", "label", "item")


@dataclass(frozen=True, slots=True)
class Column:
    """A question, its heading, and what it gets: a verdict, the words that answer, or those with their value."""

    name: str
    question: str
    kind: Kind
    #: For a choice.
    options: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, question: str, name: str | None = None, kind: Kind | None = None, options: Sequence[str] = ()
    ) -> "Column":
        """Return the column for a question. Unless `kind` says, a yes/no question or a statement gets a verdict."""
        question, options = " ".join(question.split()), tuple(dict.fromkeys(options))
        kind = kind or ("choice" if options else "verdict" if is_claim(question) else values.inferred(question))
        if (len(options) < 2) if kind == "choice" else options:
            raise InputError(f"{question!r:.80} needs two or more options and the type choice, or neither")
        return cls(" ".join((name or "").split()) or question, question, kind, options)

    def valued(self, answer: str) -> dict[str, Any]:
        """Return the `value`, and any `currency`, of a person's answer. A column without values gives neither."""
        if self.kind == "verdict" or self.kind == "answer":
            return {}
        if self.kind == "choice":
            return {"value": next((option for option in self.options if is_same(option, answer)), None)}
        # A workbook holds a duration as its days.
        answer += " days" * bool(self.kind == "duration" and answer.replace(".", "", 1).isdecimal())
        return {key: value for key, value in values.parse(answer, self.kind).items() if key != "note"}


def shipped_sets() -> dict[str, Path]:
    """Return the files of the question sets that come with the package, by name."""
    return {path.stem: path for path in sorted(Path(__file__).with_name("sets").glob("*.yaml"))}


def read_columns(path: str | os.PathLike[str], options: ReadOptions) -> tuple[Column, ...]:
    """Return the questions in a file, or else in the shipped set of that name, or raise InputError."""
    name = os.fspath(path)
    # A folder of documents may well be called what the set for them is.
    if name in shipped_sets() and not os.path.isfile(name):
        name, options = str(shipped_sets()[name]), ReadOptions()
    elif os.path.isdir(name):
        raise InputError(f"{name:.300} is a folder; name the file of questions first, and then the documents")
    elif not os.path.exists(name):
        raise InputError(f"{name:.300} does not exist; name a file of questions, or one of {', '.join(shipped_sets())}")
    return checked_columns([_column(entry, place) for place, entry in question_files.entries(name, options)], name)


def listed_columns(text: str) -> list[Column]:
    """Return the questions of a text that was typed or pasted."""
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    return [_column(entry, place) for place, entry in question_files.in_lines(lines, "the list", ReadOptions())]


def valued_names(columns: Iterable[Column]) -> set[str]:
    """Return the names of the columns whose cells have a `value`."""
    return {column.name for column in columns if column.kind not in ("verdict", "answer")}


def checked_columns(columns: Iterable[Column], what: str) -> tuple[Column, ...]:
    """Return the columns, with a repeated one kept once. None, too many, or two under one heading is an InputError."""
    kept = tuple(dict.fromkeys(columns))
    if not kept:
        raise InputError(f"{what} holds no questions; put one on each line")
    if len(kept) > MOST_COLUMNS:
        raise InputError(f"{what} holds {len(kept)} questions, over the limit of {MOST_COLUMNS}; divide it")
    seen = set()
    for heading in headings([column.name for column in kept], [NEEDS_REVIEW], valued_names(kept)):
        if heading.casefold() in seen:
            raise InputError(f"{what} would give two columns the heading {heading!r:.60}; rename one")
        seen.add(heading.casefold())
    return kept


def _column(entry: Any, place: str) -> Column:
    given = entry if isinstance(entry, Mapping) else {"question": entry}
    fields = {key.strip().casefold(): value for key, value in given.items() if value}
    question, name = (
        next((fields[key] for key in keys if key in fields), None) for keys in (question_files.QUESTION, _NAME)
    )
    kind = fields.get("type")
    if not isinstance(question, str) or not question.strip():
        raise InputError(f"{place} has no question; write one, or remove it")
    if kind is not None and str(kind).casefold() not in _KINDS:
        raise InputError(
            f"{place}: the type {kind!r:.40} is unknown; give one of {', '.join(get_args(Kind))}, or leave it empty"
        )
    options = fields.get("options", ())
    if isinstance(options, str):
        options = options.split(next((mark for mark in "\n|;," if mark in options), "/"))
    if not isinstance(options, Mapping | list | tuple) or not all(
        isinstance(one, str | int | float) for one in options
    ):
        raise InputError(f"{place}: the options are no list of words; write them as: monthly, yearly")
    listed = [" ".join(str(one).split()) for one in options if str(one).strip()]
    try:
        return Column.of(question, None if name is None else str(name), _KINDS.get(str(kind).casefold()), listed)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
