"""How a table's rows lie in a spreadsheet: four columns a question, between the document and its error."""

from collections.abc import Mapping, Sequence
from typing import Any

from ranker.sources.formats import format_by_suffix

NOT_STATED = "not stated"
#: The columns that follow each answer.
DETAILS = ("probability", "quote", "place")

Value = str | float | None


def headings(names: Sequence[str]) -> list[str]:
    """Return the header row."""
    return ["document", *(h for name in names for h in (name, *(f"{name} ({d})" for d in DETAILS))), "error"]


def values(row: Mapping[str, Any], columns: int) -> list[Value]:
    """Return a row's values, under `headings`."""
    filled = [(cell["answer"], _rounded(cell["probability"]), cell["quote"], place(cell)) for cell in row["cells"]]
    cells = [value for cell in filled for value in cell] or [None] * (columns * (1 + len(DETAILS)))
    return [row["source"], *cells, row.get("error")]


def _rounded(probability: float | None) -> float | None:
    # A cell that a person has reviewed on the page has none.
    return None if probability is None else round(probability, 3)


def place(cell: Mapping[str, Any]) -> str | None:
    """Return where a cell's quote stands, such as `Terms > Refunds, line 19`. A conflict has two places."""
    return "; in conflict with ".join(map(_place, cell["blocks"])) or None


def _place(block: Mapping[str, Any]) -> str:
    # The lines of a DOCX or a message are those of its extracted text, which no reviewer has in front of them.
    units = ("page",) if format_by_suffix(str(block.get("source", ""))).reader else ("page", "line")
    numbered = (f"{unit} {block[unit]}" for unit in units if block.get(unit))
    by_id = f"block {block['id']}" if "id" in block and not block.get("heading") else None
    spot = block.get("place") or next(numbered, by_id)
    return ", ".join(str(part) for part in (block.get("heading"), spot, block.get("link")) if part)


def failed_row(name: str, error: str) -> dict[str, Any]:
    """Return the row of a document that could not be read. It has no cells, so that it cannot pass for a silent one."""
    return {"source": name, "error": error, "cells": []}
