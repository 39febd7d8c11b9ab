"""The review table: its columns, one cell at a time, and the spreadsheet that the page has filled and corrected."""

from typing import Any, Literal

from pydantic import Field

from ranker.base.errors import InputError
from ranker.server.desk.answers import ANSWERED, Question
from ranker.server.desk.documents import Documents
from ranker.server.desk.passages import passage
from ranker.server.fields import Body
from ranker.tables import sheets
from ranker.tables.columns import MOST_COLUMNS, Column, checked_columns, listed_columns


class ColumnsRequest(Body):
    #: One question a line.
    text: str


class _Cited(Body):
    heading: str | None
    place: str | None
    link: str | None


class _Cell(Body):
    answer: str | None = None
    probability: float | None = Field(None, ge=0, le=1)
    quote: str | None = None
    blocks: list[_Cited] = Field([])
    #: Why a person's answer may no longer hold.
    stale: str | None = None


class _Row(Body):
    source: str
    #: None for a cell that is still to be asked.
    cells: list[_Cell | None]
    error: str | None = None


class SheetRequest(Body):
    format: Literal["csv", "xlsx"]
    questions: list[str] = Field(max_length=MOST_COLUMNS)
    rows: list[_Row]


def columns(documents: Documents, body: ColumnsRequest) -> dict[str, Any]:
    """Return the questions as `ranker table` would read them from a text file."""
    found = checked_columns(listed_columns(body.text), "the list")
    for column in found:
        documents.service.settings.check_question(column.question)
    return {"columns": [{"question": column.question, "type": column.kind} for column in found]}


def cell(documents: Documents, body: Question) -> dict[str, Any]:
    """Return the cell that `ranker table` gives, with its quotes as passages."""
    service, blocks = documents.service, {block.id: block for block in documents.opened(body).blocks}
    row = service.row(Column.of(body.question), store := documents.store(body))
    [filled] = row["cells"]
    # An answer quotes a sentence, and the page opens the block that holds it.
    quoted = [blocks.get(str(hit["id"])) or blocks.get(str(hit.get("block"))) for hit in filled["blocks"]]
    words = {"sentence": filled["answer"]} if filled["type"] != "verdict" else {}
    return {
        **{name: filled[name] for name in ("answer", "stated", "probability", "scale", "quote")},
        "digest": documents.digest(body, store),
        "sure": filled["probability"] >= ANSWERED and not filled.get("conflict"),
        "conflict": filled.get("conflict", False),
        "passages": [passage(block, service.settings.rank.link_base) | words for block in quoted if block],
        "usage": row["usage"],
    }


def sheet(documents: Documents, body: SheetRequest) -> bytes:
    """Return the table as the file that `ranker table --output` writes."""
    if any(len(row.cells) not in (0, len(body.questions)) for row in body.rows):
        raise InputError("a row has more or fewer cells than there are questions; give one for each")
    sheets.check_format(name := f"table.{body.format}")
    return b"".join(sheets.encoded(name, body.questions, map(_written, body.rows)))


def _written(row: _Row) -> dict[str, Any]:
    cells = [(cell or _Cell()).model_dump() for cell in row.cells]
    for cell in cells:
        if cell["stale"]:
            cell["answer"] = f"check again ({cell['stale']}): {cell['answer']}"
    return {"source": row.source, "cells": cells, "error": row.error}
