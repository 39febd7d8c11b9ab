"""Read an HTML table's rows beside their column names."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from splitters.formats.heads import MOST_HEAD_ROWS, alone, column_names, divides, has_amounts, head_of
from splitters.formats.html_marks import is_gutter_cell
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.rows import row_text
from splitters.formats.tags import attributes, read_html, tokens
from splitters.span import Reading, Span

_BOLD_CELL = re.compile(r"<td[^<>]*+>\s*+(?:<(?:p|span|font)\b[^<>]*+>\s*+){0,3}<(?:b|strong)\b", re.I)
_FIGURE = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d")
_UNIT = re.compile(r"\d[\W\d]*+(\w*+)")
_WEEKDAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b", re.I)
_MOST_COLUMNS = 200
#: A tall cell is repeated in each of its rows, which multiplies the output.
_MOST_HANGING_COLUMNS = 20
_NAME_WORDS = 8
_SAMPLED_ROWS = 20


class _Cell(NamedTuple):
    is_name: bool
    reading: Reading
    attributes: str


class _Row(NamedTuple):
    span: Span
    #: By column. A wide cell is followed by empty ones, and a tall one is repeated.
    words: list[str]
    #: The column of each of its own cells.
    places: list[int]
    #: How its cells are set, which tells a header that is made of ordinary ones.
    look: str


@dataclass(slots=True)
class Table:
    """What the rows so far have said about the rows to come."""

    #: True once a cell has held a heading, code or a table of its own that only arranges the page.
    is_layout: bool = False
    in_head: bool = False
    caption: Span | None = None
    columns: list[str] = field(default_factory=list)
    #: The header's rows, while more of them may follow.
    head: list[list[str]] = field(default_factory=list)
    #: The rows that no header has named, kept until the first of them can be told for one.
    unnamed: list[_Row] = field(default_factory=list)
    #: True once a row has had several cells filled.
    has_begun: bool = False
    #: True once a row has shown that the table holds data, so that a table in a cell is data too.
    holds_data: bool = False
    #: By column: a cell that reaches down from above, and for how many more rows. For the next row, and this one.
    hanging: dict[int, tuple[str, int]] = field(default_factory=dict)
    hung: dict[int, tuple[str, int]] = field(default_factory=dict)
    #: How many cells the open row has, and how many of them stand before a table that divides it.
    opened: int = 0
    passed: int = 0
    is_divided: bool = False
    #: The open row's first part, which leads a table in one of its cells and the cells after that.
    opening: Span | None = None

    def start_row(self) -> None:
        self.hung, self.hanging = self.hanging, {}
        self.opened, self.passed, self.is_divided, self.opening = 0, 0, False, None

    def read_row(self, span: Span, html: str) -> None:
        """Fill in the span of a row, or of the part of one that stands before or after a table inside it."""
        cells = _cells(html)
        words, places = self._placed(cells)
        span.kind, span.parent = "row", self.opening or self.caption or span.parent
        self.opening = self.opening or span
        filled = [cell for cell in cells if cell.reading.plain]
        span.pointer = all(cell.reading.only_links for cell in filled)
        is_bold = len(filled) == len(_BOLD_CELL.findall(html))
        is_named = bool(filled) and all(cell.is_name for cell in filled)
        own = [cell.reading.plain for cell in filled]
        is_whole = not self.is_divided and not span.is_struck
        if len(filled) == 1 and alone(words) and is_whole and (len(words) > 1 or len(self.columns) > 1):
            span.alone, span.is_wide = words[0], len(cells) == 1 or is_named or is_bold or self.in_head
            if span.is_wide:
                span.plain, self.head = words[0], []
                return
        # Word processors export a header as ordinary cells in bold.
        may_be_bold = divides(words, self.head[-1]) if self.head else not self.has_begun
        is_header = self.in_head or (len(cells) > 1 and is_named) or (is_bold and may_be_bold and own[1:])
        if is_header and not self.is_divided:
            self.head = [*self.head[1 - MOST_HEAD_ROWS :], words]
            self.columns = _spread(column_names(self.head), places)
            span.plain, span.pointer = row_text([], own), True
            self.holds_data, self.unnamed = True, []
        else:
            self.head = []
            row = _Row(span, words, places, "th" if cells[0].is_name else cells[-1].attributes)
            if (len(words) == 1 and not self.is_divided) or not self.columns:
                is_labelled = len(filled) > 1 and filled[0].is_name
                span.plain = row_text(own[:1], own[1:]) if is_labelled else row_text([], words)
                is_short = len(own) > 1 and not span.pointer and all(len(one) <= LABEL_CHARS for one in own)
                self.holds_data = self.holds_data or is_labelled or is_short
                self.unnamed.append(row)
            else:
                _name(row, self.columns)
        self.has_begun = self.has_begun or len(filled) > 1

    def finish(self) -> None:
        """Name the columns by the first row, if the table marks no header and that row reads as one."""
        rows = self.unnamed
        if self.is_layout or self.columns or len(rows) < 2:
            return
        head = head_of([row.words for row in rows[: 2 * MOST_HEAD_ROWS + 1]])
        sample = rows[head.stop : head.stop + _SAMPLED_ROWS]
        if _reads_as_header(rows[head[-1]], sample):
            columns = _spread(column_names([rows[at].words for at in head]), rows[head[-1]].places)
            for row in rows[head.stop :]:
                _name(row, columns)
            # Were it data after all, a pointer would be passed over. Only figures under words leave no doubt.
            if any(_FIGURE.search(" ".join(row.words[1:])) for row in sample):
                for at in head:
                    rows[at].span.pointer = True

    def _placed(self, cells: list[_Cell]) -> tuple[list[str], list[int]]:
        """Return the words by column, and each cell's column."""
        places: list[int] = []
        words: list[str] = []
        passed = [_Cell(False, Reading(""), "")] * min(self.passed, _MOST_COLUMNS)
        for cell in [*passed, *cells, None]:
            while len(words) in self.hung:
                said, rows = self.hung[len(words)]
                if rows > 1:
                    self.hanging[len(words)] = said, rows - 1
                words.append(said)
            if cell:
                said, given = cell.reading.plain, attributes(cell.attributes)
                width, height = _count(given.get("colspan")), _count(given.get("rowspan"))
                width = max(1, min(width, _MOST_COLUMNS - len(words)))
                if height > 1 and len(words) < _MOST_HANGING_COLUMNS:
                    for column in range(min(width, _MOST_HANGING_COLUMNS)):
                        self.hanging[len(words) + column] = "" if column else said[:LABEL_CHARS], height - 1
                places.append(len(words))
                words += [said] + [""] * (width - 1)
        return words, places[len(passed) :]


