"""Read a file of questions: JSON Lines, a JSON array, CSV, or one question a line."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.batch.records import Record, json_record, line_records, table_records, whole_json
from ranker.sources.given import checked_id, checked_text, described
from ranker.sources.options import ReadOptions
from ranker.sources.row_forms import row_form
from ranker.sources.tables import Lines, table_rows

_ID_COLUMNS = ("id", "qid", "question_id", "query_id")
_HEADER = re.compile(r'(?:[\w "]*[,;\t])*\s*"?question"?\s*(?:[,;\t][\w "]*)*', re.IGNORECASE)


def question_records(name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield each question as a line of JSON. The format goes by the file's suffix, or else by its first line."""
    lines = line_records(name, options)
    if (first := next(lines, None)) is None:
        return
    opening, lines = first.json or "", chain([first], lines)
    form = row_form(name, opening)
    if form == "table" or (len(opening) < 200 and _HEADER.fullmatch(opening)):
        yield from table_records(lines, lambda readable: _in_table(readable, name, options))
    elif form == "json lines":
        yield from lines
    elif form == "json":
        items = whole_json(lines, name, options, options.max_json_depth)
        if not isinstance(items, list):
            raise InputError(f"{name} holds {described(items)}; give an array of questions, or one a line")
        yield from (json_record(name, number, item) for number, item in enumerate(items, 1))
    else:
        yield from (one if one.json is None else json_record(name, one.line, one.json.strip()) for one in lines)


def read_id(value: Any, record: Record) -> Any:
    """Return a parsed record's id as it was given, or else its line number as text."""
    given = value.get("id", value.get("_id")) if isinstance(value, Mapping) else None
    if given is None:
        return str(record.line)
    checked_id(given, record.place)
    return given


def read_question(value: Any, place: str) -> tuple[str, str | list[Any] | None]:
    """Return what a parsed record asks, and what it brings to be searched, or raise InputError."""
    if isinstance(value, str):
        return value, None
    if not isinstance(value, Mapping):
        raise InputError(f'{place} is {described(value)}; give an object with "id" and "question"')
    asked = "query" if "query" in value and "question" not in value else "question"
    if asked not in value and "_id" in value:  # BEIR's queries call the question "text".
        return checked_text(value, place), None
    question, text, blocks = checked_text(value, place, asked), value.get("text"), value.get("blocks")
    if text is not None and blocks is not None:
        raise InputError(f'{place} has both "text" and "blocks"; give one of them')
    if blocks is not None and not isinstance(blocks, list):
        raise InputError(f'{place}: "blocks" is {described(blocks)}; give a list of strings or objects')
    return question, blocks if text is None else checked_text(value, place)


def brings_source(record: Record, options: ReadOptions) -> bool:
    """Tell whether a record has a text or blocks of its own."""
    try:
        value = record.value(options.max_json_depth)
    except InputError:
        return False
    return isinstance(value, Mapping) and ("blocks" in value or ("text" in value and "_id" not in value))


def _in_table(lines: Lines, name: str, options: ReadOptions) -> Iterator[Record]:
    for place, line, cells, fault in table_rows(lines, name, {"question": ("query", "questions")}, options):
        try:
            blocks = loads(cells["blocks"], max_depth=options.max_json_depth) if cells.get("blocks") else None
        except InputError as error:
            fault = fault or f'{place}: in "blocks", {error}'
        if fault:
            yield Record(name, line, fault=fault)
            continue
        id = next((cells[column] for column in _ID_COLUMNS if cells.get(column)), None)
        fields = {"id": id, "question": cells["question"], "text": cells.get("text") or None, "blocks": blocks}
        yield json_record(name, line, {field: value for field, value in fields.items() if value is not None})
