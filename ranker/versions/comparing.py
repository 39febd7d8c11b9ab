"""Read two versions, compare their blocks, and ask both the same questions."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from ranker.pipeline.ranker import Ranker
from ranker.retrieval.memory import Corpus
from ranker.sources.loading import Source, load
from ranker.sources.skipping import shortened
from ranker.versions.blocks import compare_blocks
from ranker.versions.changes import Comparison
from ranker.versions.wording import words_of
from splitters.block import Block, Document
from splitters.clauses import number_of
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.tables.filling import Table

Json = dict[str, Any]
_Sides = Sequence[Sequence[Document]]
#: Reads one version, split as it is told to.
Version = Callable[[SplitOptions], Iterable[Document]]

# An edit would shift the cuts in a long paragraph, so that every later piece of it seemed to change.
_WHOLE_CHARS = 20_000


def compare(old: Source, new: Source, *, questions: str | os.PathLike[str] | None = None, **options: Any) -> Comparison:
    """Return the blocks that were added, removed, changed or moved, whatever the files' names, formats or order.

    Each version is text, a `Path` to a file or folder, a list of paths, or a list of blocks. No model is needed,
    unless `questions` names a file or a set as for `ranker table`: `answers` then has those that changed.
    """
    ranker = Ranker.of(options, one_budget=True)

    def version(source: Any) -> Version:
        kept: Any = list(source) if isinstance(source, Iterator) else source
        return lambda split: load(kept, split, ranker.settings.read)

    return compare_versions(version(old), version(new), ranker, questions)


def compare_versions(
    old: Version, new: Version, ranker: Ranker, questions: str | os.PathLike[str] | None
) -> Comparison:
    """Do the same for versions that the caller reads."""
    split, table = ranker.settings.split, None
    if questions is not None:
        from ranker.tables.columns import read_columns
        from ranker.tables.filling import Table

        table = Table(ranker, read_columns(os.fspath(questions), ranker.settings.read))
    is_default = split.max_block_chars == SplitOptions().max_block_chars
    whole = replace(split, max_block_chars=_WHOLE_CHARS) if is_default else split
    sides = list(old(whole)), list(new(whole))
    before, after = ([block for document in side for block in document.blocks] for side in sides)
    unread = shortened(one for document in chain(*sides) for one in document.unread)
    comparison = replace(compare_blocks(before, after), unread=unread)
    if table is None:
        return comparison
    if any(len(block.text) > split.max_block_chars for block in chain(before, after)):
        sides = list(old(split)), list(new(split))
    return replace(comparison, answers=tuple(_answers(table, comparison, sides, split)))


def _answers(table: "Table", comparison: Comparison, sides: _Sides, split: SplitOptions) -> Iterator[Json]:
    """Yield each question whose answer differs, or whose evidence does, with its `old` and `new` cells."""
    held = [_by_source(block for document in side for block in document.blocks) for side in sides]
    count = len(table.columns)
    # A new number alone changes no answer.
    real = [change for change in comparison.changes if change.label != "renumbered"]
    touched = _by_source(change.old for change in real), _by_source(change.new for change in real)
    edited = _by_source(c.old for c in real if c.reworded), _by_source(c.new for c in real if c.reworded)

    def cells(side: int, source: str | None) -> Sequence[Json | None]:
        blocks = tuple(held[side].get(source, ()))
        return table.row(source or "", Corpus([Document(blocks)], split))["cells"] if blocks else [None] * count

    for was, now in comparison.documents:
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


def _by_source(blocks: Iterable[Block | None]) -> dict[str | None, list[Block]]:
    grouped = defaultdict(list)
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
