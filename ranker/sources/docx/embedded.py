"""Read what a DOCX embeds: diagrams, charts, and the HTML and text that report generators leave for Word to convert."""

import email
import re
from collections.abc import Iterator
from itertools import groupby

from ranker.sources.decoding import decode
from ranker.sources.docx.markdown import Look, Part, escaped, link, table
from ranker.sources.docx.numbering import Number
from ranker.sources.office.charts import chart_tables, chart_title
from ranker.sources.office.shapes import DIAGRAM_TEXTS, lines
from ranker.sources.zipped import Member, Package
from splitters.formats.html import html_spans
from splitters.formats.tags import read_html
from splitters.span import Span

_ARCHIVE = re.compile(rb"\s*+(?:MIME-Version|Content-Type|From):", re.I)
_TITLE = re.compile(r"<title\b[^<>]*+>[^<>]*+</title\s*+>", re.I)
_LINK = re.compile(r"<a\s(?>[^<>]*?\bhref\b)[^<>]*+>(?:[^<]++|<(?!/?a\b))*+", re.I)


def content_types(package: Package) -> dict[str, str]:
    """Return the media types that a package declares, by path or else by extension, all in lower case."""
    return {
        (entry.get("PartName") or entry.get("Extension", "")).lstrip("/").lower(): entry.get("ContentType", "").lower()
        for entry in package.xml("[Content_Types].xml").iterfind("*")
    }


def embedded_parts(member: Member, data: bytes, kind: str, unread: list[str]) -> Iterator[Part]:
    """Yield the parts of a member with this content and media type, or else add to `unread`."""
    outer = member.package.name
    name = f"a file embedded in {outer}"
    if "diagramdata" in kind:
        shapes = (" ".join(lines(shape)) for shape in member.xml().iterfind(DIAGRAM_TEXTS))
        yield from (Part(escaped(words).replace("\\~~", "~~"), number=Number(0)) for words in shapes if words)
    elif "chart" in kind:
        chart = member.xml()
        yield Part(escaped(chart_title(chart)), look=Look(is_bold=True))
        for head, *rows in chart_tables(chart):
            yield table(list(map(escaped, head)), [list(map(escaped, row)) for row in rows])
    elif kind == "text/plain":
        yield from (Part(escaped(words)) for line in decode(data, name).splitlines() if (words := line.strip()))
    elif _ARCHIVE.match(data):
        pages = (one for one in email.message_from_bytes(data.lstrip()).walk() if one.get_content_type() == "text/html")
        page = next(pages, None)
        content = page.get_payload(decode=True) if page else None
        if page and isinstance(content, bytes):
            yield from _html_parts(decode(content, name, page.get_content_charset()))
    elif "html" in kind:
        yield from _html_parts(decode(data, name))
    else:
        unread.append(f"{outer} embeds RTF or XML, which was not read; save it again from Word to include it")


def _html_parts(page: str) -> Iterator[Part]:
    html = _TITLE.sub("", page)
    depths: dict[Span | None, int] = {}
    for kind, run in groupby((span for span in html_spans(html) if not span.skip), key=lambda span: span.kind):
        spans = list(run)
        if kind == "row":
            # Each row already has its column names beside its cells.
            has_names = any(row.columns for row in spans)
            yield table([], [[_inline(html, row)] for row in spans if row.columns or not (has_names and row.pointer)])
            continue
        for span in spans:
            part = Part(_inline(html, span), level=span.level)
            if kind == "item":
                depths[span] = depths.get(span.parent, -1) + 1
                part.number = Number(depths[span])
            elif kind == "code":
                fence = "`" * max(3, 1 + max(map(len, re.findall("`++", span.plain)), default=0))
                part.source = f"{fence}\n{span.plain}\n{fence}"
            yield part


def _inline(html: str, span: Span) -> str:
    """Return the words with their first link, which is the only one that a block reports."""
    first = _LINK.search(html, span.start, span.end) if span.url else None
    if not (span.url and first and (label := read_html(first[0]).plain) and label in span.plain):
        return escaped(span.plain)
    before, _, after = span.plain.partition(label)
    return escaped(before) + link(escaped(label), span.url) + escaped(after)
