"""Read what a DOCX embeds: diagrams, and the HTML and text that report generators leave for Word to convert."""

import email
import email.policy
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ranker.sources.decoding import decode
from ranker.sources.docx.markdown import Look, Part, escaped, link, table
from ranker.sources.docx.numbering import Number
from ranker.sources.office.charts import chart_tables, chart_title
from ranker.sources.office.shapes import lines
from splitters.formats.html import html_spans
from splitters.formats.tags import read_html
from splitters.span import Span

_TITLE = re.compile(r"<title\b[^<>]*+>[^<>]*+</title\s*+>", re.I)
_LINK = re.compile(r"<a\s(?>[^<>]*?\bhref\b)[^<>]*+>(?:[^<]++|<(?!/?a\b))*+", re.I)


def archive_parts(data: bytes, name: str) -> list[Part]:
    """Return the parts of the page in a web archive (MHTML)."""
    message = email.message_from_bytes(data.lstrip(), policy=email.policy.compat32)
    for page in message.walk():
        if page.get_content_type() == "text/html" and isinstance(content := page.get_payload(decode=True), bytes):
            return html_parts(decode(content, name, page.get_content_charset()))
    return []


def diagram_parts(diagram: Any) -> list[Part]:
    """Return the words of a SmartArt diagram as a list, with an item for each shape."""
    shapes = (" ".join(lines(shape)) for shape in diagram.iterfind("{*}ptLst/{*}pt/{*}t"))
    return [Part(escaped(words).replace("\\~~", "~~"), number=Number(0)) for words in shapes if words]


def chart_parts(chart: Any) -> list[Part]:
    """Return a chart's title, and its data as tables."""
    tables = ([list(map(escaped, row)) for row in rows] for rows in chart_tables(chart))
    return [Part(escaped(chart_title(chart)), look=Look(is_bold=True)), *(table(head, rows) for head, *rows in tables)]


def text_parts(text: str) -> list[Part]:
    """Return a paragraph for each line, as Word makes them."""
    return [Part(escaped(words)) for line in text.splitlines() if (words := line.strip())]


def html_parts(html: str) -> list[Part]:
    """Return the headings, paragraphs, items, rows and listings of a page."""
    html = _TITLE.sub("", html)
    return list(_parts(html, [span for span in html_spans(html) if not span.skip]))


def _parts(html: str, spans: list[Span]) -> Iterator[Part]:
    depths: dict[Span | None, int] = {}
    for is_row, run in groupby(spans, key=lambda span: span.kind == "row"):
        if is_row:
            # Each row already has its column names beside its cells.
            rows = list(run)
            if any(row.columns for row in rows):
                rows = [row for row in rows if row.columns or not row.pointer]
            yield table([], [[_inline(html, row)] for row in rows])
            continue
        for span in run:
            part = Part(_inline(html, span), level=span.level)
            if span.kind == "item":
                depths[span] = depths.get(span.parent, -1) + 1
                part.number = Number(depths[span])
            elif span.kind == "code":
                fence = "`" * max(3, 1 + max(map(len, re.findall("`++", span.plain)), default=0))
                part.source = f"{fence}\n{span.plain}\n{fence}"
            yield part


def _inline(html: str, span: Span) -> str:
    """Return the words with their first link, which is the only one that a block reports."""
    first = _LINK.search(html, span.start, span.end) if span.url else None
    label = read_html(first[0]).plain if first else ""
    if not span.url or not label or label not in span.plain:
        return escaped(span.plain)
    before, _, after = span.plain.partition(label)
    return escaped(before) + link(escaped(label), span.url) + escaped(after)
