"""The review table: its columns, one cell at a time, and the spreadsheet that the page has filled and corrected."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from ranker.base.errors import InputError
from ranker.pipeline.options import RANKING_ONLY
from ranker.server.desk.documents import Scope
from ranker.server.desk.passages import with_sentence
from ranker.server.fields import Body
from ranker.tables import sheets
from ranker.tables.columns import MOST_COLUMNS, Column, Kind, checked_columns, listed_columns
from ranker.tables.filling import Table
from splitters.block import Block
from splitters.options import SplitOptions
from splitters.sentence.units import sentences_of

_OF_A_CELL = ("type", "answer", "stated", "probability", "scale", "value", "currency", "doubt")
_Headings = Annotated[list[str], Field(max_length=MOST_COLUMNS)]


class _Cited(Body):
    heading: str | None
    place: str | None
    link: str | None


class _Cell(Body):
    """As in a row of `ranker table`. One that is still to be asked has no answer."""

    question: str
    type: Kind
    options: list[str] = Field([])
    answer: str | None = None
    value: str | int | float | None = None
    currency: str | None = None
    doubt: str | None = None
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


def columns(scope: Scope, text: str) -> dict[str, Any]:
    """Return the questions, one a line, as `ranker table` would read them from a text file."""
    # The page knows a column by its question.
    listed = {}
    for one in checked_columns(listed_columns(text), "the list"):
        scope.service.settings.check_question(one.question)
        listed[one.question] = {"question": one.question, "heading": one.name, "type": one.kind, "options": one.options}
    return {"columns": list(listed.values())}


def cell(scope: Scope, question: str, type: Kind | None = None, options: Sequence[str] = ()) -> dict[str, Any]:
    """Return the cell that `ranker table` gives, with its quotes as passages. A nearest miss is kept apart."""
    ranker = scope.service.bounded(scope.store, RANKING_ONLY | {"top": 2, "neighbours": 0})
    row = Table(ranker, [Column.of(question, None, type, options)]).row("", scope.store)
    [filled] = row["cells"]
    blocks = {block.id: block for block in scope.blocks}
    # An answer quotes a sentence, and the page opens the block that holds it.
    cited = [*filled["blocks"], *([] if filled.get("conflict") else filled.get("restsOn", ()))]
    holders = (blocks.get(str(hit["id"])) or blocks.get(str(hit.get("block"))) for hit in cited)
    passages = [scope.passage(block) for block in dict.fromkeys(holders) if block]
    if "sentence" in filled and not filled.get("conflict"):
        passages = with_sentence(passages, _plain(filled["sentence"], blocks, scope.service.settings.split))
    elif filled["type"] != "verdict" and filled["stated"]:
        passages = [one | {"span": filled["answer"]} for one in with_sentence(passages, filled["plain"])]
    quoted = {name: filled[name] for name in ("quote", "plain", "clause")} | {"passages": passages}
    searched = scope.searched()
    return searched | {
        **{name: filled.get(name) for name in _OF_A_CELL},
        **(quoted if filled["stated"] else {"quote": None, "passages": [], "miss": quoted}),
        "sure": not filled["review"] and (filled["stated"] or not searched["unread"]),
        "conflict": filled.get("conflict", False),
        "model": row["model"],
        "usage": row["usage"],
    }


def _plain(sentence: Mapping[str, Any], blocks: Mapping[str, Block], split: SplitOptions) -> str:
    """Return the words of a sentence that came in its JSON form."""
    holder = blocks.get(str(sentence.get("block", sentence["id"])))
    found = (one.plain for one in (sentences_of(holder, split) if holder else ()) if one.text == sentence["text"])
    return next(found, str(sentence["text"]))


def sheet(scope: Scope, format: Literal["csv", "xlsx"], names: _Headings, rows: list[_Row]) -> bytes:
    """Return the table as the file that `ranker table --output` writes."""
    if any(len(row.cells) not in (0, len(names)) for row in rows):
        raise InputError("a row has more or fewer cells than there are questions; give one for each")
    name = f"table.{format}"
    sheets.check_format(name)
    valued = (row.model_dump() | {"cells": list(map(_valued, row.cells))} for row in rows)
    return b"".join(sheets.encoded(name, names, valued))


def _valued(cell: _Cell) -> dict[str, Any]:
    """A person's answer gets its value from their own words."""
    column = Column.of(cell.question, None, cell.type, cell.options)
    written = cell.model_dump(exclude={"value"} if cell.type in ("verdict", "answer") else None)
    return written | (column.valued(cell.answer) if cell.corrected and cell.answer else {})
