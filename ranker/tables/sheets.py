"""Write a table as CSV, XLSX or JSON Lines. Users' text never becomes a formula."""

import csv
import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from ranker.base.errors import InputError, missing_extra
from ranker.sources.json_text import dumps
from ranker.tables.layout import DETAILS, NOT_STATED, Value, headings, values

_Rows = Iterable[Mapping[str, Any]]

# What a spreadsheet takes for a formula (OWASP, "CSV Injection"), or the apostrophe that guards against that.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
_NEGATIVE = re.compile(r"-[0-9]+(?:[.,][0-9]+)*%?")
# XML cannot hold these, so a workbook spells them _xHHHH_, which must itself be escaped (ECMA-376, ST_Xstring).
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_COLOURS = {"yes": "D9EAD3", "no": "F4CCCC", NOT_STATED: "EFEFEF"}
_WIDTHS = {"document": 28, "answer": 28, "probability": 12, "quote": 48, "place": 24, "error": 40, "any": 24}
_MOST_CELL_CHARS = 32_767


def check_format(path: str) -> None:
    """Raise InputError unless the file's suffix names a format that can be written here."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in _WRITERS:
        raise InputError(f"the suffix of {path} names no format for a table; end it in .csv, .xlsx or .jsonl")
    if suffix == ".xlsx" and find_spec("openpyxl") is None:
        raise missing_extra("an .xlsx table", "documents")


def encoded(path: str, names: Sequence[str], rows: _Rows) -> Iterator[bytes]:
    """Yield the content of the file that `path` names. `names` are those of the questions."""
    return _WRITERS[os.path.splitext(path)[1].lower()](names, rows)


def encoded_rows(path: str, headings: Sequence[str], rows: _Rows) -> Iterator[bytes]:
    """Like `encoded`, for rows of any fields. A spreadsheet has those under `headings`, and JSON Lines has all."""
    lines = ([_value(row.get(heading)) for heading in headings] for row in rows)
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".xlsx":
        return _sheet(headings, ["any"] * len(headings), lines)
    # A user's own negative numbers must stay numbers.
    return _csv_lines(headings, lines, _guarded_unless_a_number) if suffix == ".csv" else _json_lines((), rows)


def unguarded(text: str) -> str:
    """Return a CSV cell's text without the apostrophe that was put before it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def _value(field: Any) -> Value:
    return field if field is None or isinstance(field, str | int | float) else dumps(field).decode()


def _json_lines(names: Sequence[str], rows: _Rows) -> Iterator[bytes]:
    return (dumps(row) + b"\n" for row in rows)


def _csv(names: Sequence[str], rows: _Rows) -> Iterator[bytes]:
    return _csv_lines(headings(names), (values(row, len(names)) for row in rows), _guarded)


def _csv_lines(header: Sequence[str], lines: Iterable[list[Value]], guard: Callable[[Value], Value]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel reads UTF-8 as the system's older encoding.
    yield csv_line(map(guard, header)).encode("utf-8-sig", "backslashreplace")
    for line in lines:
        yield csv_line(map(guard, line)).encode(errors="backslashreplace")


def _guarded_unless_a_number(value: Value) -> Value:
    return value if isinstance(value, str) and _NEGATIVE.fullmatch(value) else _guarded(value)


def _guarded(value: Value) -> Value:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv_line(cells: Iterable[Any]) -> str:
    """Return one row of CSV, with its line end."""
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _workbook(names: Sequence[str], rows: _Rows) -> Iterator[bytes]:
    roles = ["document", *("answer", *DETAILS) * len(names), "error"]
    return _sheet(headings(names), roles, (values(row, len(names)) for row in rows))


def _sheet(header: Sequence[str], roles: Sequence[str], lines: Iterable[list[Value]]) -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet("Answers"), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "B2"
    for number, role in enumerate(roles, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS[role]

    def cell(value: Value, role: str) -> Any:
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value) if isinstance(value, str) else None
        made = WriteOnlyCell(sheet, value if text is None else text)
        made.alignment = wrapped
        if text is not None:
            # The prefix keeps it text when the cell is edited, too.
            made.data_type, made.quotePrefix = "s", bool(_FORMULA.match(text))
        if role == "heading":
            made.font = Font(bold=True)
        elif role == "answer" and text in _COLOURS:
            made.fill = PatternFill("solid", fgColor=_COLOURS[text])
        return made

    sheet.append([cell(heading, "heading") for heading in header])
    for number, line in enumerate(lines, 2):
        if any(isinstance(value, str) and len(value) > _MOST_CELL_CHARS for value in line):
            logging.getLogger("ranker").warning(
                "a cell in row %d is cut to the %d characters that a workbook holds; write .csv or .jsonl to keep it",
                *(number, _MOST_CELL_CHARS),
            )
        sheet.append(list(map(cell, line, roles)))
    book.save(content := io.BytesIO())
    yield content.getvalue()


_WRITERS = {".csv": _csv, ".xlsx": _workbook, ".jsonl": _json_lines, ".ndjson": _json_lines}
