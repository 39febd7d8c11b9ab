"""Read CSV and TSV into rows whose offsets point into the file, which the csv module does not tell."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from splitters.formats.grid import GridRow, grid_spans
from splitters.formats.rows import delimited_cells
from splitters.lines import LINE_END
from splitters.span import Span, collapsed, trimmed

# In order of preference: a cell is less likely to hold a tab than a comma.
_DELIMITERS = "\t;,|"
#: No text holds this, so it leaves every row whole.
NO_DELIMITER = "\x1f"
_SNIFFED_ROWS = 200
_SNIFFED_CHARS = 500_000
# Excel's way of naming the delimiter.
_NAMED = re.compile(r'"?sep=([^\w\r\n" ])"?[,;\t]*+(?![^\r\n])', re.I)
_FILLED = re.compile(r"(?<![^\r\n\ufeff])[^\S\r\n]*+[^\s\ufeff\x1a]")
_DECIMAL = re.compile(r"[^,]*+(?<=\d),\d[^,]*+")
# How exports stop Excel from reading 007 as a number.
_KEPT_AS_TEXT = re.compile(r'="([^"]*+)"')


def csv_spans(text: str, start: int = 0) -> Iterator[Span]:
    start, delimiter = sniffed(text, start)
    return grid_spans(delimited_rows(text, start, len(text), delimiter), delimiter)


def sniffed(
    text: str, start: int = 0, *, is_header: Callable[[Sequence[str]], object] | None = None
) -> tuple[int, str]:
    """Return where the rows start, and whichever of tab, semicolon, comma and bar gives the most regular table.

    A first line such as `sep=;` decides, and next to that a row whose cells pass `is_header`.
    A list of one column gives NO_DELIMITER. Only the text's first rows are looked at.
    """
    if named := _NAMED.match(text, start):
        return named.end(), named[1]

    def merit(delimiter: str) -> tuple[bool, float, bool, int]:
        rows = delimited_rows(text, start, min(len(text), start + _SNIFFED_CHARS), delimiter)
        cells = [row.cells for row in islice(rows, _SNIFFED_ROWS)]
        widths = Counter(len(row) for row in cells if len(row) > 1)
        count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
        # The share of the rows that are divided, plus the share of the commonest width.
        regularity = (widths.total() + count) / (len(cells) or 1)
        has_header = is_header is not None and any(map(is_header, cells))
        # `1,5;2,5` is as regular under commas, and wider.
        with_commas = [cell for row in cells for cell in row if "," in cell]
        has_decimals = bool(with_commas) and all(map(_DECIMAL.fullmatch, with_commas))
        # Only some of the lines in a list of one column hold a comma.
        if delimiter == NO_DELIMITER:
            return has_header, 0.6, False, 1
        return has_header, regularity, has_decimals, width

    return start, max(_DELIMITERS + NO_DELIMITER, key=merit)


def tsv_spans(text: str, start: int = 0) -> Iterator[Span]:
    """Yield the rows, divided at tabs unless there are none."""
    if text.find("\t", start) < 0:
        return csv_spans(text, start)
    return grid_spans(delimited_rows(text, start, len(text), "\t"), "\t")


def delimited_rows(text: str, start: int, end: int, delimiter: str) -> Iterator[GridRow]:
    """Yield the rows that say something. A quotation mark that is never closed is part of its cell."""
    done, after_gap = start, False
    while found := _FILLED.search(text, done, end):
        first = found.start()
        after_gap = after_gap or text[done:first].replace("\r\n", "\n")[1:] != ""
        line_end = LINE_END.search(text, first, end)
        done = line_end.start() if line_end else end
        if '"' in (line := text[first:done]):
            found_cells = list(delimited_cells(text, first, end, delimiter))
            cells, done = list(map(_unquoted, found_cells)), found_cells[-1].end()
        else:
            cells = line.split(delimiter)
        cells = list(map(collapsed, cells))
        if any(cells):
            yield GridRow(*trimmed(text, first, done), cells, after_gap)
        after_gap = not any(cells)


def _unquoted(cell: re.Match[str]) -> str:
    words = cell["bare"] or (cell["quoted"] or "").replace('""', '"')
    return kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(words)) else words
