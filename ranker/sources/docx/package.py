"""Read a Word document, and the files that it embeds, within one size limit."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from ranker.base.errors import InputError
from ranker.sources.decoding import decode
from ranker.sources.docx import embedded
from ranker.sources.docx.body import Body
from ranker.sources.docx.elements import W
from ranker.sources.docx.headings import with_levels
from ranker.sources.docx.markdown import LIST_MARKER, Part, written
from ranker.sources.docx.members import Member, content_types
from ranker.sources.docx.numbering import Numbering
from ranker.sources.docx.styles import Styles
from ranker.sources.extracted import Extracted
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import Package, opened
from splitters.block import Block, Document

_log = logging.getLogger("ranker")

_ARCHIVE = re.compile(rb"\s*+(?:MIME-Version|Content-Type|From):", re.I)
_MOST_EMBEDDING_DEPTH = 8


def read_docx(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    """Return the document's body and notes as Markdown, with tracked changes accepted."""
    with opened(data, name, "a DOCX file", read_options) as package:
        try:
            parts = [part for part in _Reader(package, 0).parts() if part.text]
        except RecursionError as error:
            raise _too_deep(name) from error
    text = "".join(written(with_levels(parts)))
    if len(text) > read_options.max_document_bytes:
        raise read_options.too_large(f"the text of {name}")
    return Extracted(text, finish=partial(_with_numbers_read, text))


class _Reader:
    """Reads one package, which is embedded `depth` deep."""

    def __init__(self, package: Package, depth: int) -> None:
        self._package, self._depth = package, depth

    def parts(self) -> Iterator[Part]:
        main = Member(self._package, "").of_kind("officeDocument")
        if main is None or (document := main.xml()).tag != f"{W}document":
            raise ValueError("the package holds no Word document")
        styles, numbering = (member.xml() if member else None for member in map(main.of_kind, ("styles", "numbering")))
        styles = Styles(styles)
        body = Body(styles, Numbering(numbering, styles), main, self._embedded)
        yield from body.parts(document)
        for kind in ("footnotes", "endnotes"):
            if notes := main.of_kind(kind):
                yield from body.notes(kind[0], notes)

    @cached_property
    def _types(self) -> dict[str, str]:
        return content_types(self._package)

    def _embedded(self, member: Member) -> list[Part]:
        name, path = self._package.name, member.path.lower()
        kind = self._types.get(path) or self._types.get(path.rpartition(".")[2], "")
        if "diagramdata" in kind:
            return embedded.diagram_parts(member.xml())
        data, called = self._package.read(path), f"a file embedded in {name}"
        if data.startswith(b"PK\x03\x04"):
            if self._depth == _MOST_EMBEDDING_DEPTH:
                raise _too_deep(name)
            return list(_Reader(self._package.inner(data), self._depth + 1).parts())
        if kind != "text/plain" and _ARCHIVE.match(data):
            return embedded.archive_parts(data, called)
        if "html" in kind:
            return embedded.html_parts(decode(data, called))
        if kind == "text/plain":
            return embedded.text_parts(decode(data, called))
        _log.warning("%s embeds RTF or XML, which was not read; save it again from Word to include it", name)
        return []


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} has documents embedded too deeply in one another; save it again from Word")


def _with_numbers_read(text: str, document: Document) -> Document:
    """Markdown takes an item's `12.` for markup, but in Word it is how people refer to the clause."""

    def numbered(block: Block) -> Block:
        marker = LIST_MARKER.match(block.text) if block.kind == "item" else None
        if not marker or block.plain.startswith(marker[0]):
            return block
        opens_line = not text[max(0, block.start - 100) : block.start].rpartition("\n")[2].strip()
        return replace(block, plain=f"{marker[0]} {block.plain}") if opens_line else block

    return replace(document, blocks=tuple(map(numbered, document.blocks)))
