"""Write a workbook a row at a time, so that a large one is not held as objects. Text never becomes a formula."""

import io
import logging
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ranker.tables.layout import NEEDS_REVIEW, NOT_STATED

#: The comment of the archive.
UNTOUCHED = b"noulrank"

# What a spreadsheet takes for a formula (OWASP, "CSV Injection"), or the apostrophe that guards against that.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
# XML cannot hold these, so a workbook spells them _xHHHH_, which must itself be escaped (ECMA-376, ST_Xstring).
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Excel's limits. A workbook holds from 200 to 250 formats of its own.
_MOST_CELL_CHARS, _MOST_POINTS, _MOST_FORMATS = 32_767, 409, 150

_COLOURS = {
    "answered": "E2F0D9",
    NOT_STATED: "EDEDED",
    NEEDS_REVIEW: "FFE08A",
    "reviewed": "DDEBF7",
    "heading": "1F3864",
    "input": "FFFBEA",
}


class Cell(NamedTuple):
    value: Any
    #: One of the colours' names.
    look: str | None = None
    #: A number format, which never holds a user's text.
    format: str | None = None
    #: A place in the same workbook.
    link: str | None = None


def of_rows(headings: Sequence[str], lines: Iterable[Sequence[Any]]) -> bytes:
    """Return a workbook of one sheet."""
    book = Book()
    sheet = book.sheet("Answers", dict.fromkeys(headings, 24))
    for line in lines:
        sheet.add(list(map(Cell, line)))
    return book.saved()


class Book:
    def __init__(self) -> None:
        from openpyxl import Workbook
        from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side

        self._book, line = Workbook(write_only=True), Side("thin", "BFBFBF")
        self._formats: set[str] = set()
        for look in ("plain", *_COLOURS):
            # Doubt shows in print, and to the colour-blind, too.
            font = Font("Calibri", 11, b=look == "heading", i=look == NEEDS_REVIEW)
            font.color = "FFFFFF" if look == "heading" else "000000"
            style = NamedStyle(f"Review: {look}", font, border=Border(line, line, line, line))
            style.alignment = Alignment("left", "top", wrap_text=True)
            style.fill = PatternFill("solid", fgColor=_COLOURS[look]) if look in _COLOURS else PatternFill()
            self._book.add_named_style(style)

    def sheet(self, title: str, widths: Mapping[str, int], rows: int = 0, folded: Sequence[str] = ()) -> "Sheet":
        """Add a sheet with its header, and a filter over so many `rows`."""
        from openpyxl.utils import get_column_letter

        made = self._book.create_sheet(title)
        made.freeze_panes, made.print_title_rows = "B2", "1:1"
        made.sheet_properties.pageSetUpPr.fitToPage = True
        # A page takes about this many characters at a size that can be read.
        made.page_setup.fitToWidth, made.page_setup.fitToHeight = 1 + sum(widths.values()) // 360, 0
        made.page_setup.orientation = "landscape"
        made.page_margins.left = made.page_margins.right = made.page_margins.top = made.page_margins.bottom = 0.4
        for number, (heading, width) in enumerate(widths.items(), 1):
            column = made.column_dimensions[get_column_letter(number)]
            column.width, column.hidden, column.outlineLevel = width, heading in folded, int(heading in folded)
        if rows:
            made.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{rows + 1}"
        sheet = Sheet(made, [math.inf if h in folded else width for h, width in widths.items()], self._formats)
        sheet.add([Cell(heading, "heading") for heading in widths])
        return sheet

    def saved(self) -> bytes:
        self._book.save(content := io.BytesIO())
        with zipfile.ZipFile(content, "a") as archive:
            archive.comment = UNTOUCHED
        return content.getvalue()


class Sheet:
    def __init__(self, sheet: Any, widths: Sequence[float], formats: set[str]) -> None:
        self._sheet, self._widths, self._formats, self._row = sheet, widths, formats, 0

    def add(self, cells: Sequence[Cell]) -> None:
        """Add a row, as high as its longest text, since not every program fits it on opening."""
        self._row += 1
        texts = ((c.value, width) for c, width in zip(cells, self._widths, strict=True) if isinstance(c.value, str))
        # Words that wrap leave about a tenth of a line empty.
        lines = (sum(1 + int(1.1 * len(line) / width) for line in text.split("\n")) for text, width in texts)
        self._sheet.row_dimensions[self._row].height = min(_MOST_POINTS, 3 + 15 * max(lines, default=1))
        self._sheet.append([self._made(cell, column) for column, cell in enumerate(cells, 1)])
        del self._sheet.row_dimensions[self._row]

    def _made(self, cell: Cell, column: int) -> Any:
        from openpyxl.cell import WriteOnlyCell
        from openpyxl.worksheet.hyperlink import Hyperlink

        if is_text := isinstance(value := cell.value, str):
            if len(value) > _MOST_CELL_CHARS:
                logging.getLogger("ranker").warning(
                    "a cell in row %d is cut to the %d characters that a workbook holds; .csv or .jsonl keeps it",
                    *(self._row, _MOST_CELL_CHARS),
                )
            value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        made = WriteOnlyCell(self._sheet, value)
        made.style = f"Review: {cell.look or 'plain'}"
        if is_text:
            # The prefix keeps it text when the cell is edited, too.
            made.data_type, made.quotePrefix = "s", bool(FORMULA.match(value))
        if cell.format:
            has_room = cell.format in self._formats or len(self._formats) < _MOST_FORMATS
            made.number_format = cell.format if has_room else cell.format.rpartition(";")[2]
            self._formats.add(made.number_format)
        if cell.link and value is not None:
            made.row, made.column = self._row, column
            made.hyperlink = Hyperlink(ref=made.coordinate, location=cell.link)
        return made
