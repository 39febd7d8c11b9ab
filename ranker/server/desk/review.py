"""The review table: its columns, one cell at a time, and the spreadsheet that the page has filled and corrected."""

from typing import Any, Literal

from pydantic import Field

from ranker.base.errors import InputError
from ranker.server.desk.answers import Question
from ranker.server.desk.documents import Documents
from ranker.server.desk.passages import passage
from ranker.server.fields import Body
from ranker.tables import sheets
from ranker.tables.columns import MOST_COLUMNS, Column, Kind, checked_columns, listed_columns


class ColumnsRequest(Body):
    #: One question a line.
    text: str


class CellRequest(Question):
    type: Kind | None = None


class _Cited(Body):
    heading: str | None
    place: str | None
    link: str | None


class _Cell(Body):
    """As in a row of `ranker table`. One that is still to be asked has no answer."""

    question: str
    type: Kind
    answer: str | None = None
    probability: float | None = Field(None, ge=0, le=1)
    quote: str | None = None
    plain: str | None = None
    clause: str | None = None
    blocks: list[_Cited] = Field([])
    review: bool = False
    corrected: bool = False
    #: Why a person's answer may no longer hold.
    remark: str | None = None


class _Row(Body):
    source: str
    cells: list[_Cell]
    model: str | None = None
    error: str | None = None


class SheetRequest(Body):
    format: Literal["csv", "xlsx"]
    #: The columns' headings.
    names: list[str] = Field(max_length=MOST_COLUMNS)
    rows: list[_Row]


def columns(documents: Documents, body: ColumnsRequest) -> dict[str, Any]:
    """Return the questions as `ranker table` would read them from a text file."""
    found = checked_columns(listed_columns(body.text), "the list")
    for column in found:
        documents.service.settings.check_question(column.question)
    # The page knows a column by its question.
    listed = {c.question: {"question": c.question, "heading": c.name, "type": c.kind} for c in found}
    return {"columns": list(listed.values())}


def cell(documents: Documents, body: CellRequest) -> dict[str, Any]:
    """Return the cell that `ranker table` gives, with its quotes as passages. A nearest miss is kept apart."""
    service, store = documents.service, documents.store(body)
    row = service.row(Column.of(body.question, kind=body.type), store)
    [filled], blocks = row["cells"], {block.id: block for block in documents.opened(body).blocks}
    passages = []
    for hit in filled["blocks"]:
        # An answer quotes a sentence, and the page opens the block that holds it.
        if block := blocks.get(str(hit["id"])) or blocks.get(str(hit.get("block"))):
            words = {"sentence": filled["plain"], "span": filled["answer"]} if "block" in hit else {}
            passages.append(passage(block, service.settings.rank.link_base) | words)
    quoted = {"quote": filled["quote"], "clause": filled["clause"], "passages": passages}
    unread = documents.unread(body)
    return {
        **{name: filled[name] for name in ("type", "answer", "stated", "probability", "scale")},
        **(quoted if filled["stated"] else {"quote": None, "passages": [], "miss": quoted}),
        "sure": not filled["review"] and (filled["stated"] or not unread),
        "conflict": filled.get("conflict", False),
        "unread": unread,
        "digest": documents.digest(body, store),
        "model": row["model"],
        "usage": row["usage"],
    }


def sheet(documents: Documents, body: SheetRequest) -> bytes:
    """Return the table as the file that `ranker table --output` writes."""
    if any(len(row.cells) not in (0, len(body.names)) for row in body.rows):
        raise InputError("a row has more or fewer cells than there are questions; give one for each")
    sheets.check_format(name := f"table.{body.format}")
    return b"".join(sheets.encoded(name, body.names, (row.model_dump() for row in body.rows)))
