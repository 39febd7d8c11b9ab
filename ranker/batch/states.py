"""Read a file whose rows are states to decide on: CSV, a workbook, JSON Lines or a JSON array."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ranker.base.errors import InputError
from ranker.batch.records import Record, json_record, line_records, table_records, whole_json
from ranker.sources.given import described
from ranker.sources.options import ReadOptions
from ranker.sources.row_forms import row_form
from ranker.sources.tables import STATE_COLUMNS, Lines, find_column, no_state_column, whole_rows
from ranker.tables.answers import Row
from ranker.tables.sheets import unguarded
from ranker.tables.workbooks import DataSheet, fitting, is_workbook, workbook_sheets


def state_records(name: str, column: str | None, options: ReadOptions) -> Iterator[Record]:
    """Yield each row of a file as a JSON object. One that has a fault still holds what could be read of it."""
    if not is_workbook(name):
        return from_lines(line_records(name, options), name, column, options)[1]
    sheets = workbook_sheets(name, options, keep_unsaved=True)
    rows = list(fitting(sheets, lambda sheet: whole_rows(sheet.lines, sheet.name, column, options)))
    is_mixed = len({sheet.name for sheet, _ in rows}) > 1
    return (_sheet_record(sheet, line, cells, column, name, is_mixed) for sheet, (line, cells, _) in rows)


def from_lines(
    lines: Iterator[Record], name: str, column: str | None, options: ReadOptions
) -> tuple[bool, Iterator[Record]]:
    """Return whether a file's lines are JSON, and its rows as `state_records` gives them."""
    if (first := next(lines, None)) is None:
        return False, lines
    opening, lines = (first.json or "").strip(), chain([first], lines)

    def rows(readable: Lines) -> Iterator[Record]:
        for line, cells, fault in whole_rows(readable, name, column, options):
            yield json_record(name, line, {heading: unguarded(text) for heading, (_, text) in cells.items()}, fault)

    if (form := row_form(name, opening)) in ("table", None):
        return False, table_records(lines, rows)
    # A row is never an array, so one is the whole file whatever its name says.
    if form == "json lines" and not opening.startswith("["):
        return True, lines
    items = whole_json(lines, name, options, options.max_json_depth + 2)
    return True, (json_record(name, n, item) for n, item in enumerate(items if isinstance(items, list) else [items], 1))


def read_row(record: Record, options: ReadOptions) -> tuple[Row, str | None]:
    """Return what can be read of a record, and the fault that keeps it from being asked about."""
    if record.json is None:
        return {}, record.fault
    try:
        # A row is one level deeper than the state within it.
        value = record.value(options.max_json_depth + 1)
    except InputError as error:
        return {}, str(error)
    if isinstance(value, str | dict):
        return {STATE_COLUMNS[0]: value} if isinstance(value, str) else value, record.fault
    return {}, f"{record.place} is {described(value)}; give an object or a string"


def state_of(row: Mapping[str, Any], column: str | None) -> Any:
    """Return the state in a row, or raise InputError."""
    if (found := find_column(list(row), column)) is None:
        raise no_state_column("the row", list(row), column)
    return row[found]


def headings_of(records: Iterable[Record], name: str, column: str | None, options: ReadOptions) -> list[str]:
    """Return every column of the rows, in the order met, or raise InputError if none could hold a state."""
    headings: dict[str, None] = {}
    fault = None
    for record in records:
        row, own_fault = read_row(record, options)
        headings |= dict.fromkeys(row)
        fault = fault or own_fault
    if not headings:
        raise InputError(fault or f"{name} holds no rows; put one state in each row, under a header")
    if not any(find_column([heading], column) is not None for heading in headings):
        raise no_state_column(name, list(headings), column)
    return list(headings)


def _sheet_record(
    sheet: DataSheet, line: int, cells: Mapping[str, tuple[int, str]], column: str | None, name: str, is_mixed: bool
) -> Record:
    """Return a workbook's row with its numbers as numbers and, among those of other sheets, with its sheet's title."""
    from ranker.sources.office.xlsx_book import Unsaved, unsaved_reason

    values = {heading: sheet.rows[line][at] for heading, (at, _) in cells.items()}
    row = {heading: cells[heading][1] if isinstance(one, str) else one for heading, one in values.items()}
    fault = unsaved_reason(sheet.name, [line]) if isinstance(state_of(values, column), Unsaved) else None
    if is_mixed:
        row = {"ranker sheet" if find_column(list(row), "sheet") else "sheet": sheet.title} | row
    return json_record(sheet.name if is_mixed else name, line, row, fault)
