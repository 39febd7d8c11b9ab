"""How much of a block is read by a model."""

import dataclasses
from collections.abc import Collection

from splitters.block import Block


def is_cut(block: Block, max_block_chars: int) -> bool:
    """Say whether only the start of a block is read. Only a caller's own block can be too long."""
    return block.fields is not None and len(block.plain) > max_block_chars


def as_read(block: Block, max_block_chars: int) -> Block:
    """Return a block as a judge or an embedder reads it."""
    return dataclasses.replace(block, plain=block.plain[:max_block_chars]) if is_cut(block, max_block_chars) else block


def recorded_as(block: Block, max_block_chars: int, texts: Collection[str]) -> str:
    """Return a block as it is read if a recording's `texts` hold that, and else as it was read before titles were."""
    block = as_read(block, max_block_chars)
    return block.context if block.context in texts else dataclasses.replace(block, title=None).context
