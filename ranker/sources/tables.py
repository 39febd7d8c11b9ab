"""Stream the rows of a CSV file as spreadsheets save it and as people type it."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from splitters.formats.delimited import NO_DELIMITER, sniffed

_LINES_BEFORE_HEADER = 50
_SEARCHED_CHARS = 20_000
# The rule under a Markdown table's header, and the fence around a pasted one.
_RULE = re.compile(r":?[-=]{3,}:?|```")
_UNCLOSED = "a quotation mark opens a cell and is not closed; close it, and double any inside the cell"
_UNIT = re.compile(r"\(.*\)$")
_WORD = re.compile(r"[^\W_]+")

#: Where a row's state is, unless --column says.
STATE_COLUMNS = ("state", "text", "input")

#: The columns to look for: each name with the other headings that mean the same.
Columns = Mapping[str, Sequence[str]]
Lines = Iterable[tuple[int, str]]


class Row(NamedTuple):
    """One record: its cells by column, without white space at their ends."""

    #: The file and the line on which the row starts, for messages.
    place: str
    line: int
    cells: Mapping[str, str]
    #: Set when the row cannot be read, to a whole message.
    fault: str | None


def table_rows(lines: Lines, name: str, required: Columns, read_options: ReadOptions) -> Iterator[Row]:
    """Yield the rows under the first of the numbered lines that has the `required` columns.

    Other columns keep their headings, in lower case with `_` between words.
    """
    table = _with_columns(lines, name, required, read_options)
    columns = _named(table.headings, required)
    plain = list(map(plain_heading, table.headings))
    for line, cells, fault in table.rows():
        if list(map(plain_heading, cells)) != plain:
            named = {column: cell.strip() for column, cell in zip(columns, cells, strict=True) if column}
            yield Row(f"{name}, line {line}", line, named, fault)


def typed_rows(lines: Lines, name: str, required: Columns) -> tuple[list[str], Iterator[tuple[str, list[str]]]]:
    """Return the headings as they were typed, and each row's place and cells, for a table whose headings are data."""
    table = _with_columns(lines, name, required, ReadOptions())

    def rows() -> Iterator[tuple[str, list[str]]]:
        for line, cells, fault in table.rows():
            if fault:
                raise InputError(fault)
            yield f"{name}, line {line}", [cell.strip() for cell in cells]

    return table.headings, rows()


def whole_rows(
    lines: Lines, name: str, column: str | None, read_options: ReadOptions
) -> Iterator[tuple[int, dict[str, tuple[int, str]], str | None]]:
    """Yield each row's line, its cells and its fault, for a table that is to be written out again.

    The header is the first line with the `column` of states. A cell is its place in the row and its text, under its
    heading as that was typed. A row with a fault keeps its text, and costs no other row.
    """
    table = _Table(lines, name, lambda cells: find_column(cells, column) is not None, read_options)
    if not (typed := table.headings):
        # The header is taken to be the first line of several cells, since a title has only one.
        raise no_state_column(name, max(table.above, key=lambda row: min(2, sum(map(bool, row))), default=[]), column)
    headings: dict[str, int] = {}
    for at, heading in enumerate(typed):
        heading = heading or f"column {at + 1}"
        while heading in headings:
            heading = f"{heading} {at + 1}"
        headings[heading] = at
    for line, cells, fault in table.rows(recover=True):
        yield line, {heading: (at, cells[at]) for heading, at in headings.items() if typed[at] or cells[at]}, fault


def find_column(headings: Sequence[str], column: str | None) -> str | None:
    """Return the heading that `column` names, in any case and punctuation. None stands for the usual names."""
    for wanted in STATE_COLUMNS if column is None else (column,):
        alike = [heading for heading in headings if heading == wanted] or [
            heading for heading in headings if plain_heading(heading) == plain_heading(wanted) != ""
        ]
        if len(alike) > 1:
            raise InputError(f"the columns {alike[0]!r:.60} and {alike[1]!r:.60} could both be meant; rename one")
        if alike:
            return alike[0]
    return None


def no_state_column(name: str, headings: Sequence[str], column: str | None) -> InputError:
    """Return the error for rows in which `find_column` finds nothing."""
    wanted = f"called {' or '.join(STATE_COLUMNS)}" if column is None else f"{column!r:.60}"
    found = ", ".join(f"{heading!r:.40}" for heading in headings[:20] if heading)
    return InputError(f"{name} has no column {wanted}, only {found or 'none'}; name the one to ask about with --column")


def plain_heading(cell: str) -> str:
    """Return a heading in lower case, with `_` between its words and without a unit in brackets."""
    return "_".join(_WORD.findall(_UNIT.sub("", cell[:200].strip()).casefold()))


