"""Stream the rows of a CSV file as spreadsheets save it and as people type it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_LINES_BEFORE_HEADER = 50
# The rule under a Markdown table's header, and the fence around a pasted one.
_RULE = re.compile(r":?[-=]{3,}:?|```")
_UNCLOSED = "a quotation mark opens a cell and is not closed; close it, and double any inside the cell"
_UNIT = re.compile(r"\(.*\)$")
_WORD = re.compile(r"[^\W_]+")

#: Where a row's state is, unless --column says.
STATE_COLUMNS = ("state", "text", "input")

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


def table_rows(
    lines: Iterable[tuple[int, str]], name: str, required: Columns, read_options: ReadOptions
) -> Iterator[Row]:
    """Yield the rows under the first of the numbered lines that has the `required` columns.

    The delimiter is whichever gives that header. Title rows above it, blank rows and repeats of it are passed
    over. Other columns keep their headings, in lower case with `_` between words.
    """
    lines = iter(lines)
    number, delimiter, headings = _find_header(lines, name, required)
    columns = _named(headings, required)
    _allow_long_cells(read_options)
    # Nobody quotes the commas in a list of one column.
    for start, cells in _records(lines, number, delimiter if len(columns) > 1 else _NO_DELIMITER):
        place = f"{name}, line {start}"
        if isinstance(cells, str):
            yield Row(place, {}, f"{place}: {_UNCLOSED}")
            continue
        cells = [cell.strip() for cell in cells]
        if all(not cell or _RULE.fullmatch(cell) for cell in cells) or list(map(plain_heading, cells)) == headings:
            continue
        if any(cells[len(columns) :]):
            yield Row(place, {}, _too_wide(place, cells, columns, delimiter))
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
            if isinstance(cells, str) or any(map(str.strip, cells[len(headings) :])):
                raise InputError(f"{name}, line {start}, does not fit its headings; check its quotation marks")
            if any(cells := [cell.strip() for cell in cells]) and cells != headings:
                yield f"{name}, line {start}", cells + [""] * (len(headings) - len(cells))

    return headings, rows()


def whole_rows(
    lines: Iterable[tuple[int, str]], name: str, column: str | None, read_options: ReadOptions
) -> Iterator[tuple[int, dict[str, tuple[int, str]], str | None]]:
    """Yield each row's line, its cells and its fault, for a table that is to be written out again.

    The header is the first line with the `column` of states. A cell is its place in the row and its text, under its
    heading as that was typed. A row with a fault keeps its text, and costs no other row.
    """
    lines = iter(lines)
    number, delimiter, typed = _state_header(lines, name, column)
    _allow_long_cells(read_options)
    headings: dict[str, int] = {}
    for at, heading in enumerate(typed):
        heading = heading or f"column {at + 1}"
        while heading in headings:
            heading = f"{heading} {at + 1}"
        headings[heading] = at
    for start, cells in _records(lines, number, delimiter if len(typed) > 1 else _NO_DELIMITER, recover=True):
        place, fault = f"{name}, line {start}", None
        if isinstance(cells, str):
            cells, fault = cells.split(delimiter, len(typed) - 1), f"{place}: {_UNCLOSED}"
        bare = [cell.strip() for cell in cells]
        if all(not cell or _RULE.fullmatch(cell) for cell in bare) or bare == typed:
            continue
        if any(bare[len(typed) :]):
            fault = _too_wide(place, cells, typed, delimiter)
            cells[len(typed) - 1 :] = [delimiter.join(cells[len(typed) - 1 :])]
        cells += [""] * (len(typed) - len(cells))
        yield start, {heading: (at, cells[at]) for heading, at in headings.items() if typed[at] or cells[at]}, fault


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


def _state_header(lines: Iterator[tuple[int, str]], name: str, column: str | None) -> tuple[int, str, list[str]]:
    widest: list[str] = []
    for number, line in islice(lines, _LINES_BEFORE_HEADER):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            headings = [cell.strip() for cell in _lenient(line[:20_000], delimiter)]
            if find_column(headings, column) is not None:
                return number, delimiter, headings
            # The header is taken to be the first line of several cells, since a title has only one.
            if sum(map(bool, widest)) < min(2, sum(map(bool, headings))):
                widest = headings
    raise no_state_column(name, widest, column)


def _allow_long_cells(read_options: ReadOptions) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), min(read_options.max_document_bytes, 2**31 - 1)))


def _too_wide(place: str, cells: Sequence[str], headings: Sequence[str], delimiter: str) -> str:
    remedy = f"put quotation marks around a cell that holds {delimiter!r}"
    return f"{place} has {len(cells)} cells under {len(headings)} headings; {remedy}"


def _find_header(lines: Iterator[tuple[int, str]], name: str, required: Columns) -> tuple[int, str, list[str]]:
    closest: list[str] = []
    for number, line in islice(lines, _LINES_BEFORE_HEADER):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            headings = list(map(plain_heading, _lenient(line[:20_000], delimiter)))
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


def plain_heading(cell: str) -> str:
    """Return a heading in lower case, with `_` between its words and without a unit in brackets."""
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


def _records(
    lines: Iterator[tuple[int, str]], last: int, delimiter: str, *, recover: bool = False
) -> Iterator[tuple[int, list[str] | str]]:
    """Yield each record's first line number and its cells, or that line's text if its quoting is broken.

    With `recover`, the lines that a stray quotation mark swallowed are read again as records.
    """
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()
    # A line is read again only once, or a file full of stray marks would take quadratic time.
    read_twice = last

    def feed() -> Iterator[str]:
        while numbered := again.popleft() if again else next(lines, None):
            number, line = numbered
            # Blank lines are not passed on, but inside a cell they are part of its text.
            gap = "\n" * (number - taken[-1][0] - 1) if taken else ""
            taken.append(numbered)
            yield f"{gap}{line}\n"
            if taken and number < read_twice:
                return

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        cells: list[str] | str
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Text after a closing quotation mark is plain enough, unless the cell has swallowed other lines.
            whole = len(taken) == 1 and taken[0][1].count('"') % 2 == 0
            cells = _lenient(taken[0][1], delimiter) if whole else taken[0][1]
            if recover:
                again.extendleft(reversed(taken[1:]))
                read_twice = max(read_twice, taken[-1][0])
            reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
        yield taken[0][0], cells
