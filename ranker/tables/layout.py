"""What a table's cells show, and how they lie in CSV: a few columns a question, between the document and its error."""

import hashlib
import re
from collections.abc import Container, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from ranker.sources.formats import format_by_suffix
from splitters.clauses import is_clause

NOT_STATED, NEEDS_REVIEW = "not stated", "needs review"
#: The columns that follow each answer. Only a question with a type has the first.
DETAILS = ("value", "probability", "quote", "place", "review")
#: The format's version, with which each digest starts.
VERSION = 2

Value = str | float | None
Cell = Mapping[str, Any]

_WORD = re.compile(r"[^\W_]+")


def headings(names: Sequence[str], own: Sequence[str] = (), valued: Container[str] = ()) -> list[str]:
    """Return the header row. `own` are the columns that a reviewer added, and `valued` the questions with a type."""
    asked = ([name, *(f"{name} ({detail})" for detail in _details(name, valued))] for name in names)
    return ["document", *chain.from_iterable(asked), "error", *own, "digest"]


def values(row: Mapping[str, Any], names: Sequence[str], own: Sequence[str], valued: Container[str]) -> list[Value]:
    """Return a row's values, under `headings`."""
    filled: list[Value] = []
    marks: list[str] = []
    for name, cell in zip_longest(names, row["cells"]):
        filled += map((shown(cell) if cell else {}).get, ("answer", *_details(name, valued)))
        if cell:
            marks += digest(name, cell, cell["quote"], cell.get("value")).split()[1:]
    mine = map(row.get("own", {}).get, own)
    return [row["source"], *filled, error(row), *mine, " ".join([f"v{VERSION}", *marks]) if marks else None]


def shown(cell: Cell) -> dict[str, Any]:
    """Return a cell's fields as a spreadsheet shows them."""
    return {**cell, "probability": probability(cell), "place": place(cell), "review": review(cell)}


def _details(name: str, valued: Container[str]) -> Sequence[str]:
    return DETAILS if name in valued else DETAILS[1:]


def probability(cell: Cell) -> float | None:
    """Return the probability as it is shown. A cell that a person has set has none."""
    return None if cell["probability"] is None else round(float(cell["probability"]), 3)


def review(cell: Cell) -> str | None:
    """Say whether a cell needs review, or what a reviewer made of it."""
    if not cell.get("corrected"):
        return NEEDS_REVIEW + (f" ({cell['doubt']})" if cell.get("doubt") else "") if cell.get("review") else None
    theirs = cell.get("modelAnswer")
    differs = f"; the model says {theirs:.80}" if theirs and not is_same(theirs, cell["answer"]) else ""
    if cell.get("review"):
        return f"{NEEDS_REVIEW}; {cell.get('remark') or f'kept as it was{differs}'}"
    return cell.get("remark") or ("emptied" if not cell["answer"] else f"corrected{differs}" if differs else "reviewed")


def error(row: Mapping[str, Any]) -> str | None:
    """Say what of a row's document went unread: all of it, or parts."""
    return "\n".join(filter(None, [row.get("error"), *(one["reason"] for one in row.get("unread", ()))])) or None


def place(cell: Cell) -> str | None:
    """Return where a cell's quote stands, such as `Terms > Refunds, line 19`. A conflict has two places."""
    places = "; in conflict with ".join(_place(block, cell.get("inFolder", False)) for block in cell["blocks"])
    is_a_miss = places and cell["answer"] == NOT_STATED and not cell.get("corrected")
    return f"nearest miss: {places}" if is_a_miss else places or None


def _place(block: Mapping[str, Any], names_file: bool) -> str:
    source, given = str(block.get("source", "")), block.get("place")
    # The lines of a DOCX or a message are those of its extracted text, which no reviewer has in front of them.
    units = ("page",) if format_by_suffix(source).reader else ("page", "line")
    numbered = (f"{unit} {block[unit]}" for unit in units if block.get(unit))
    by_id = f"block {block['id']}" if "id" in block and not (block.get("heading") or given) else None
    spot = next(numbered, by_id) if not given or is_clause(given) else None
    parts = names_file and source, block.get("heading"), given, spot, block.get("link")
    return ", ".join(str(part) for part in parts if part)


def is_same(one: object, other: object) -> bool:
    """Tell whether two answers differ only in letter case and white space."""
    return str(one or "").casefold().split() == str(other or "").casefold().split()


def words(text: object) -> list[str]:
    """Return what is left of a text whichever program has saved it, in whichever encoding."""
    return _WORD.findall(str(text or "").casefold())


def as_text(value: object) -> str:
    """Return an answer or a value as it is typed."""
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def mark(*parts: object) -> str:
    """Return a short hash."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def answer_mark(name: str, answer: object, *, is_corrected: bool) -> str:
    """Return what tells an answer as it was written from one that a person has changed since."""
    return mark(name, as_text(answer).split(), is_corrected)


def detail_mark(name: str, needs_review: bool, quote: object) -> str:
    """Like `answer_mark`, for what stands beside the answer."""
    return mark(name, needs_review, words(quote)[:200])


def basis(cell: Cell) -> str:
    """Return the mark of the question and the document that a cell is about, or `-` if it has none."""
    return [*str(cell.get("digest", "")).split()[1:], "-"][0]


def digest(name: str, cell: Cell, quote: str | None, value: object, about: str | None = None) -> str:
    """Return a cell's digest: the version, its `basis` unless `about` gives one, and the marks of what it shows."""
    shown = [cell["answer"], *([] if value is None else [value])]
    marks = [answer_mark(name, one, is_corrected=bool(cell.get("corrected"))) for one in shown]
    return " ".join([f"v{VERSION}", about or basis(cell), *marks, detail_mark(name, bool(cell.get("review")), quote)])


def failed_row(name: str, error: str) -> dict[str, Any]:
    """Return the row of a document that could not be read. It has no cells, so that it cannot pass for a silent one."""
    return {"source": name, "error": error, "cells": []}
