"""Describe a block as the page quotes it, and name it so that the page can tell after an edit what is the same."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any

from ranker.server.desk.rows import cells_of
from ranker.sources.formats import format_by_suffix
from splitters.block import Block
from splitters.clauses import is_clause
from splitters.links import linked


def passage(block: Block, link_base: str | None) -> dict[str, Any]:
    """Return its words without markup, where it stands, and for a row, each cell beside its column's name."""
    cells = [[cell.column, cell.text] for cell in cells_of(block) if cell.text] if block.kind == "row" else []
    return {
        "ref": reference(block),
        "source": block.source,
        "kind": block.kind,
        "text": block.plain,
        "cells": cells if any(column for column, _ in cells) else None,
        "heading": block.heading,
        "section": block.headings[-1] if block.headings else None,
        "place": _place(block),
        "link": linked(block, link_base).link,
    }


def with_sentence(passages: list[dict[str, Any]], sentence: str) -> list[dict[str, Any]]:
    """Return the passages with the one that holds the deciding sentence first, and that sentence in it."""
    for at, one in enumerate(passages):
        if sentence in one["text"]:
            marked = one | {"sentence": sentence} if sentence != one["text"] else one
            return [marked, *passages[:at], *passages[at + 1 :]]
    return passages


def digest(texts: Iterable[str], size: int = 12) -> str:
    """Return a hash of the words, whatever white space parts them."""
    words = " ".join(word for text in texts for word in text.split())
    return blake2b(words.encode(errors="surrogatepass"), digest_size=size).hexdigest()


def text_digest(blocks: Iterable[Block]) -> str:
    """Return what stands for a document's text. Its file's name plays no part."""
    return digest(block.plain for block in blocks)


def reference(block: Block) -> str:
    """Return what the page calls a block: its key, then hashes of its words and of its nearest heading."""
    return f"{block.key or block.id}~{digest([block.plain], 5)}~{digest(block.headings[-1:], 2)}"


def position(blocks: Sequence[Block], wanted: str) -> int | None:
    """Return where the block with this reference stands, if it still does. A key alone is a reference too."""
    key, _, hashes = wanted.partition("~")
    words = hashes.partition("~")[0]
    for at, block in enumerate(blocks):
        if (block.key or block.id) == key and words in ("", digest([block.plain], 5)):
            return at
    # A key changes with any heading above its block, the title included.
    alike = [at for at, block in enumerate(blocks) if words and digest([block.plain], 5) == words]
    if len(alike) > 1:
        copy = key.partition("-")[2]
        alike = [at for at in alike if reference(blocks[at]).endswith(hashes)]
        alike = [at for at in alike if (blocks[at].key or "").partition("-")[2] == copy]
    return alike[0] if len(alike) == 1 else None


def _place(block: Block) -> str | None:
    if block.place and not is_clause(block.place):
        return block.place
    # The lines of a converted file, such as a Word document, are not ones that its reader could count.
    has_lines = block.fields is None and not format_by_suffix(block.source or "").reader
    spot = f"page {block.page}" if block.page else f"line {block.line}" if has_lines else None
    return ", ".join(filter(None, (block.place, spot))) or None
