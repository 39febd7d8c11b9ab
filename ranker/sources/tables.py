"""Stream the rows of a CSV file as spreadsheets save it and as people type it."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_LINES_BEFORE_HEADER = 50
# The rule under a Markdown table's header, and the fence around a pasted one.
_RULE = re.compile(r":?[-=]{3,}:?|```")
_UNIT = re.compile(r"\(.*\)$")
_WORD = re.compile(r"[^\W_]+")

#: The columns to look for: each name with the other headings that mean the same.
Columns = Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Row:
    """One record: its cells by column, without white space at their ends."""

    #: The file and the line on which the row starts, for messages.
    place: str
    cells: Mapping[str, str]
    #: Set when the row cannot be read, to a whole message. `cells` is then empty.
    fault: str | None = None


def read_table(path: str | os.PathLike[str], required: Columns, read_options: ReadOptions) -> Iterator[Row]:
    """Yield the rows under the first line that has the `required` columns.

    The delimiter is whichever gives that header. Title rows above it, blank rows and repeats of it are passed
    over. Other columns keep their headings, in lower case with `_` between words.
    """
    return table_rows(read_lines(path, read_options), os.fspath(path), required, read_options)


def table_rows(
    lines: Iterable[tuple[int, str]], name: str, required: Columns, read_options: ReadOptions
) -> Iterator[Row]:
    """Like `read_table`, for the numbered lines that `stream_lines` gives."""
    lines = iter(lines)
    number, delimiter, headings = _find_header(lines, name, required)
    columns = _named(headings, required)
    csv.field_size_limit(max(csv.field_size_limit(), min(read_options.max_document_bytes, 2**31 - 1)))
    # Nobody quotes the commas in a list of one column.
    for start, cells in _records(lines, number, delimiter if len(columns) > 1 else _NO_DELIMITER):
        place = f"{name}, line {start}"
        if cells is None:
            fault = "a quotation mark opens a cell and is not closed; close it, and double any inside the cell"
            yield Row(place, {}, f"{place}: {fault}")
            continue
        cells = [cell.strip() for cell in cells]
        if all(not cell or _RULE.fullmatch(cell) for cell in cells) or list(map(_heading, cells)) == headings:
            continue
        if any(cells[len(columns) :]):
            fault = f"put quotation marks around a cell that holds {delimiter!r}"
            yield Row(place, {}, f"{place} has {len(cells)} cells under {len(columns)} headings; {fault}")
        else:
            cells += [""] * (len(columns) - len(cells))
            yield Row(place, {column: cell for column, cell in zip(columns, cells, strict=False) if column})


def typed_rows(
    lines: Sequence[tuple[int, str]], name: str, required: Columns
) -> tuple[list[str], Iterator[tuple[str, list[str]]]]:
    """Return the headings as they were typed, and each row's place and cells, for a table whose headings are data."""
    rest = iter(lines)
    number, delimiter, _ = _find_header(rest, name, required)
    headings = [cell.strip() for cell in _lenient(dict(lines)[number], delimiter)]

    def rows() -> Iterator[tuple[str, list[str]]]:
        for start, cells in _records(rest, number, delimiter):
            if cells is None or any(map(str.strip, cells[len(headings) :])):
                raise InputError(f"{name}, line {start}, does not fit its headings; check its quotation marks")
            if any(cells := [cell.strip() for cell in cells]) and cells != headings:
                yield f"{name}, line {start}", cells + [""] * (len(headings) - len(cells))

    return headings, rows()


def _find_header(lines: Iterator[tuple[int, str]], name: str, required: Columns) -> tuple[int, str, list[str]]:
    closest: list[str] = []
    for number, line in islice(lines, _LINES_BEFORE_HEADER):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            headings = list(map(_heading, _lenient(line[:20_000], delimiter)))
            columns = _named(headings, required)
            present = [column for column in required if column in columns]
            if len(present) == len(required):
                for column in required:
                    if columns.count(column) > 1:
                        raise InputError(f"{name}, line {number}, has two {column} columns; rename one")
                return number, delimiter, headings
            closest = max(closest, present, key=len)
    missing = ", ".join(column for column in required if column not in closest)
    raise InputError(f"{name} has no column for {missing}; start it with a header row: {','.join(required)}")


def _heading(cell: str) -> str:
    return "_".join(_WORD.findall(_UNIT.sub("", cell[:200].strip()).casefold()))


def _named(headings: list[str], required: Columns) -> list[str]:
    """Return the headings, with the first synonym present standing for each required column."""
    columns = list(headings)
    for column, synonyms in required.items():
        if found := next((name for name in (column, *synonyms) if name in headings), None):
            columns = [column if name == found else name for name in columns]
    return columns


def _lenient(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _records(lines: Iterator[tuple[int, str]], last: int, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each record's first line number and its cells, or None for cells whose quoting is broken."""
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        previous = last
        for number, line in lines:
            # Blank lines are not passed on, but inside a cell they are part of its text.
            gap = "\n" * (number - previous - 1) if taken else ""
            taken.append((number, line))
            previous = number
            yield f"{gap}{line}\n"

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        cells: list[str] | None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Text after a closing quotation mark is plain enough, unless the cell has swallowed other lines.
            whole = len(taken) == 1 and taken[0][1].count('"') % 2 == 0
            cells = _lenient(taken[0][1], delimiter) if whole else None
        yield taken[0][0], cells
