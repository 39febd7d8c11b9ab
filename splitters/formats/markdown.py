"""Read Markdown and its common dialects into spans."""

import re

from splitters import machine_data
from splitters.formats.anchors import markdown_id
from splitters.formats.inline import References, read_inline, text_nodes
from splitters.formats.markdown_rules import parse
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.rows import markdown_cells, row_text
from splitters.in_force import struck_ranges
from splitters.span import Span, covering

_ANCHOR = re.compile(r"(?:\\?\{[#:.][^{}]*+\}|\{/\*\s*+#[^{}]*+\}|\[#[^\W\d][\w-]*+\])\s*+$")
# `plain` keeps a picture's description and collapses white space, and a slug does neither.
_READ_OTHERWISE = re.compile(r"!\[|<|&|[^\S ]|  |` | `")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_\n]{1,100}\1:?")


def markdown_spans(text: str, start: int = 0, *, mdx: bool = False) -> tuple[list[Span], References]:
    """Return spans that cover every mark in the text from `start`, and its link definitions."""
    state = parse(text, start, mdx=mdx)
    references = state.env["references"]
    columns: list[str] = []
    for span, content in state.contents.items():
        # Reading the marks of a payload would cost far more than recognising it.
        if len(content) > 5000 and machine_data.reason(content):
            span.plain = content
        elif span in state.headers:
            cells = [read_inline(cell, references) for cell in markdown_cells(content)]
            words = [cell.plain for cell in cells]
            span.url = next((cell.url for cell in cells if cell.url), None)
            if state.headers[span] is span:
                columns = [name[:LABEL_CHARS] for name in words]
                span.plain, span.pointer = row_text([], words), True
            else:
                span.plain, span.columns = row_text(columns, words), columns
                span.pointer = all(cell.only_links or not cell.plain for cell in cells)
        else:
            if (span.level or span.kind == "label") and (mark := _ANCHOR.search(content)):
                content, span.anchor = content[: mark.start()], markdown_id(mark[0])
            if span.level and _READ_OTHERWISE.search(content := content.strip()):
                span.shown = text_nodes(content, references)
            span.plain, span.url, only_links = read_inline(content, references)
            span.pointer = span.kind == "label" or (only_links and not span.level)
            span.bold = _BOLD_LINE.fullmatch(content) is not None
            if not span.plain and not span.url and not span.level and not struck_ranges(content):
                span.kind = "markup"
    return covering(text, start, state.spans, "markdown"), references
