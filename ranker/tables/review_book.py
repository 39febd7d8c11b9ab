"""A table as a workbook that can be sent: the answers, the evidence for each, and what a recipient needs to know."""

import contextlib
import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.tables import layout, values
from ranker.tables.layout import NEEDS_REVIEW, NOT_STATED
from ranker.tables.xlsx import Book, Cell

#: The headings of the sheet that has a row for each cell, with their widths.
EVIDENCE = {
    "document": 24, "column": 16, "question": 28, "answer": 24, "value": 12, "review": 14, "probability": 14,
    "quote": 64, "clause": 10, "place": 32, "correction": 16, "note": 22, "type": 10, "digest": 30,
}  # fmt: skip

# Excel's limits.
_MOST_ROWS, _MOST_LINKS = 1_048_576, 65_530

_STATES = {
    "answered": "The document says this. The cell links to the words, on the Evidence sheet.",
    NOT_STATED: "No passage settles it. The Evidence sheet has the nearest miss.",
    NEEDS_REVIEW: "The model is unsure, passages disagree, or a part went unread. Read the quote first.",
    "reviewed": "A person has corrected or confirmed it.",
}
_HOW = "Type over an answer, or fill in correction and note on the Evidence sheet. Making the table again keeps them."
_UNITS = {"Y": "year", "M": "month", "W": "week", "D": "day", "TH": "hour", "TM": "minute", "TS": "second"}

_Json = Mapping[str, Any]


def check_size(cells: int) -> None:
    """Raise InputError if a review of this many cells would not fit."""
    if cells >= _MOST_ROWS:
        raise InputError(f"{cells:,} cells are more than a workbook's {_MOST_ROWS:,} rows; write .csv or .jsonl")


def of_review(names: Sequence[str], rows: Sequence[_Json], own: Sequence[str]) -> bytes:
    """Return the workbook. `names` are the questions', and `own` a reviewer's columns."""
    book = Book()
    _answers(book, names, rows, own)
    _evidence(book, names, rows)
    _about(book, rows)
    return book.saved()


def _answers(book: Book, names: Sequence[str], rows: Sequence[_Json], own: Sequence[str]) -> None:
    widths = {"document": 28}
    for at, name in enumerate(names):
        longest = max((len(str(row["cells"][at]["answer"])) for row in rows if row["cells"]), default=0)
        widths[name] = min(60, max(16, longest + 2, len(name) // 3))
    widths |= {NEEDS_REVIEW: 28, "error": 44 if any(map(layout.error, rows)) else 8, **dict.fromkeys(own, 24)}
    sheet, evidence_row = book.sheet("Answers", widths, len(rows)), 1
    for row in rows:
        cells = [] if row["cells"] else [Cell(None)] * len(names)
        for cell in row["cells"]:
            link = f"Evidence!A{evidence_row}" if (evidence_row := evidence_row + 1) <= _MOST_LINKS else None
            cells.append((_value(cell) or Cell(cell["answer"]))._replace(look=_state(cell), link=link))
        doubtful = "; ".join(name for name, cell in zip(names, row["cells"], strict=False) if cell.get("review"))
        rest = doubtful or None, layout.error(row), *(row.get("own", {}).get(heading) for heading in own)
        sheet.add([Cell(row["source"]), *cells, *map(Cell, rest)])


def _evidence(book: Book, names: Sequence[str], rows: Sequence[_Json]) -> None:
    cells = [(row["source"], name, cell) for row in rows for name, cell in zip(names, row["cells"], strict=False)]
    headings = EVIDENCE | {h: 24 for _, _, cell in cells for h in cell.get("own", ()) if h not in EVIDENCE}
    folded = ["type", "digest", *["value"] * all(cell.get("value") is None for _, _, cell in cells)]
    sheet = book.sheet("Evidence", headings, len(cells), folded)
    for source, name, cell in cells:
        quote, value = cell.get("plain") or cell["quote"], _value(cell) or Cell(None)
        shown = {
            **cell,
            "document": source,
            "column": name,
            "review": layout.review(cell),
            "probability": layout.probability(cell),
            "quote": quote,
            "place": layout.place(cell),
            "correction": cell["answer"] if cell.get("corrected") and not cell.get("review") else None,
            "digest": layout.digest(name, cell, quote, value.value),
            **cell.get("own", {}),
        }
        looks = {"answer": _state(cell), "correction": "input", "note": "input"}
        sheet.add([value if h == "value" else Cell(shown.get(h), looks.get(h)) for h in headings])


def _about(book: Book, rows: Sequence[_Json]) -> None:
    sheet = book.sheet("About", {"About this review": 44, " ": 100})

    def add(key: str, value: object = None, look: str | None = None) -> None:
        sheet.add([Cell(key, look), Cell(value, look if look == "heading" else None)])

    states = [_state(cell) for row in rows for cell in row["cells"]]
    add("Made on", datetime.date.today().isoformat())
    add("Model", ", ".join(dict.fromkeys(row["model"] for row in rows if row.get("model"))) or None)
    add("Probability", "The model's estimate of the chance that the cell is right.")
    add("To correct a cell", _HOW)
    add("Legend", None, "heading")
    for state, meaning in _STATES.items():
        add(f"{state} ({states.count(state)})", meaning, state)
    add("Files", None, "heading")
    for row in rows:
        reasons = {one["source"]: one["reason"] for one in row.get("unread", ())}
        for name in row.get("files") or [row["source"]]:
            add(name, (reasons.get(name) if "files" in row else layout.error(row)) or "read")


def _state(cell: _Json) -> str | None:
    if cell["answer"] is None:
        return None
    if cell.get("review"):
        return NEEDS_REVIEW
    return "reviewed" if cell.get("corrected") else NOT_STATED if cell["answer"] == NOT_STATED else "answered"


def _value(cell: _Json) -> Cell | None:
    """Return a cell's value as a spreadsheet sorts it, or None if it has none."""
    value, kind = cell.get("value"), cell.get("type")
    if value is None:
        return None
    if kind == "date" and re.fullmatch(r"(?:19|[2-9]\d)\d\d-\d\d-\d\d", str(value)):
        with contextlib.suppress(ValueError):
            return Cell(datetime.date.fromisoformat(value), format="yyyy-mm-dd")
    if (
        kind == "duration"
        and (one := re.fullmatch(r"P(T?)([\d.]+)([YMWDHS])", str(value)))
        and one[1] + one[3] in _UNITS
    ):
        # It counts days. It is shown in its own unit until someone types another number.
        days, unit = round(values.days(value), 6), _UNITS[one[1] + one[3]] + "s" * (one[2] != "1")
        own = "" if unit == "days" else f'[={days:f}]"{one[2]} {unit}";'
        return Cell(days, format=f'{own}General" days"')
    if kind == "duration" and re.fullmatch(r"P(?:\d+[YMWD])*(?:T(?:\d+[HMS])+)?", str(value)):
        return Cell(round(values.days(value), 6), format='General" days"')
    if isinstance(value, str):
        return Cell(value)
    figures = "#,##0" if value == int(value) else "#,##0.00####"
    if kind == "money":
        return Cell(
            value,
            format=figures + (f'" {code}"' if re.fullmatch("[A-Z]{3}", code := cell.get("currency") or "") else ""),
        )
    return Cell(value, format='General"%"' if re.search("%|per ?cent", str(cell["answer"])) else None)