class _Table:
    """The lines under the first whose cells pass `is_header`. If none does, there are no `headings`."""

    def __init__(
        self, lines: Lines, name: str, is_header: Callable[[Sequence[str]], bool], options: ReadOptions
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), min(options.max_document_bytes, 2**31 - 1)))
        lines = iter(lines)
        opening = list(islice(lines, _LINES_BEFORE_HEADER))
        starts = [line[:_SEARCHED_CHARS] for _, line in opening]
        # The header ",text" passes under any separator, and must be parted by its own.
        _, delimiter = sniffed("\n".join(starts), is_header=lambda row: is_header(row) and not _is_unparted(row))
        self._name = name
        self._delimiter = delimiter
        self.above = [[cell.strip() for cell in self._lenient(line)] for line in starts]
        self.headings: list[str] = []
        at = next((at for at, cells in enumerate(self.above) if is_header(cells)), None)
        if at is not None:
            self.headings = [cell.strip() for cell in self._lenient(opening[at][1])]
            self.line = opening[at][0]
            self._lines = chain(opening[at + 1 :], lines)
            # Nobody quotes the commas in a list of one column.
            if len(self.headings) <= 1:
                self._delimiter = NO_DELIMITER

    def rows(self, *, recover: bool = False) -> Iterator[tuple[int, list[str], str | None]]:
        """Yield each row's line, one cell a heading, and its fault. Blank rows and repeats of the header are left out.

        With `recover`, the lines that a stray quotation mark swallowed are read again as rows.
        """
        width = len(self.headings)
        delimiter = self._delimiter
        for taken, cells in self._records(recover):
            line, text = taken[0]
            last = taken[-1][0]
            fault = None
            if cells is None:
                swallowed = "" if recover or last == line else f" (nothing from line {line} to line {last} was read)"
                cells = text.split(delimiter, width - 1)
                fault = f"{self._name}, line {line}: {_UNCLOSED}{swallowed}"
            bare = [cell.strip() for cell in cells]
            if any(bare[width:]):
                remedy = f"put quotation marks around a cell that holds {delimiter!r}"
                fault = f"{self._name}, line {line} has {len(cells)} cells under {width} headings; {remedy}"
                cells[width - 1 :] = [delimiter.join(cells[width - 1 :])]
            if bare != self.headings and not all(not cell or _RULE.fullmatch(cell) for cell in bare):
                yield line, (cells + [""] * width)[:width], fault

    def _lenient(self, line: str) -> list[str]:
        return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True), [])

    def _records(self, recover: bool) -> Iterator[tuple[list[tuple[int, str]], list[str] | None]]:
        """Yield each record's lines and its cells, or None for them if its quoting is broken."""
        again: deque[tuple[int, str]] = deque()
        # A line is read again only once, or a file full of stray marks would take quadratic time.
        read_twice = 0

        def feed() -> Iterator[str]:
            while numbered := again.popleft() if again else next(self._lines, None):
                number, line = numbered
                # Blank lines are not passed on, but inside a cell they are part of its text.
                gap = "\n" * (number - taken[-1][0] - 1) if taken else ""
                taken.append(numbered)
                yield f"{gap}{line}\n"
                if number < read_twice:
                    return

        while True:
            taken: list[tuple[int, str]] = []
            try:
                cells = next(csv.reader(feed(), delimiter=self._delimiter, skipinitialspace=True, strict=True), None)
            except csv.Error:
                # Text after a closing quotation mark is plain enough, unless the cell has swallowed other lines.
                cells = self._lenient(taken[0][1]) if len(taken) == 1 and taken[0][1].count('"') % 2 == 0 else None
                if recover:
                    again.extendleft(reversed(taken[1:]))
                    read_twice = max(read_twice, taken[-1][0])
            if not taken:
                return
            yield taken, cells


def _is_unparted(cells: Sequence[str]) -> bool:
    return len(cells) == 1 and any(mark in _UNIT.sub("", cells[0][:200]) for mark in ",;|")


def _with_columns(lines: Lines, name: str, required: Columns, options: ReadOptions) -> _Table:
    def missing(cells: Sequence[str]) -> list[str]:
        named = _named(cells, required)
        return [column for column in required if column not in named]

    table = _Table(lines, name, lambda cells: not missing(cells), options)
    if not table.headings:
        fewest = min(map(missing, table.above), key=len, default=list(required))
        remedy = f"start it with a header row: {','.join(required)}"
        raise InputError(f"{name} has no column for {', '.join(fewest)}; {remedy}")
    for column in required:
        if _named(table.headings, required).count(column) > 1:
            raise InputError(f"{name}, line {table.line}, has two {column} columns; rename one")
    return table


def _named(cells: Sequence[str], required: Columns) -> list[str]:
    """Return the plain headings, with the first synonym present standing for each required column."""
    headings = list(map(plain_heading, cells))
    columns = headings
    for column, synonyms in required.items():
        if found := next((name for name in (column, *synonyms) if name in headings), None):
            columns = [column if name == found else name for name in columns]
    return columns
