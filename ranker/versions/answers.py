"""Ask a table's questions of both versions of each document that changed, and keep the cells that differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ranker.retrieval.memory import Corpus
from ranker.tables.filling import Json, Table
from ranker.versions.changes import Comparison
from ranker.versions.wording import words_of
from splitters.block import Block, Document
from splitters.clauses import number_of
from splitters.options import SplitOptions

_Blocks = dict[str | None, list[Block]]


def changed_answers(
    table: Table, comparison: Comparison, old: Sequence[Document], new: Sequence[Document], split: SplitOptions
) -> Iterator[Json]:
    """Yield each question whose answer differs, or whose evidence does, with its `old` and `new` cells."""
    changes, documents = comparison.changes, comparison.documents
    held = [_by_source(block for document in side for block in document.blocks) for side in (old, new)]
    # A new number alone changes no answer.
    real = [change for change in changes if change.label != "renumbered"]
    touched = _by_source(change.old for change in real), _by_source(change.new for change in real)
    edited = _by_source(c.old for c in real if c.reworded), _by_source(c.new for c in real if c.reworded)

    def cells(side: int, source: str | None) -> Sequence[Json | None]:
        if not (blocks := held[side].get(source)):
            return [None] * len(table.columns)
        own: list[Json] = table.row(source or "", Corpus([Document(tuple(blocks))], split))["cells"]
        return own

    for was, now in documents:
        if was not in touched[0] and now not in touched[1]:
            continue
        for column, before, after in zip(table.columns, cells(0, was), cells(1, now), strict=True):
            differs = _said(before, "answer") != _said(after, "answer")
            # The sentence after a quote may take back what the quote says.
            is_edited = _quotes_from(before, edited[0].get(was, ())) or _quotes_from(after, edited[1].get(now, ()))
            evidence = is_edited or _said(before, "plain") != _said(after, "plain")
            if differs or evidence:
                asked = {"name": column.name, "question": column.question}
                yield asked | {"answerChanged": differs, "evidenceChanged": evidence, "old": before, "new": after}


def _by_source(blocks: Iterable[Block | None]) -> _Blocks:
    grouped: _Blocks = defaultdict(list)
    for block in filter(None, blocks):
        grouped[block.source].append(block)
    return grouped


def _said(cell: Json | None, field: str) -> list[list[str]] | None:
    """Return the words of an answer or of its quotes. A nearest miss is no evidence."""
    if cell is None or not cell["stated"]:
        return None
    # Only a clause's whole quote opens with its number. Elsewhere that may be an amount.
    is_numbered = cell.get("clause") and cell[field] == cell["plain"]
    texts = str(cell[field] or "").split("\n\n")
    return [words_of(text.removeprefix(number_of(text) if is_numbered else "")) for text in texts]


def _quotes_from(cell: Json | None, blocks: Iterable[Block]) -> bool:
    quotes = [quote for quote in cell["blocks"] if "start" in quote] if cell and cell["stated"] else []
    return any(block.start < quote["end"] and quote["start"] < block.end for block in blocks for quote in quotes)
