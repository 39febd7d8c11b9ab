"""Read an HTML table's rows beside their column names."""

import re
from dataclasses import dataclass, field

from splitters.formats.html_marks import is_gutter_cell
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.rows import row_text
from splitters.formats.tags import attributes, read_html, tokens
from splitters.span import Reading, Span

_BOLD_CELL = re.compile(r"<td[^<>]*+>\s*+(?:<(?:p|span)\b[^<>]*+>\s*+){0,3}<(?:b|strong)\b", re.I)
_MOST_COLUMNS = 200
#: A tall cell is repeated in each of its rows, which multiplies the output.
_MOST_HANGING_COLUMNS = 20


@dataclass(slots=True)
class Table:
    """What the rows so far have said about the rows to come."""

    #: True once a cell has held a heading, code or another table: it then only arranges the page.
    is_layout: bool = False
    is_empty: bool = True
    in_head: bool = False
    caption: Span | None = None
    columns: list[str] = field(default_factory=list)
    after_header: bool = False
    #: By column: a cell that reaches down from above, and for how many more rows.
    hanging: dict[int, tuple[str, int]] = field(default_factory=dict)

    def read_row(self, html: str) -> tuple[str, list[str], bool]:
        """Return the row's text, the name of each of its own cells, and whether it only points to other text."""
        cells = _cells(html)
        names, words, places = self._placed(cells)
        own: list[str] = []
        filled = [(is_name, reading) for is_name, reading, _ in cells if reading.plain]
        is_header = self.in_head or (len(cells) > 1 and all(is_name for is_name, _ in filled))
        # Word processors export a header as a first row of ordinary cells in bold.
        is_header = is_header or (self.is_empty and 1 < len(filled) == len(_BOLD_CELL.findall(html)))
        self.is_empty = False
        if is_header:
            above = self.columns if self.after_header else []
            above = above + [""] * (len(names) - len(above))
            self.columns = [
                (name if upper in ("", name) else f"{upper} {name}").strip()[:LABEL_CHARS]
                for upper, name in zip(above, names, strict=False)
            ]
        self.after_header = is_header
        if is_header or len(cells) == 1:
            text = row_text([], [reading.plain for _, reading in filled])
        elif not self.columns and len(filled) > 1 and filled[0][0]:
            text = row_text([filled[0][1].plain], [reading.plain for _, reading in filled[1:]])
        else:
            text = row_text(self.columns, words)
            own = [self.columns[place] for place in places if place < len(self.columns)]
        return text, own, is_header or all(reading.only_links for _, reading in filled)

    def _placed(self, cells: list[tuple[bool, Reading, str]]) -> tuple[list[str], list[str], list[int]]:
        """Return the words by column, with a wide cell repeated and not repeated, and each cell's column."""
        places: list[int] = []
        everywhere: list[str] = []
        once: list[str] = []
        above, self.hanging = self.hanging, {}
        for cell in [*cells, None]:
            while len(once) in above:
                words, rows = above[len(once)]
                if rows > 1:
                    self.hanging[len(once)] = words, rows - 1
                everywhere.append(words)
                once.append(words)
            if cell:
                words, given = cell[1].plain, attributes(cell[2])
                width, height = _count(given.get("colspan")), _count(given.get("rowspan"))
                width = max(1, min(width, _MOST_COLUMNS - len(once)))
                if height > 1 and len(once) < _MOST_HANGING_COLUMNS:
                    for column in range(min(width, _MOST_HANGING_COLUMNS)):
                        self.hanging[len(once) + column] = "" if column else words[:LABEL_CHARS], height - 1
                places.append(len(once))
                everywhere += [words] * width
                once += [words] + [""] * (width - 1)
        return everywhere, once, places


def _cells(html: str) -> list[tuple[bool, Reading, str]]:
    """Return whether each cell is a `th`, what it says, and its attributes."""
    openings = [token for token in tokens(html) if token.kind == "open" and token.name in ("td", "th")]
    if not openings:
        return [(False, read_html(html), "")]
    edges = [0, *(token.start for token in openings[1:]), len(html)]
    cells = [
        (token.name == "th", read_html(html[start:end]), token.attributes)
        for token, start, end in zip(openings, edges, edges[1:], strict=False)
    ]
    if len(cells) > 1 and is_gutter_cell(cells[0][1].plain, cells[0][2], cells[1][2]):
        cells[0] = False, Reading(""), cells[0][2]
    return cells


def _count(value: str | None) -> int:
    return min(int(value), _MOST_COLUMNS) if value and len(value) < 9 and value.isdecimal() else 1
