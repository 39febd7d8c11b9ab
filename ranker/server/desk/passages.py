"""Describe a block as the page quotes and cites it."""

from typing import Any

from ranker.server.desk.documents import reference
from ranker.server.desk.rows import cells_of
from ranker.sources.formats import format_by_suffix
from splitters.block import Block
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


def _place(block: Block) -> str | None:
    if block.place or block.page:
        return block.place or f"page {block.page}"
    # The lines of a converted file, such as a Word document, are not ones that its reader could count.
    if block.fields is not None or format_by_suffix(block.source or "").reader:
        return None
    return f"line {block.line}"
