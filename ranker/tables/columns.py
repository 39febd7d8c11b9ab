"""Read a table's questions: one a line, CSV, YAML or JSON."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ranker.base.errors import InputError
from ranker.pipeline.claims import is_claim
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.tables import table_rows
from ranker.tables.layout import headings
from splitters.yaml_values import YamlError, YamlReader

Kind = Literal["verdict", "answer"]

# Each takes four of a worksheet's 16,384 columns.
MOST_COLUMNS = 1000

_KINDS: dict[str, Kind] = {"verdict": "verdict", "yes/no": "verdict", "answer": "answer", "text": "answer"}
_QUESTION = ("question", "questions", "query", "claim")
_NAME = ("name", "column", "id", "title")
_HEADING = re.compile(rf"""(?:^|[,;\t|])[ "]{{0,9}}(?:{"|".join(_QUESTION)})[ "]{{0,9}}(?:$|[,;\t|])""", re.IGNORECASE)
_LIST_MARK = re.compile(r"(?:[-*•]|\d{1,4}[.)])\s+")


@dataclass(frozen=True, slots=True)
class Column:
    """A question, its heading, and whether it gets a verdict or the sentence that answers."""

    name: str
    question: str
    kind: Kind

    @classmethod
    def of(cls, question: str, name: str | None = None, kind: Kind | None = None) -> "Column":
        """Return the column for a question. Unless `kind` says, a yes/no question or a statement gets a verdict."""
        question = " ".join(question.split())
        guessed: Kind = "verdict" if is_claim(question) else "answer"
        return cls(" ".join((name or "").split()) or question, question, kind or guessed)


def read_columns(path: str | os.PathLike[str], options: ReadOptions) -> tuple[Column, ...]:
    """Return the questions in a file, in its order, or raise InputError naming the place of a fault."""
    name = os.fspath(path)
    lines = list(read_lines(name, options))
    suffix = os.path.splitext(name)[1].lower()
    if not lines:
        entries: Iterable[tuple[str, Any]] = ()
    elif suffix in (".yaml", ".yml", ".json"):
        entries = _structured(lines, name)
    elif suffix in (".csv", ".tsv") or ("?" not in lines[0][1] and _HEADING.search(lines[0][1])):
        entries = _tabulated(lines, name, options)
    else:
        entries = _listed(lines, name)
    return checked_columns([_column(entry, place) for place, entry in entries], name)


def listed_columns(text: str) -> list[Column]:
    """Return the questions of a text that has one a line."""
    lines = ((number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip())
    return [_column(entry, place) for place, entry in _listed(lines, "the list")]


def checked_columns(columns: Iterable[Column], what: str) -> tuple[Column, ...]:
    """Return the columns, with a repeated one kept once. None, too many, or two under one heading is an InputError."""
    kept = tuple(dict.fromkeys(columns))
    if not kept:
        raise InputError(f"{what} holds no questions; put one on each line")
    if len(kept) > MOST_COLUMNS:
        raise InputError(f"{what} holds {len(kept)} questions, over the limit of {MOST_COLUMNS}; divide it")
    seen = set()
    for heading in headings([column.name for column in kept]):
        if heading.casefold() in seen:
            raise InputError(f"{what} would give two columns the heading {heading!r:.60}; rename one")
        seen.add(heading.casefold())
    return kept


def _listed(lines: Iterable[tuple[int, str]], name: str) -> Iterator[tuple[str, str]]:
    for number, line in lines:
        if not (line := line.strip()).startswith("#"):
            yield f"{name}, line {number}", line[mark.end() :] if (mark := _LIST_MARK.match(line)) else line


def _tabulated(lines: list[tuple[int, str]], name: str, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    if not any(_HEADING.search(line) for _, line in lines):
        # A spreadsheet of one column is often saved without a heading.
        lines = [(0, "question"), *lines]
    for row in table_rows(lines, name, {"question": _QUESTION[1:]}, options):
        if row.fault:
            raise InputError(row.fault)
        yield row.place, row.cells


def _structured(lines: Iterable[tuple[int, str]], name: str) -> Iterator[tuple[str, Any]]:
    # Blank lines are put back, so that a fault's line number is the file's.
    numbered = dict(lines)
    text = "\n".join(numbered.get(number, "") for number in range(1, max(numbered) + 1))
    try:
        content = YamlReader(typed=str, max_depth=20, max_values=200_000, refuses_repeats=True).read(text)
    except YamlError as error:
        raise InputError(f"{name} {error}") from None
    if isinstance(content, Mapping) and isinstance(content.get("questions"), Mapping | list):
        content = content["questions"]
    if isinstance(content, Mapping):
        content = [{heading: entry} for heading, entry in content.items()]
    if not isinstance(content, list):
        raise InputError(f"{name} holds no list of questions; give a list, or a mapping from each name to its question")
    for number, entry in enumerate(content, 1):
        if isinstance(entry, Mapping) and len(entry) == 1 and not entry.keys() & set(_QUESTION):
            [(heading, value)] = entry.items()
            entry = {"name": heading, **(value if isinstance(value, Mapping) else {"question": value})}
        yield f"{name}, question {number}", entry


def _column(entry: Any, place: str) -> Column:
    given = entry if isinstance(entry, Mapping) else {"question": entry}
    fields = {key.casefold(): value for key, value in given.items() if value}
    question, name = (next((fields[key] for key in keys if key in fields), None) for keys in (_QUESTION, _NAME))
    kind = fields.get("type")
    if not isinstance(question, str) or not question.strip():
        raise InputError(f"{place} has no question; write one, or remove it")
    if kind is not None and str(kind).casefold() not in _KINDS:
        raise InputError(f"{place}: the type {kind!r:.40} is unknown; give verdict or answer, or leave it empty")
    return Column.of(question, None if name is None else str(name), _KINDS.get(str(kind).casefold()))
