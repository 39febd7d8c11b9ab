"""Read a Word document, and the files that it embeds, within one size limit."""

import re
from collections.abc import Iterator
from functools import cached_property

from ranker.base.errors import InputError
from ranker.sources.decoding import decode
from ranker.sources.docx import embedded
from ranker.sources.docx.body import Body
from ranker.sources.docx.elements import W
from ranker.sources.docx.headings import with_levels
from ranker.sources.docx.margins import margins
from ranker.sources.docx.markdown import Part, written
from ranker.sources.docx.members import Member, content_types
from ranker.sources.docx.numbering import Numbering
from ranker.sources.docx.styles import Styles
from ranker.sources.extracted import Extracted
from ranker.sources.office.shapes import PAGE_NUMBER, unread_parts
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import Package, opened
from splitters.formats.markdown import markdown_spans

_ARCHIVE = re.compile(rb"\s*+(?:MIME-Version|Content-Type|From):", re.I)
_MOST_EMBEDDING_DEPTH = 8


def read_docx(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    """Return the document's body, notes, page headers and footers as Markdown, with tracked changes accepted."""
    with opened(data, name, "a DOCX file", read_options) as package:
        reader = _Reader(package, 0, unread_parts(package))
        try:
            parts = [part for part in reader.parts() if part.text]
        except RecursionError as error:
            raise _too_deep(name) from error
    body = "".join(written(with_levels(parts)))
    text = body + "".join(written(reader.margins.values()))
    if len(text) > read_options.max_document_bytes:
        raise read_options.too_large(f"the text of {name}")
    spans = markdown_spans(text, as_typed=True)[0]
    for span in spans:
        if span.start >= len(body):
            span.furniture = span.pointer = True
    return Extracted(text, "markdown", spans=spans, unread=list(dict.fromkeys(reader.unread)))


class _Reader:
    """Reads one package, which is embedded `depth` deep."""

    def __init__(self, package: Package, depth: int, unread: list[str]) -> None:
        self._package, self._depth, self.unread = package, depth, unread
        #: What the page headers and footers say, each thing once. It is known once the parts have been read.
        self.margins: dict[str, Part] = {}

    def parts(self) -> Iterator[Part]:
        main = Member(self._package, "").of_kind("officeDocument")
        if main is None or (document := main.xml()).tag != f"{W}document":
            raise ValueError("the package holds no Word document")
        styles, numbering = (member.xml() if member else None for member in map(main.of_kind, ("styles", "numbering")))
        styles = Styles(styles)
        body = Body(styles, Numbering(numbering, styles), main, self._embedded)
        yield from body.commented(body.parts(document))
        for kind in ("footnotes", "endnotes"):
            if notes := main.of_kind(kind):
                yield from body.commented(body.notes(kind[0], notes))
        for part in (part for member in margins(document, main) for part in body.margin(member)):
            if not PAGE_NUMBER.fullmatch(part.text):
                self.margins[part.text] = Part(part.text, part.source)

    @cached_property
    def _types(self) -> dict[str, str]:
        return content_types(self._package)

    def _embedded(self, member: Member) -> list[Part]:
        name, path = self._package.name, member.path.lower()
        kind = self._types.get(path) or self._types.get(path.rpartition(".")[2], "")
        if "diagramdata" in kind:
            return embedded.diagram_parts(member.xml())
        if "chart" in kind:
            return embedded.chart_parts(member.xml())
        data, called = self._package.read(path), f"a file embedded in {name}"
        if data.startswith(b"PK\x03\x04"):
            if self._depth == _MOST_EMBEDDING_DEPTH:
                raise _too_deep(name)
            return list(_Reader(self._package.inner(data), self._depth + 1, self.unread).parts())
        if kind != "text/plain" and _ARCHIVE.match(data):
            return embedded.archive_parts(data, called)
        if "html" in kind:
            return embedded.html_parts(decode(data, called))
        if kind == "text/plain":
            return embedded.text_parts(decode(data, called))
        self.unread.append(f"{name} embeds RTF or XML, which was not read; save it again from Word to include it")
        return []


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} has documents embedded too deeply in one another; save it again from Word")