def _name(row: _Row, columns: list[str]) -> None:
    row.span.plain = row_text(columns, row.words)
    row.span.columns = [columns[place] for place in row.places if place < len(columns)]


def _spread(names: list[str], places: list[int]) -> list[str]:
    """Give a wide cell's name to each of its columns."""
    starts = set(places)
    for place in range(1, len(names)):
        if not names[place] and place not in starts:
            names[place] = names[place - 1]
    return names


def _reads_as_header(first: _Row, below: list[_Row]) -> bool:
    names = [first.words[place] for place in first.places]
    if len(names) < 2 or not all(names[1:]) or has_amounts(names) or first.span.pointer or names[0].endswith(":"):
        return False
    if any(len(name.split()) > _NAME_WORDS or name.endswith(".") for name in names):
        return False
    if not names[0]:
        return len(names) > 2 or has_amounts(below[0].words)
    if first.look == "th" or 2 * sum(len(row.words) == len(first.words) for row in below) < len(below):
        return False
    # A column's name is not one of its values.
    others = [row.words for row in below if row.words != first.words]
    if any(word and word == name for words in others for word, name in zip(words[1:], first.words[1:], strict=False)):
        return False
    if _WEEKDAY.match(names[0]) and _WEEKDAY.match(below[0].words[0]):
        return False
    values = [row.words[-1] for row in below if len(row.words) > 1 and row.words[-1]]
    if _FIGURE.search(names[-1]):
        # "Tier 2" names a column of sums, but "5 pm" stands over other times.
        return len(names) > 2 and not any(_FIGURE.match(name.lstrip("$€£¥")) for name in names[1:])
    # Two columns may as well be names and their values, with no header.
    is_set_apart = all(row.look != first.look for row in below)
    units = {unit.rstrip("s") for value in values for unit in _UNIT.findall(value)[:1] if unit}
    has_figures = len(values) > 1 and all(map(_FIGURE.search, values)) and 2 * len(units) <= len(values)
    is_brief = len(values) > 1 and all(len(value.split()) > 2 * len(names[-1].split()) for value in values)
    return len(names) > 2 or is_set_apart or has_figures or is_brief or (len(values) == 1 and has_amounts(values))


def _cells(html: str) -> list[_Cell]:
    openings = [token for token in tokens(html) if token.kind == "open" and token.name in ("td", "th")]
    edges = [0, *(token.start for token in openings[1:]), len(html)]
    cells = [
        _Cell(token.name == "th", read_html(html[start:end]), token.attributes)
        for token, start, end in zip(openings, edges, edges[1:], strict=False)
    ]
    if len(cells) > 1 and is_gutter_cell(cells[0].reading.plain, cells[0].attributes, cells[1].attributes):
        cells[0] = _Cell(False, Reading(""), cells[0].attributes)
    return cells or [_Cell(False, read_html(html), "")]


def _count(value: str | None) -> int:
    return min(int(value), _MOST_COLUMNS) if value and len(value) < 9 and value.isdecimal() else 1
