"""Read two versions, compare their blocks, and ask both the same questions."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from ranker.pipeline.ranker import Ranker
from ranker.sources.loading import Source, load
from ranker.sources.unread import shortened
from ranker.versions.blocks import compare_blocks
from ranker.versions.changes import Comparison
from splitters.block import Document
from splitters.options import SplitOptions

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
    whole = dataclasses.replace(split, max_block_chars=_WHOLE_CHARS) if is_default else split
    sides = list(old(whole)), list(new(whole))
    before, after = ([block for document in side for block in document.blocks] for side in sides)
    unread = shortened(one for document in chain(*sides) for one in document.unread)
    comparison = dataclasses.replace(compare_blocks(before, after), unread=unread)
    if table is None:
        return comparison
    from ranker.versions.answers import changed_answers

    if any(len(block.text) > split.max_block_chars for block in chain(before, after)):
        sides = list(old(split)), list(new(split))
    return dataclasses.replace(comparison, answers=tuple(changed_answers(table, comparison, *sides, split)))
