"""Write workbooks: plain rows, and a review that can be sent. Users' text never becomes a formula."""

import datetime
import io
import logging
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.pipeline.claims import is_claim
from ranker.tables import layout
from ranker.tables.layout import NEEDS_REVIEW, NOT_STATED

#: The headings of the sheet that has a row for each cell, with their widths.
EVIDENCE = {
    "document": 24,
    "column": 18,
    "question": 32,
    "answer": 24,
    "value": 11,
    "review": 14,
    "probability": 12,
    "quote": 64,
    "clause": 9,
    "place": 26,
    "correction": 18,
    "note": 24,
    "type": 10,
    "digest": 22,
}
#: The comment of the archive.
UNTOUCHED = b"noulrank"

# What a spreadsheet takes for a formula (OWASP, "CSV Injection"), or the apostrophe that guards against that.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
# XML cannot hold these, so a workbook spells them _xHHHH_, which must itself be escaped (ECMA-376, ST_Xstring).
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Excel's limits.
_MOST_CELL_CHARS, _MOST_ROWS, _MOST_LINKS = 32_767, 1_048_576, 65_530

_STATES = {
    "answered": ("E2F0D9", "The document says this. The cell links to the words, on the Evidence sheet."),
    NOT_STATED: ("EDEDED", "No passage settles it. The Evidence sheet has the nearest miss."),
    NEEDS_REVIEW: ("FFE08A", "The model is unsure, passages disagree, or a part went unread. Read the quote first."),
    "reviewed": ("DDEBF7", "A person has corrected or confirmed it."),
}
_COLOURS = {state: colour for state, (colour, _) in _STATES.items()} | {"heading": "1F3864", "input": "FFFBEA"}
_HOW = (
    "Type over an answer, or fill in correction and note on the Evidence sheet. "
    "They are kept when the table is made again."
)

_Row = Mapping[str, Any]


def check_size(cells: int) -> None:
    """Raise InputError if a review of this many cells would not fit."""
    if cells >= _MOST_ROWS:
        raise InputError(f"{cells:,} cells are more than a workbook's {_MOST_ROWS:,} rows; write .csv or .jsonl")


def of_rows(headings: Sequence[str], lines: Iterable[Sequence[Any]]) -> bytes:
    """Return a workbook of one sheet."""
    book = _Book()
    sheet = book.sheet("Answers", dict.fromkeys(headings, 24))
    for line in lines:
        sheet.append([book.cell(sheet, value) for value in line])
    return book.saved()


def of_review(names: Sequence[str], rows: Sequence[_Row], own: Sequence[str]) -> bytes:
    """Return documents by questions, the evidence for each cell, and what a recipient needs to read them."""
    book = _Book()
    _answers(book, names, rows, own)
    _evidence(book, names, rows)
    _about(book, rows)
    return book.saved()


def _answers(book: "_Book", names: Sequence[str], rows: Sequence[_Row], own: Sequence[str]) -> None:
    shown = [[str(row["cells"][at]["answer"]) for row in rows if row["cells"]] for at in range(len(names))]
    widths = {
        name: min(40, max(14, 2 + max(map(len, texts), default=0))) for name, texts in zip(names, shown, strict=True)
    }
    last = {NEEDS_REVIEW: 24, "error": 40 if any(map(layout.error, rows)) else 8, **dict.fromkeys(own, 24)}
    sheet = book.sheet("Answers", {"document": 28} | widths | last, len(rows))
    evidence_row = 1
    for number, row in enumerate(rows, 2):
        cells = [book.cell(sheet, _value(cell, cell["answer"]), _state(cell)) for cell in row["cells"]]
        for column, cell in enumerate(cells, 2):
            if (evidence_row := evidence_row + 1) <= _MOST_LINKS:
                book.link(cell, number, column, f"Evidence!A{evidence_row}")
        doubtful = "; ".join(name for name, cell in zip(names, row["cells"], strict=False) if cell.get("review"))
        rest = doubtful or None, layout.error(row), *(row.get("own", {}).get(heading) for heading in own)
        cells = cells or [book.cell(sheet, None) for _ in names]
        sheet.append([book.cell(sheet, row["source"]), *cells, *(book.cell(sheet, value) for value in rest)])


def _evidence(book: "_Book", names: Sequence[str], rows: Sequence[_Row]) -> None:
    cells = [(row["source"], name, cell) for row in rows for name, cell in zip(names, row["cells"], strict=False)]
    headings = EVIDENCE | {h: 24 for _, _, cell in cells for h in cell.get("own", ()) if h not in EVIDENCE}
    folded = ["type", "digest", *["value"] * all(cell.get("value") is None for _, _, cell in cells)]
    sheet = book.sheet("Evidence", headings, len(cells), folded)
    for source, name, cell in cells:
        quote = cell.get("plain") or cell["quote"]
        values = {
            "document": source,
            "column": name,
            "question": cell.get("question", name),
            "answer": cell["answer"],
            "value": _value(cell, None),
            "review": layout.review(cell),
            "probability": layout.probability(cell),
            "quote": quote,
            "clause": cell.get("clause"),
            "place": layout.place(cell),
            "correction": cell["answer"] if cell.get("corrected") and not cell.get("review") else None,
            "type": cell.get("type") or ("verdict" if is_claim(cell.get("question", name)) else "answer"),
            "digest": layout.digest(name, cell, quote),
            **cell.get("own", {}),
        }
        looks = {"answer": _state(cell), "correction": "input", "note": "input"}
        sheet.append([book.cell(sheet, values.get(heading), looks.get(heading)) for heading in headings])


