"""What a model is given to read: how much of a block, and which blocks together."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from ranker.base.judgment import Candidate, Passage
from splitters.block import Block
from splitters.clauses import is_clause, number_of

#: Raised whenever a block would get another passage, since a calibration holds for those that it was fitted on.
PASSAGES_VERSION = 1

_LIST_CHARS, _JOINED_CHARS = 600, 1200


def passages_of(blocks: Sequence[Block]) -> list[Passage]:
    """Return each block's passage: an item with the other items of a short list that are given, or the block alone."""
    lists: dict[Hashable, list[Block]] = {}
    for block in sorted(blocks, key=lambda block: (block.line, block.start)):
        if block.kind == "item" and block.sentence is None and not _is_a_clause(block):
            lists.setdefault((block.source, block.heading, block.lead), []).append(block)
    short = (Passage(tuple(items)) for items in lists.values() if sum(len(i.plain) for i in items) <= _LIST_CHARS)
    shared = {id(item): passage for passage in short for item in passage.blocks}
    return [shared.get(id(block)) or Passage((block,)) for block in blocks]


def _is_a_clause(block: Block) -> bool:
    """A clause such as 8.1 is an item in a PDF and a paragraph in Markdown. In both it stands by itself."""
    return is_clause(block.place) and "." in number_of(block.plain).rstrip(". ")


def passage_of(candidate: Candidate) -> Passage:
    """Return the passage that a shortlisted block was given, or else the block alone."""
    return candidate.read_with or Passage((candidate,))


def joined(first: Passage, second: Passage) -> Passage | None:
    """Return two passages of a document as one, unless that would be too long to read well."""
    blocks = sorted({*first.blocks, *second.blocks}, key=lambda block: (block.line, block.start, block.context))
    fits = len({block.source for block in blocks}) == 1 and sum(len(b.plain) for b in blocks) <= _JOINED_CHARS
    return Passage(tuple(blocks)) if fits else None


def is_cut(block: Block, max_block_chars: int) -> bool:
    """Say whether only the start of a block is read. Only a caller's own block can be too long."""
    return block.fields is not None and len(block.plain) > max_block_chars


def as_read(block: Block, max_block_chars: int) -> Block:
    """Return a block as a judge or an embedder reads it."""
    return replace(block, plain=block.plain[:max_block_chars]) if is_cut(block, max_block_chars) else block


def recorded_as(block: Block, max_block_chars: int, texts: Collection[str]) -> str:
    """Return a block as it is read if a recording's `texts` hold that, and else as it was read before titles were."""
    block = as_read(block, max_block_chars)
    return block.context if block.context in texts else replace(block, title=None).context
