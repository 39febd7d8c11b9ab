"""Read the files that are attached to a message into its text, each by the reader of its own format."""

import dataclasses
import io
from bisect import bisect_right
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from ranker.base.errors import InputError
from ranker.sources.composing import Composer
from ranker.sources.extracted import Extracted
from ranker.sources.formats import format_of
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_from, unpacked
from splitters.assemble import suffix, syntax_of
from splitters.block import Block, Document
from splitters.formats.front_matter import read_front_matter
from splitters.options import SplitOptions
from splitters.structure import spans_of

#: Each may unpack to the size limit before it is refused, so their number bounds the time that a message takes.
MOST_ATTACHMENTS = 100
#: How deep attached messages lie in one another.
MOST_DEPTH = 10


class _Attached(NamedTuple):
    start: int
    end: int
    name: str
    #: Where the text that its reader gave starts, and what that reader adds to its blocks.
    base: int
    finish: Callable[[Document], Document] | None


class Attachments:
    """The attachments of one file, in its `composer`. With its messages, their text stays within the size limit."""

    def __init__(self, name: str, read_options: ReadOptions) -> None:
        self.unread: list[str] = []
        self.composer, self.options = Composer(name, read_options), read_options
        self._attached: list[_Attached] = []

    def add(self, data: bytes, name: str, called: str, level: int, encoding: str | None) -> bytes | None:
        """Add a file under a heading of this level, or note why not. A message is returned for the caller to add."""
        # Half of the room is left for the messages that follow.
        room = self.composer.room // 2
        options = dataclasses.replace(self.options, encoding=encoding)
        try:
            data = unpacked(data, called, options)
            found = format_of(io.BytesIO(data), called, "auto", claimed=suffix(name))
            if found.name == "mail":
                return data
            extracted = extracted_from(found, data, called, options)
            if len(extracted.text) > room:
                raise options.too_large(f"with the text before it, {called}")
        except InputError as error:
            self.unread.append(str(error))
        else:
            self.unread += extracted.unread
            self._write(extracted, name, level)
        return None

    def _write(self, extracted: Extracted, name: str, level: int) -> None:
        composer, text, spans = self.composer, extracted.text, extracted.spans
        heading, base = composer.add(name, "heading", level=level), 0
        named = "text" if extracted.syntax == "blocks" or name.lower().endswith(".txt") else extracted.syntax
        syntax = syntax_of(text, SplitOptions(input_format=named), None)
        if spans is None and syntax == "html":
            spans = composer.add_html(text)
        else:
            start = int(text.startswith("\ufeff"))
            start = read_front_matter(text, start)[0] if syntax == "markdown" else start
            spans = spans_of(text, start, syntax)[0] if spans is None else spans
            base = composer.add_parsed(text, spans)
        for span in spans:
            span.level += level if span.level else 0
        if heading and spans:
            self._attached.append(_Attached(heading.start, spans[-1].end, name, base, extracted.finish))

    def finished(self) -> Extracted:
        """Return the text of the messages and their files, in which a block's place names its file."""
        whole = self.composer.finished()

        def finish(document: Document) -> Document:
            runs = groupby(document.blocks, self._holder)
            blocks = tuple(one for file, run in runs for one in (_placed(tuple(run), file) if file else run))
            document = dataclasses.replace(document, blocks=blocks)
            return whole.finish(document) if whole.finish else document

        return dataclasses.replace(whole, finish=finish, unread=self.unread)

    def _holder(self, block: Block) -> _Attached | None:
        at = bisect_right(self._attached, block.start, key=lambda file: file.start)
        return self._attached[at - 1] if at and block.start < self._attached[at - 1].end else None


def _placed(blocks: tuple[Block, ...], file: _Attached) -> list[Block]:
    """Give the blocks the places that their own reader finds for them. A page of one file is none of the message."""
    found = {}
    if file.finish:
        moved = tuple(
            dataclasses.replace(one, start=(start := max(0, one.start - file.base)), end=start + len(one.text))
            for one in blocks
            if one.end > file.base
        )
        found = {one.id: one for one in file.finish(Document(moved)).blocks}
    placed = []
    for block in blocks:
        own = found.get(block.id, block)
        page = own.page and not (own.place or "").startswith("slide") and f"page {own.page}"
        place = ", ".join(part for part in (f"attachment {file.name}", page, own.place) if part)
        placed.append(dataclasses.replace(block, place=place))
    return placed