def _about(book: "_Book", rows: Sequence[_Row]) -> None:
    sheet = book.sheet("About", {"About this review": 34, " ": 100})

    def add(key: object, value: object = None, look: str | None = None) -> None:
        sheet.append([book.cell(sheet, key, look), book.cell(sheet, value, look if look == "heading" else None)])

    cells = [_state(cell) for row in rows for cell in row["cells"]]
    add("Made on", datetime.date.today().isoformat())
    add("Model", ", ".join(dict.fromkeys(row["model"] for row in rows if row.get("model"))) or None)
    add("Probability", "The model's estimate of the chance that the cell is right.")
    add("To correct a cell", _HOW)
    sheet.append([])
    add("Legend", None, "heading")
    for state, (_, meaning) in _STATES.items():
        add(f"{state} ({cells.count(state)})", meaning, state)
    sheet.append([])
    add("Files", None, "heading")
    for row in rows:
        reasons = {one["source"]: one["reason"] for one in row.get("unread", ())}
        for name in row.get("files") or [row["source"]]:
            add(name, (reasons.get(name) if "files" in row else layout.error(row)) or "read")


def _state(cell: _Row) -> str | None:
    if cell["answer"] is None:
        return None
    if cell.get("review"):
        return NEEDS_REVIEW
    return "reviewed" if cell.get("corrected") else NOT_STATED if cell["answer"] == NOT_STATED else "answered"


def _value(cell: _Row, otherwise: Any) -> Any:
    return otherwise


class _Book:
    """A workbook that is written a row at a time, so that a large one is not held as objects."""

    def __init__(self) -> None:
        from openpyxl import Workbook
        from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side

        self._book, line = Workbook(write_only=True), Side("thin", "BFBFBF")
        for look in ("plain", *_COLOURS):
            # Doubt shows in print, and to the colour-blind, too.
            font = Font("Calibri", 11, b=look == "heading", i=look == NEEDS_REVIEW)
            font.color = "FFFFFF" if look == "heading" else "000000"
            style = NamedStyle(f"Review: {look}", font, border=Border(line, line, line, line))
            style.alignment = Alignment("left", "top", wrap_text=True)
            style.fill = PatternFill("solid", fgColor=_COLOURS[look]) if look in _COLOURS else PatternFill()
            self._book.add_named_style(style)

    def sheet(self, title: str, widths: Mapping[str, int], rows: int | None = None, folded: Sequence[str] = ()) -> Any:
        """Add a sheet with its header. With `rows`, it gets a filter over that many."""
        from openpyxl.utils import get_column_letter

        sheet = self._book.create_sheet(title)
        sheet.freeze_panes, sheet.print_title_rows = "B2", "1:1"
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
        # A page takes about this many characters at a size that can be read.
        sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = 1 + sum(widths.values()) // 360, 0
        sheet.page_setup.orientation = "landscape"
        for number, (heading, width) in enumerate(widths.items(), 1):
            column = sheet.column_dimensions[get_column_letter(number)]
            column.width, column.hidden, column.outlineLevel = width, heading in folded, int(heading in folded)
        if rows:
            sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{rows + 1}"
        sheet.append([self.cell(sheet, heading, "heading") for heading in widths])
        return sheet

    def cell(self, sheet: Any, value: Any, look: str | None = None) -> Any:
        from openpyxl.cell import WriteOnlyCell

        if is_text := isinstance(value, str):
            if len(value) > _MOST_CELL_CHARS:
                logging.getLogger("ranker").warning(
                    "a cell that starts %.40r is cut to the %d characters that a workbook holds; "
                    "write .csv or .jsonl to keep it",
                    *(value, _MOST_CELL_CHARS),
                )
            value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        made = WriteOnlyCell(sheet, value)
        made.style = f"Review: {look or 'plain'}"
        if is_text:
            # The prefix keeps it text when the cell is edited, too.
            made.data_type, made.quotePrefix = "s", bool(FORMULA.match(value))
        return made

    def link(self, cell: Any, row: int, column: int, location: str) -> None:
        from openpyxl.worksheet.hyperlink import Hyperlink

        cell.row, cell.column = row, column
        if cell.value is not None:
            cell.hyperlink = Hyperlink(ref=cell.coordinate, location=location)

    def saved(self) -> bytes:
        self._book.save(content := io.BytesIO())
        with zipfile.ZipFile(content, "a") as archive:
            archive.comment = UNTOUCHED
        return content.getvalue()
