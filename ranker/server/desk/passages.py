"""Describe a block as the page quotes and cites it."""

from typing import Any

from ranker.server.desk.references import reference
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


def _place(block: Block) -> str | None:
    if block.place and not is_clause(block.place):
        return block.place
    # The lines of a converted file, such as a Word document, are not ones that its reader could count.
    has_lines = block.fields is None and not format_by_suffix(block.source or "").reader
    spot = f"page {block.page}" if block.page else f"line {block.line}" if has_lines else None
    return ", ".join(filter(None, (block.place, spot))) or None
