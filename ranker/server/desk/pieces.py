"""Lay blocks out as a document: headings by level, lists by depth, rows as cells. The result holds no markup."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ranker.server.desk.passages import reference
from ranker.server.desk.rows import cells_of
from splitters.assemble import split_document
from splitters.block import Block, under
from splitters.formats.inline import new_parser
from splitters.formats.outline import head
from splitters.formats.tags import decoded, tokens
from splitters.options import SplitOptions
from splitters.span import collapsed
from splitters.structure import GROUPS

Piece = dict[str, Any]

_NUMBER = re.compile(r"[\s>]*+(\d{1,9})[.)]\s+")
# Word's clause numbers and letters stay in the text, and need no bullet beside them.
_OWN_LABEL = re.compile(r"(?:\d{1,4}(?:\.\d{1,4})+\.?|\(\w{1,5}\)|[a-zA-Z][.)])\s")
_UNSEEN = ("definition", "markup")
_STYLES = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "code": "code", "kbd": "code", "tt": "code"}
# Some of the parser's rules are quadratic, and a caller's own block may have any length.
_MOST_PARSED_CHARS = 10_000
_MARKDOWN = new_parser()
# The parser builds its rules on first use, which two threads must not do at once.
_MARKDOWN.parseInline("*a*")


def pieces(blocks: Sequence[Block]) -> Iterator[Piece]:
    """Yield what is shown, in order. A block that holds several paragraphs gives a piece for each."""
    shown = [(reference(whole), one) for whole in blocks for one in _inside(whole) if one.kind not in _UNSEEN]
    items: list[Block] = []
    in_body = False
    for (ref, block), (_, following) in pairwise([*shown, *shown[-1:]]):
        while items and not _holds(items[-1], block):
            items.pop()
        piece = {"ref": ref, "kind": block.kind, "depth": len(items), "sheet": _sheet(block)} | _content(block)
        # A row of links points elsewhere too. Further down a table, a header is one that names the next row's cells.
        if piece.get("header") and in_body:
            piece["header"] = following.kind == "row" and any(cell.column for cell in cells_of(following))
        in_body = block.kind == "row" and not piece["header"]
        if block.plain:
            yield {name: value for name, value in piece.items() if value}
        if block.kind == "item":
            items.append(block)


def level(heading: Block) -> int:
    """Return how deep a heading stands, from 1."""
    return len(heading.headings) or 1


def _inside(block: Block) -> Sequence[Block]:
    if block.kind not in GROUPS:
        return [block]
    options = SplitOptions(input_format="html" if block.html else "markdown", keep_machine_data=True)
    inner = split_document(block.text, options).blocks
    return [dataclasses.replace(under(block.headings, one), page=block.page) for one in inner] or [block]


def _holds(item: Block, block: Block) -> bool:
    """An item's words lead whatever is nested in it."""
    leads = (block.lead or "").split("\n")
    return block.lead != item.lead and any(head(words) in leads for words in (item.plain, _unnumbered(item.plain)))


def _unnumbered(words: str) -> str:
    return words[found.end() :] if (found := _NUMBER.match(words) or _OWN_LABEL.match(words)) else words


def _sheet(block: Block) -> str | None:
    noun = "Slide" if (block.place or "").startswith("slide") else "Page"
    return None if block.page is None else f"{noun} {block.page}"


def _content(block: Block) -> Piece:
    if block.kind == "row":
        cells = cells_of(block)
        return {"cells": [list(cell) for cell in cells], "header": block.pointer and not any(c.column for c in cells)}
    if block.kind in ("code", "data"):
        return {"kind": "code", "runs": [block.plain]}
    plain = block.plain
    more = Piece()
    if block.kind == "heading":
        more = {"level": level(block)}
    elif block.kind == "item" and (number := _NUMBER.match(plain) or _NUMBER.match(block.text)):
        plain, more = _unnumbered(plain) if _NUMBER.match(plain) else plain, {"number": number[1]}
    elif block.kind == "item":
        more = {"labelled": _OWN_LABEL.match(plain) is not None}
    return {"runs": _runs(block, plain), **more}


def _runs(block: Block, plain: str) -> list[str | tuple[str, ...]]:
    """Return `plain` in runs: words, or words with their styles. Markup whose words are not there is passed over."""
    html = block.text if block.html else ""
    if not block.html and len(block.text) <= _MOST_PARSED_CHARS and re.search("[*_`]", block.text):
        html = _MARKDOWN.renderInline(block.text)
    runs: list[str | tuple[str, ...]] = []
    styles: list[str] = []
    done = seen = 0
    for token in tokens(html):
        if token.kind != "text":
            if token.name in _STYLES:
                styles = [*styles[-8:], _STYLES[token.name]] if token.kind == "open" else styles[:-1]
            continue
        words = collapsed(decoded(html[token.start : token.end]))
        start = plain.find(words, seen)
        if words and start >= 0:
            seen = start + len(words)
            # In a format that is not Markdown, the marks are still among the words.
            if styles and (block.html or not plain.endswith(tuple("*_`"), done, start)):
                runs += plain[done:start], (words, *dict.fromkeys(styles))
                done = seen
    return [run for run in (*runs, plain[done:]) if run]
