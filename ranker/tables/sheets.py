"""Write a table as CSV, XLSX or JSON Lines. Users' text never becomes a formula."""

import csv
import io
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from ranker.base.errors import InputError, missing_extra
from ranker.base.json_values import dumps
from ranker.tables import review_book
from ranker.tables.layout import Value, headings, values
from ranker.tables.xlsx import FORMULA, Cell, Sheet, workbook

_Rows = Iterable[Mapping[str, Any]]

_NEGATIVE = re.compile(r"-[0-9]+(?:[.,][0-9]+)*%?")


def check_format(path: str) -> None:
    """Raise InputError unless the file's suffix names a format that can be written here."""
    if (suffix := _suffix(path)) not in (".csv", ".xlsx", ".jsonl", ".ndjson"):
        raise InputError(f"the suffix of {path} names no format for a table; end it in .csv, .xlsx or .jsonl")
    if suffix == ".xlsx" and find_spec("openpyxl") is None:
        raise missing_extra("an .xlsx table", "documents")


def encoded(
    path: str, names: Sequence[str], rows: _Rows, own: Sequence[str] = (), valued: Container[str] | None = None
) -> Iterator[bytes]:
    """Yield the content of the file that `path` names. The other arguments are as for `headings`."""
    if _suffix(path) == ".xlsx":
        return iter([review_book.of_review(names, list(rows), own)])
    if _suffix(path) != ".csv":
        return _json_lines(_with_own(row) | {"cells": list(map(_with_own, row["cells"]))} for row in rows)
    if valued is None:
        rows = list(rows)
        cells = (pair for row in rows for pair in zip(names, row["cells"], strict=False))
        valued = {name for name, cell in cells if cell.get("value") is not None}
    return _csv(headings(names, own, valued), (values(row, names, own, valued) for row in rows))


def encoded_rows(path: str, headings: Sequence[str], rows: _Rows) -> Iterator[bytes]:
    """Like `encoded`, for rows of any fields. A spreadsheet has those under `headings`, and JSON Lines has all."""
    lines = ([_value(row.get(heading)) for heading in headings] for row in rows)
    if _suffix(path) == ".xlsx":
        cells = (list(map(Cell, line)) for line in lines)
        return iter([workbook(Sheet("Answers", dict.fromkeys(headings, 24), cells))])
    return _csv(headings, lines) if _suffix(path) == ".csv" else _json_lines(rows)


def unguarded(text: str) -> str:
    """Return a CSV cell's text without the apostrophe that was put before it."""
    return text[1:] if text.startswith("'") and FORMULA.match(text[1:]) else text


def _value(field: Any) -> Value:
    return field if field is None or isinstance(field, str | int | float) else dumps(field).decode()


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _with_own(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "own"} | dict(fields.get("own", {}))


def _json_lines(rows: _Rows) -> Iterator[bytes]:
    return (dumps(row) + b"\n" for row in rows)


def _csv(header: Sequence[str], lines: Iterable[list[Value]]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel reads UTF-8 as the system's older encoding.
    yield csv_line(map(_guarded, header)).encode("utf-8-sig", "backslashreplace")
    for line in lines:
        yield csv_line(map(_guarded, line)).encode(errors="backslashreplace")


def _guarded(value: Value) -> Value:
    # A negative number must stay a number.
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) and not _NEGATIVE.fullmatch(value) else value


def csv_line(cells: Iterable[Any]) -> str:
    """Return one row of CSV, with its line end."""
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
