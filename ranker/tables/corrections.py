"""Carry what a reviewer has done in an earlier table over to the new one."""

import datetime
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ranker.tables import layout
from ranker.tables.columns import Column
from ranker.tables.layout import NOT_STATED, is_same
from ranker.tables.saved import SavedCell, SavedRow

_Json = dict[str, Any]
_VERDICTS = {"yes": "yes", "no": "no", NOT_STATED: "unstated", "unstated": "unstated"}
_OF_THE_MODELS_ANSWER = ("quote", "plain", "clause", "span", "currency", "doubt", "inFolder", "restsOn", "sentence")


class Corrections:
    """A reviewer's answer stands whatever the model now says. It needs review once its document or question changes."""

    def __init__(self, earlier: Sequence[SavedRow], columns: Sequence[Column]) -> None:
        self._columns, self._rows = columns, {_key(row.source): row for row in reversed(earlier)}
        cells = [(name, cell) for row in earlier for name, cell in row.cells.items()]
        #: The reviewer's own columns.
        self.own = list(dict.fromkeys(heading for row in earlier for heading in row.own))
        # Emptying the cells that one has not checked vouches for the rest of their column.
        self._vouched = {name for name, cell in cells if cell.by == "reviewer" and not cell.answer}
        names = {column.name for column in columns}
        #: True if the earlier table may hold work for which the new one has no place.
        self.are_partial = len(self._rows) < len(earlier) or any(
            name not in names and (cell.by != "model" or cell.own) for name, cell in cells
        )
        self.count = 0

    def applied(self, rows: Iterable[_Json]) -> Iterator[_Json]:
        """Yield the rows with the corrections, and then the corrected rows of documents that are no longer there."""
        left = dict(self._rows)
        for row in rows:
            earlier = left.pop(_key(row["source"]), None) if left else None
            yield self._row(row, earlier) if earlier else row
        for earlier in reversed(left.values()):
            if earlier.own or any(cell.by != "model" or cell.own for cell in earlier.cells.values()):
                reason = "it is no longer among the documents, and its row is kept for the corrections"
                yield self._row(layout.failed_row(earlier.source, reason), earlier)

    def _row(self, row: _Json, earlier: SavedRow) -> _Json:
        cells = row["cells"] or [_unanswered(column) for column in self._columns]
        merged = [self._cell(c, cell, earlier.cells.get(c.name)) for c, cell in zip(self._columns, cells, strict=True)]
        return row | ({"cells": merged} if merged != cells else {}) | ({"own": earlier.own} if earlier.own else {})

    def _cell(self, column: Column, cell: _Json, saved: SavedCell | None) -> _Json:
        if saved is None:
            return cell
        if saved.retyped:
            meant = [text for text in saved.retyped if not _is_respelled(text, cell)]
            saved = replace(saved, answer=meant[0]) if meant else replace(saved, by="model")
        if saved.by == "model" and saved.answer and cell["name"] in self._vouched:
            saved = replace(saved, by="either")
        own: Mapping[str, Any] = {"own": saved.own} if saved.own else {}
        if saved.by == "model" or (saved.by == "either" and is_same(saved.answer, cell["answer"])):
            return {**cell, **own}
        basis = layout.basis(cell)
        is_about_another = basis != "-" and bool(saved.marks) and not {basis, "-"} & set(saved.marks)
        # With the same probability, the model said then what it says now.
        may_be_the_models = saved.by == "either" and not _is_shown_as(cell, saved.probability)
        is_doubtful = saved.needs_review or is_about_another or may_be_the_models
        self.count += 1
        verdict = _VERDICTS.get(saved.answer.casefold())
        kept: _Json = {key: value for key, value in cell.items() if key not in _OF_THE_MODELS_ANSWER} | {
            "answer": saved.answer or None,
            "stated": bool(saved.answer) and verdict != "unstated",
            "probability": None,
            "review": is_doubtful and bool(saved.answer),
            "corrected": True,
            "modelAnswer": cell["answer"],
            "quote": None,
            **saved.evidence,
            **({"verdict": verdict or saved.answer or None} if "verdict" in cell else {}),
            **column.valued(saved.answer),
            **({"remark": saved.remark} if saved.remark else {}),
            **own,
        }
        if kept.get("value") is not None and "currency" in cell:
            # A workbook goes on showing the currency after a bare number is typed over the sum.
            kept.setdefault("currency", cell["currency"])
        return kept | {"digest": layout.digest(cell["name"], kept, kept["quote"], kept.get("value"))}


def _unanswered(column: Column) -> _Json:
    head = {"name": column.name, "question": column.question, "type": column.kind}
    return head | {"answer": None, "stated": False, "probability": None, "review": False, "quote": None, "blocks": []}


def _is_respelled(text: str, cell: _Json) -> bool:
    """Tell whether text is the model's number or date as a spreadsheet writes it on saving a CSV file."""
    value = cell.get("value")
    if isinstance(value, int | float):
        figure = re.fullmatch(r"([$€£¥]?) ?(-?[\d,.]+) ?([%€]?)", text)
        if not figure or not all(sign in str(cell["answer"]) for sign in (figure[1], figure[3])):
            return False
        readings = figure[2].replace(",", ""), figure[2].replace(".", "").replace(",", ".")
        return any(re.fullmatch(r"-?\d+(?:\.\d+)?", one) and float(one) == value for one in readings)
    if cell["type"] != "date" or not value:
        return False
    day = datetime.date.fromisoformat(value)
    orders = ("%m %d %Y", "%d %m %Y", "%Y %m %d", "%m %d %y", "%d %m %y", "%d %b %y", "%d %b %Y")
    typed = [part.lstrip("0") for part in layout.words(text)]
    return any(typed == [part.lstrip("0") for part in layout.words(day.strftime(order))] for order in orders)


def _is_shown_as(cell: _Json, probability: str) -> bool:
    try:
        return round(float(probability.replace(",", ".")), 3) == layout.probability(cell)
    except ValueError:
        return False


def _key(source: str) -> str:
    # One file may be named from another folder the next time.
    return os.path.abspath(source)
