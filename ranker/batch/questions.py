"""Read a file of questions: JSON Lines, a JSON array, CSV, or one question a line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import dumps, loads
from ranker.batch.files import opened
from ranker.batch.records import Record, line_records
from ranker.sources.decoding import decode
from ranker.sources.given import checked_id, checked_text, described
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.reading import stream_bytes
from ranker.sources.row_forms import row_form
from ranker.sources.tables import table_rows

_COLUMNS = {"question": ("query", "questions")}
_ID_COLUMNS = ("id", "qid", "question_id", "query_id")
_HEADER = re.compile(r'(?:[\w "]*[,;\t])*\s*"?question"?\s*(?:[,;\t][\w "]*)*', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Question:
    """A question, and what it brings to be searched in place of the job's collection."""

    text: Any
    source: str | list[Any] | None


def question_records(name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield each question as a line of JSON. The format goes by the file's suffix, or else by its first line."""
    lines = line_records(name, options)
    if (first := next(lines, None)) is None:
        return
    opening, lines = first.json or "", chain([first], lines)
    form = row_form(name, opening)
    if form == "table" or (len(opening) < 200 and _HEADER.fullmatch(opening)):
        yield from _table(lines, name, options)
    elif form == "json lines":
        yield from lines
    elif form == "json":
        yield from _array(name, options)
    else:
        yield from (line if line.json is None else _record(name, line.line, line.json.strip()) for line in lines)


def read_id(value: Any, record: Record) -> Any:
    """Return a parsed record's id as it was given, or else its line number as text."""
    given = value.get("id", value.get("_id")) if isinstance(value, Mapping) else None
    if given is None:
        return str(record.line)
    checked_id(given, record.place)
    return given


def read_question(value: Any, place: str) -> Question:
    """Return what a parsed record asks, or raise InputError starting with `place`."""
    if isinstance(value, str):
        return Question(value, None)
    if not isinstance(value, Mapping):
        raise InputError(f'{place} is {described(value)}; give an object with "id" and "question"')
    asked = "query" if "query" in value and "question" not in value else "question"
    if asked not in value and "_id" in value:  # BEIR's queries call the question "text".
        return Question(checked_text(value, place), None)
    question, text, blocks = checked_text(value, place, asked), value.get("text"), value.get("blocks")
    if text is not None and blocks is not None:
        raise InputError(f'{place} has both "text" and "blocks"; give one of them')
    if blocks is not None and not isinstance(blocks, list):
        raise InputError(f'{place}: "blocks" is {described(blocks)}; give a list of strings or objects')
    return Question(question, blocks if text is None else checked_text(value, place))


def brings_source(record: Record, options: ReadOptions) -> bool:
    """Tell whether a record has a text or blocks of its own."""
    try:
        value = parse_line(record.json or "", record.place, options.max_json_depth)
    except InputError:
        return False
    return isinstance(value, Mapping) and ("blocks" in value or ("text" in value and "_id" not in value))


def _record(name: str, line: int | None, value: Any) -> Record:
    return Record(name, line, json=dumps(value).decode())


def _array(name: str, options: ReadOptions) -> Iterator[Record]:
    with opened(name) as stream:
        text = decode(stream_bytes(stream, name, options), name, options.encoding)
    items = parse_line(text, name, options.max_json_depth)
    if not isinstance(items, list):
        raise InputError(f"{name} holds {described(items)}; give an array of questions, or one a line")
    yield from (_record(name, number, item) for number, item in enumerate(items, 1))


def _table(lines: Iterator[Record], name: str, options: ReadOptions) -> Iterator[Record]:
    unreadable: list[Record] = []
    last = 0

    def readable() -> Iterator[tuple[int, str]]:
        nonlocal last
        for record in lines:
            if record.json is None:
                unreadable.append(record)
            else:
                last = record.line or 0
                yield last, record.json

    for row in table_rows(readable(), name, _COLUMNS, options):
        yield from unreadable
        unreadable.clear()
        line = int(row.place.rpartition(" ")[2])
        if row.fault:
            # A stray quotation mark swallows the rows after it, which must not go without a word.
            yield Record(name, line, fault=row.fault)
            continue
        try:
            yield _record(name, line, _fields(row.cells, options))
        except InputError as error:
            yield Record(name, line, fault=f'{row.place}: in "blocks", {error}')
    yield from unreadable


def _fields(cells: Mapping[str, str], options: ReadOptions) -> dict[str, Any]:
    fields = {
        "id": next((cells[column] for column in _ID_COLUMNS if cells.get(column)), None),
        "question": cells["question"],
        "text": cells.get("text") or None,
        "blocks": loads(cells["blocks"], max_depth=options.max_json_depth) if cells.get("blocks") else None,
    }
    return {name: value for name, value in fields.items() if value is not None}
