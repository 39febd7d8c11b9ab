"""Find a part of a document by what a citation says of it."""

import re
from collections.abc import Sequence

from ranker.base.errors import InputError
from splitters.block import Block

_NUMBER = re.compile(r"^(?:\d++|[A-Z](?=\.)|[IVXLC]++(?=\.))(?:\.\d++)*+[.)]?\s++")


def section(blocks: Sequence[Block], name: str) -> Sequence[Block]:
    """Return a section with those under it. `name` is its anchor, its title or its heading path."""
    name = name.removeprefix("#").strip()
    if on_page := [block for block in blocks if block.page is not None and block.anchor == name]:
        return on_page
    by_anchor = ((at, block.headings) for at, block in enumerate(blocks) if block.anchor == name)
    by_title = (
        (at, path)
        for numbered in (True, False)
        for at, block in enumerate(blocks)
        if (path := _path_to(name, block.headings, numbered=numbered))
    )
    if not (found := next(by_anchor, None) or next(by_title, None)):
        raise InputError(f"the document has no section {name!r:.80}; list, given the document, shows its sections")
    first, path = found
    last = first
    for at, block in enumerate(blocks[first:], first):
        # A running header or a sidebar has no heading, and does not end the section.
        if block.heading is not None:
            is_namesake = block.headings == path and block.page is None and block.anchor != blocks[first].anchor
            if is_namesake or block.headings[: len(path) or None] != path:
                break
            last = at
    return blocks[first : last + 1]


def position(blocks: Sequence[Block], id: str) -> int:
    """Return where the block with this id stands."""
    for at, block in enumerate(blocks):
        if block.id == id:
            return at
    raise InputError(f"the document has no block {id!r:.40}; it may have changed, so search again")


def on_lines(blocks: Sequence[Block], first: int, last: int) -> range:
    """Return where the blocks stand that lie on these lines, or else the next block."""
    reached = [at for at, block in enumerate(blocks) if block.fields is None and block.end_line >= first]
    if not reached:
        raise InputError(f"the document has no text from line {first} on; it may have changed, so search again")
    return range(reached[0], max((at for at in reached if blocks[at].line <= last), default=reached[0]) + 1)


def outline(blocks: Sequence[Block]) -> list[Block]:
    """Return the first block of each section, or of each page where there are no headings."""
    firsts: dict[tuple[str | None, str | None], Block] = {}
    has_headings = any(block.heading for block in blocks)
    for block in blocks:
        if block.heading if has_headings else block.anchor:
            firsts.setdefault((block.heading, None if block.page and has_headings else block.anchor), block)
    return list(firsts.values())


def _path_to(title: str, headings: tuple[str, ...], *, numbered: bool) -> tuple[str, ...]:
    """Return the start of a path that ends in the title, which may be several of its headings."""
    steps = [(step if numbered else _NUMBER.sub("", step)).casefold() for step in headings]
    for depth in range(1, len(steps) + 1):
        if any(" > ".join(steps[first:depth]) == title.casefold() for first in range(depth)):
            return headings[:depth]
    return ()
