"""Read Markdown and its common dialects into spans."""

import re
from bisect import bisect_right
from functools import partial

from splitters import machine_data
from splitters.formats.heads import MOST_HEAD_ROWS, alone, column_names, head_of
from splitters.formats.html_looks import HIDDEN, look_of, masked
from splitters.formats.inline import References, read_fragment, read_inline, text_nodes
from splitters.formats.markdown_rules import block_parser
from splitters.formats.markdown_state import MarkdownState
from splitters.formats.rows import markdown_cells, row_text
from splitters.formats.tags import attributes
from splitters.in_force import struck_ranges
from splitters.span import InlineReader, Reading, Span, covering

_ANCHOR = re.compile(r"(?:\\?\{[#:.][^{}]*+\}|\{/\*\s*+#[^{}]*+\}|\[#[^\W\d][\w-]*+\])\s*+$")
_ID = re.compile(r"(?<![^\s{:\[*])#([^\s{}\[\]\\*]++)")
# `plain` keeps a picture's description and collapses white space, and a slug does neither.
_READ_OTHERWISE = re.compile(r"!\[|<|&|[^\S ]|  |` | `")
_WRAPPER = re.compile(r"<(?<![^\r\n]<)(del|s|strike|div|section)((?:\s[^<>]*+)?)>(?=[ \t]*+[\r\n])", re.I)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_\n]{1,100}\1:?")


def markdown_spans(
    text: str, start: int = 0, *, mdx: bool = False, as_typed: bool = False
) -> tuple[list[Span], InlineReader]:
    """Return spans that cover every mark in the text from `start`, and a reader that knows its link definitions.

    An item whose number does not count up, as in `1. 1. 1.`, gets the next one, unless numbers are taken `as_typed`.
    """
    state = MarkdownState(text, start, block_parser(), mdx=mdx, as_typed=as_typed)
    state.md.block.tokenize(state, 0, state.lineMax)
    references = state.env["references"]
    tables: dict[Span, list[Span]] = {}
    for span, content in state.contents.items():
        # Reading the marks of a payload would cost far more than recognising it.
        if len(content) > 5000 and machine_data.reason(content):
            span.plain = content
        elif span in state.headers:
            tables.setdefault(state.headers[span], []).append(span)
        else:
            if (span.level or span.kind == "label") and (mark := _ANCHOR.search(content)):
                content = content[: mark.start()]
                span.anchor = next(iter(_ID.findall(mark[0])), None)
            if span.level and _READ_OTHERWISE.search(content := content.strip()):
                span.shown = text_nodes(content, references)
            span.plain, span.url, only_links = read_inline(content, references)
            span.pointer = span.kind == "label" or (only_links and not span.level)
            span.bold = _BOLD_LINE.fullmatch(content) is not None
            if not span.plain and not span.url and not span.level and not struck_ranges(content):
                span.kind = "markup"
    for span, number in state.numbers.items():
        span.plain = span.plain and number + span.plain
    for rows in tables.values():
        _read_table(rows, state.contents, references)
    spans = covering(text, start, state.spans, "markdown")
    return _without_wrapped(text, spans), partial(read_fragment, references=references)


def _read_table(rows: list[Span], contents: dict[Span, str], references: References) -> None:
    def read(row: Span) -> list[Reading]:
        return [read_inline(cell, references) for cell in markdown_cells(contents[row])]

    opening = [read(row) for row in rows[: 2 * MOST_HEAD_ROWS + 1]]
    named = [[cell.plain for cell in cells] for cells in opening]
    head = head_of(named)
    columns = column_names(named[head.start : head.stop])
    for number, row in enumerate(rows):
        cells = opening[number] if number < len(opening) else read(row)
        words = [cell.plain for cell in cells]
        row.url = next((cell.url for cell in cells if cell.url), None)
        row.columns = columns if number >= head.stop else ()
        row.plain = row_text(row.columns, words)
        row.pointer = number in head or all(cell.only_links or not cell.plain for cell in cells)
        if number not in head and len(columns) > 1 and (said := alone(words)) and not struck_ranges(contents[row]):
            is_bold = _BOLD_LINE.fullmatch(markdown_cells(contents[row])[0]) is not None
            row.alone, row.is_wide = said, number < head.start or len(words) == 1 or is_bold


def _without_wrapped(text: str, spans: list[Span]) -> list[Span]:
    """Read nothing of the blocks that stand between a line with a tag that strikes or hides, and its end tag."""
    done = 0
    for opening in _WRAPPER.finditer(text) if "</" in text else ():
        at = bisect_right(spans, opening.start(1), key=lambda span: span.start)
        if opening.start() < done or not at or spans[at - 1].kind == "code" or spans[at - 1].skip:
            continue
        look = look_of(opening[1].lower(), attributes(opening[2]))
        if look and masked(f"{opening[0]}x")[0][-1] != "x":
            depth, done = 1, len(text)
            for tag in re.compile(rf"<(/?){opening[1]}[\s>]", re.I).finditer(text, opening.end()):
                if not (depth := depth + (-1 if tag[1] else 1)):
                    done = tag.start()
                    break
            for span in spans[at : bisect_right(spans, done, key=lambda span: span.start)] if not depth else ():
                span.plain, span.alone, span.level, span.skip = "", "", 0, HIDDEN if look == HIDDEN else span.skip
    return spans
