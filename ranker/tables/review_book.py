"""A table as a workbook that can be sent: the answers, the evidence for each, and what a recipient needs to know."""

import contextlib
import datetime
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.tables import layout, values
from ranker.tables.layout import NEEDS_REVIEW, NOT_STATED
from ranker.tables.xlsx import Cell, Sheet, workbook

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
    about = Sheet("About", {"About this review": 44, " ": 100}, _about(rows))
    return workbook(_answers(names, rows, own), _evidence(names, rows), about)


def _answers(names: Sequence[str], rows: Sequence[_Json], own: Sequence[str]) -> Sheet:
    widths = {"document": 28}
    evidence_rows = itertools.count(2)
    for at, name in enumerate(names):
        longest = max((len(str(row["cells"][at]["answer"])) for row in rows if row["cells"]), default=0)
        widths[name] = min(60, max(16, longest + 2, len(name) // 3))
    widths |= {NEEDS_REVIEW: 28, "error": 44 if any(map(layout.error, rows)) else 8, **dict.fromkeys(own, 24)}

    def line(row: _Json) -> list[Cell]:
        cells = [] if row["cells"] else [Cell(None)] * len(names)
        for cell, number in zip(row["cells"], evidence_rows, strict=False):
            link = f"Evidence!A{number}" if number <= _MOST_LINKS else None
            cells.append((_value(cell) or Cell(cell["answer"]))._replace(look=_state(cell), link=link))
        doubtful = "; ".join(name for name, cell in zip(names, row["cells"], strict=False) if cell.get("review"))
        rest = doubtful or None, layout.error(row), *map(row.get("own", {}).get, own)
        return [Cell(row["source"]), *cells, *map(Cell, rest)]

    return Sheet("Answers", widths, map(line, rows), has_filter=True)


def _evidence(names: Sequence[str], rows: Sequence[_Json]) -> Sheet:
    cells = [(row["source"], name, cell) for row in rows for name, cell in zip(names, row["cells"], strict=False)]
    headings = EVIDENCE | {h: 24 for _, _, cell in cells for h in cell.get("own", ()) if h not in EVIDENCE}
    folded = ["type", "digest", *["value"] * all(cell.get("value") is None for _, _, cell in cells)]

    def line(source: str, name: str, cell: _Json) -> list[Cell]:
        quote, value = cell.get("plain") or cell["quote"], _value(cell) or Cell(None)
        shown = layout.shown(cell) | {"document": source, "column": name, "quote": quote}
        shown["correction"] = cell["answer"] if cell.get("corrected") and not cell.get("review") else None
        shown |= {"digest": layout.digest(name, cell, quote, value.value), **cell.get("own", {})}
        looks = {"answer": _state(cell), "correction": "input", "note": "input"}
        return [value if heading == "value" else Cell(shown.get(heading), looks.get(heading)) for heading in headings]

    return Sheet("Evidence", headings, itertools.starmap(line, cells), has_filter=True, folded=folded)


def _about(rows: Sequence[_Json]) -> Iterator[Sequence[Cell]]:
    states = [_state(cell) for row in rows for cell in row["cells"]]
    yield Cell("Made on"), Cell(datetime.date.today().isoformat())
    yield Cell("Model"), Cell(", ".join(dict.fromkeys(row["model"] for row in rows if row.get("model"))) or None)
    yield Cell("Probability"), Cell("The model's estimate of the chance that the cell is right.")
    yield Cell("To correct a cell"), Cell(_HOW)
    yield Cell("Legend", "heading"), Cell(None, "heading")
    yield from ((Cell(f"{state} ({states.count(state)})", state), Cell(meaning)) for state, meaning in _STATES.items())
    yield Cell("Files", "heading"), Cell(None, "heading")
    for row in rows:
        reasons = {one["source"]: one["reason"] for one in row.get("unread", ())}
        for name in row.get("files") or [row["source"]]:
            yield Cell(name), Cell((reasons.get(name) if "files" in row else layout.error(row)) or "read")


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
    if kind == "duration" and re.fullmatch(r"P(?:\d+(?:\.\d+)?[YMWD])*(?:T(?:\d+(?:\.\d+)?[HMS])+)?", str(value)):
        # It counts days. One other unit is shown as it is, until someone types another number.
        days = round(values.days(value), 6)
        own = ""
        if (one := re.fullmatch(r"P(T?)([\d.]+)(\D)", value)) and (one[3] != "D" or one[2] == "1"):
            own = f'[={days:f}]"{one[2]} {_UNITS[one[1] + one[3]]}{"s" * (one[2] != "1")}";'
        return Cell(days, format=f'{own}General" days"')
    if isinstance(value, str):
        return Cell(value)
    if kind == "money":
        code = f'" {cell["currency"]}"' if re.fullmatch("[A-Z]{3}", cell.get("currency") or "") else ""
        return Cell(value, format=("#,##0" if value == int(value) else "#,##0.00####") + code)
    return Cell(value, format='General"%"' if re.search("%|per ?cent", str(cell["answer"])) else None)
