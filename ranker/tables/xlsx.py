"""Write a workbook a row at a time, so that a large one is not held as objects. Text never becomes a formula."""

import io
import logging
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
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
_CUT = "a cell in row %d is cut to the %d characters that a workbook holds; .csv or .jsonl keeps it"
_STATES = {"answered": "E2F0D9", NOT_STATED: "EDEDED", NEEDS_REVIEW: "FFE08A", "reviewed": "DDEBF7"}
_COLOURS = _STATES | {"heading": "1F3864", "input": "FFFBEA"}


class Cell(NamedTuple):
    value: Any
    #: One of the colours' names.
    look: str | None = None
    #: A number format, which never holds a user's text.
    format: str | None = None
    #: A place in the same workbook.
    link: str | None = None


class Sheet(NamedTuple):
    title: str
    #: Each column's heading and width.
    widths: Mapping[str, int]
    rows: Iterable[Sequence[Cell]]
    has_filter: bool = False
    folded: Sequence[str] = ()


def workbook(*sheets: Sheet) -> bytes:
    """Return the file's content."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side

    book = Workbook(write_only=True)
    line = Side("thin", "BFBFBF")
    formats: set[str] = set()
    border = Border(line, line, line, line)
    alignment = Alignment("left", "top", wrap_text=True)
    for look in ("plain", *_COLOURS):
        # Doubt shows in print, and to the colour-blind, too.
        font = Font("Calibri", 11, b=look == "heading", i=look == NEEDS_REVIEW)
        font.color = "FFFFFF" if look == "heading" else "000000"
        fill = PatternFill("solid", fgColor=_COLOURS[look]) if look in _COLOURS else PatternFill()
        book.add_named_style(NamedStyle(f"Review: {look}", font, fill, border, alignment))
    for sheet in sheets:
        _write(book.create_sheet(sheet.title), sheet, formats)
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = UNTOUCHED
    return content.getvalue()


def _write(page: Any, sheet: Sheet, formats: set[str]) -> None:
    from openpyxl.utils import get_column_letter

    page.freeze_panes = "B2"
    page.print_title_rows = "1:1"
    page.sheet_properties.pageSetUpPr.fitToPage = True
    page.page_setup.orientation = "landscape"
    # A page takes about this many characters at a size that can be read.
    page.page_setup.fitToWidth = 1 + sum(sheet.widths.values()) // 360
    page.page_setup.fitToHeight = 0
    page.page_margins.left = page.page_margins.right = page.page_margins.top = page.page_margins.bottom = 0.4
    for number, (heading, width) in enumerate(sheet.widths.items(), 1):
        column = page.column_dimensions[get_column_letter(number)]
        is_folded = heading in sheet.folded
        column.width = width
        column.hidden = is_folded
        column.outlineLevel = int(is_folded)
    widths = [math.inf if heading in sheet.folded else width for heading, width in sheet.widths.items()]
    for row, cells in enumerate(chain([[Cell(heading, "heading") for heading in sheet.widths]], sheet.rows), 1):
        texts = ((one.value, width) for one, width in zip(cells, widths, strict=True) if isinstance(one.value, str))
        # Not every program fits a row's height on opening. Words that wrap leave about a tenth of a line empty.
        lines = (sum(1 + int(1.1 * len(line) / width) for line in text.split("\n")) for text, width in texts)
        page.row_dimensions[row].height = min(_MOST_POINTS, 3 + 15 * max(lines, default=1))
        page.append([_made(page, cell, row, column, formats) for column, cell in enumerate(cells, 1)])
        del page.row_dimensions[row]
    if sheet.has_filter and row > 1:
        page.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{row}"


def _made(page: Any, cell: Cell, row: int, column: int, formats: set[str]) -> Any:
    from openpyxl import cell as cells
    from openpyxl.worksheet.hyperlink import Hyperlink

    made = cells.Cell(page, row, column)
    made.style = f"Review: {cell.look or 'plain'}"
    if isinstance(cell.value, str):
        if len(cell.value) > _MOST_CELL_CHARS:
            logging.getLogger("ranker").warning(_CUT, row, _MOST_CELL_CHARS)
        made.value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", cell.value)
        # The prefix keeps it text when the cell is edited, too.
        made.data_type = "s"
        made.quotePrefix = bool(FORMULA.match(made.value))
    else:
        made.value = cell.value
    if cell.format:
        has_room = cell.format in formats or len(formats) < _MOST_FORMATS
        made.number_format = cell.format if has_room else cell.format.rpartition(";")[2]
        formats.add(made.number_format)
    if cell.link and cell.value is not None:
        made.hyperlink = Hyperlink(ref=made.coordinate, location=cell.link)
    return made
