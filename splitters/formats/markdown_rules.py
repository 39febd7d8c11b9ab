"""Run markdown-it's block rules, choosing them by a line's first character and bounding their slow cases."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import blockquote, code, fence, heading, hr, html_block, list_block, reference, table

from splitters.formats import dialects
from splitters.formats.html import html_spans
from splitters.formats.inline import new_parser, read_inline
from splitters.formats.markdown_state import MarkdownState
from splitters.lines import joined
from splitters.span import trimmed

Rule = Callable[[Any, int, int, bool], bool]

#: The quote rule looks ahead over every unmarked line, which is quadratic when quotes keep restarting.
_MOST_LAZY_LINES = 6
#: The quote rule saves four numbers for each line, so a longer quote is read as several.
_MOST_QUOTE_LINES = 100_000
_MOST_DEFINITION_LINES = 20
_UNDERLINE = re.compile(r"(?:=++|-++)[ \t]*+")
_BREAK = re.compile(r"[-*_ \t]++")
_RAW_HTML = re.compile(r"<(?:(!--)|(script|style|pre|textarea)(?![^\s>])|(\?)|(!\[CDATA\[)|![A-Za-z])", re.I)
_TABLE_TAG = re.compile(r"</?t(?:[rdh]|head|body|foot)\b|</table")
_INLINE_MARKS = re.compile(r"\]\(|\*\*|`")
_CLOSING_TAGS = re.compile(r"(?:\s*+</[^<>]*+>)*+")


def _start_block(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    rules = _STARTS.get(state.src[state.bMarks[line] + state.tShift[line]], ())
    if state.is_code_block(line):
        rules = (code,)
    elif _starts_table(state, line, end):
        return _table(state, line, end)
    for rule in rules:
        if rule(state, line, end, False):
            if rule is heading:
                state.add_heading(len(state.last.markup), line, line + 1, state.last.content)
            elif rule is code or rule is fence:
                state.add("code", line, state.line).plain = state.last.content.strip()
            return True
    return _paragraph(state, line)


def _interrupts(state: MarkdownState, line: int, end: int, silent: bool = True) -> bool:
    first = state.bMarks[line] + state.tShift[line]
    rules = _INTERRUPTIONS.get(state.src[first : first + 1])
    return rules is not None and not state.is_code_block(line) and any(r(state, line, end, True) for r in rules)


def _thematic_break(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    could_be = _BREAK.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    return could_be is not None and hr(state, line, end, silent)


def _paragraph(state: MarkdownState, line: int) -> bool:
    """A paragraph or an underlined heading, in one pass, and with components free to end it."""
    outer, state.parentType = state.parentType, "paragraph"
    after, end, level = line + 1, state.lineMax, 0
    while after < end and (first := state.bMarks[after] + state.tShift[after]) < state.eMarks[after]:
        if state.sCount[after] >= 0:
            may_underline = state.src[first] in "=-" and 0 <= state.sCount[after] - state.blkIndent < 4
            if may_underline and _UNDERLINE.fullmatch(state.src, first, state.eMarks[after]):
                level = 1 if state.src[first] == "=" else 2
                break
            if _interrupts(state, after, end) or _starts_table(state, after, end):
                break
        after += 1
    state.parentType = outer
    content = state.line_text(line) if after == line + 1 else joined(map(state.line_text, range(line, after)), "\n")
    if level:
        state.add_heading(level, line, after + 1, content.rstrip())
    else:
        state.add("paragraph", line, after, content.rstrip())
    return True


def _starts_table(state: MarkdownState, line: int, end: int) -> bool:
    below = state.bMarks[line + 1] + state.tShift[line + 1]
    return state.src[below : below + 1] in "|-:" and "|" in state.line_text(line) and table(state, line, end, True)


def _table(state: MarkdownState, line: int, end: int) -> bool:
    """Rows without cells: markdown-it fills in each missing cell, and gives up after 65,536 of them."""
    header = state.add("row", line, line + 1, state.line_text(line))
    state.add("markup", line + 1, line + 2)
    state.headers[header] = header
    for row in range(line + 2, end):
        text = state.line_text(row)
        is_outside = state.sCount[row] < state.blkIndent or state.is_code_block(row)
        if not text.strip() or is_outside or _interrupts(state, row, end):
            break
        state.headers[state.add("row", row, row + 1, text)] = header
    return True


def _definition(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    outer, state.lineMax = state.lineMax, min(state.lineMax, line + _MOST_DEFINITION_LINES)
    found = reference(state, line, end, False)
    state.lineMax = outer
    if found:
        span, parts = state.add("definition", line, state.line), state.last.meta
        span.plain, span.url = " ".join(f"{parts['label']} {parts['title']}".split()), parts["url"] or None
        span.pointer = True
    return found


def _list(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    return (silent or state.has_room) and list_block(state, line, end, silent)


def _quote(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    if silent or not state.has_room:
        return silent
    after, lazy = line + 1, 0
    end = min(end, line + _MOST_QUOTE_LINES)
    while after < end and lazy < _MOST_LAZY_LINES and not state.isEmpty(after):
        is_marked = state.src[state.bMarks[after] + state.tShift[after]] == ">"
        lazy += not is_marked or state.sCount[after] < state.blkIndent
        after += 1
    return blockquote(state, line, after, False)


def _html(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    # Left unclosed, these would take the rest of the document with them.
    if not silent and (raw := _RAW_HTML.match(state.line_text(line))):
        closer = "-->" if raw[1] else f"</{raw[2].lower()}>" if raw[2] else "?>" if raw[3] else "]]>" if raw[4] else ">"
        if dialects.line_holding(state, closer, line, end) is None:
            return False
    found = html_block(state, line, end, silent)
    if found and not silent:
        # A blank line ends an HTML block, which would part a table's rows from its header.
        holds_table = "<table" in state.last.content
        while holds_table and (row := state.skipEmptyLines(state.line)) < end:
            if state.sCount[row] < state.blkIndent or not _TABLE_TAG.match(state.line_text(row)):
                break
            state.line = next((number for number in range(row, end) if state.isEmpty(number)), end)
        _add_html(state, line, state.line)
    return found


def _add_html(state: MarkdownState, first: int, after: int) -> None:
    """Record the prose in an HTML block. Each span takes the tags around it, so that none is left over."""
    html, base = joined(_unmarked(state, number) for number in range(first, after)), state.starts[first]
    spans, done = html_spans(html), 0
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        closing = _CLOSING_TAGS.match(html, span.end, following.start if following else len(html))
        start, done = done, closing.end() if closing and following else len(html)
        span.start, span.end = trimmed(state.text, base + start, base + done)
        span.parent = span.parent or state.containers[-1].parent
        # MDX and most site generators go on reading Markdown inside a tag.
        if span.kind != "code" and _INLINE_MARKS.search(span.plain):
            span.plain, url, _ = read_inline(span.plain)
            span.url = span.url or url
        state.spans.append(span)
    if html.count("<details") < html.count("</details"):
        state.end("<details")
    elif spans and spans[-1].kind == "label" and "<summary" in html and state.has_room:
        state.open("<details", spans[-1])


def _unmarked(state: MarkdownState, line: int) -> str:
    """Return a line with spaces for the marks of its containers, which keeps every offset."""
    source = state.text[state.starts[line] : state.starts[line + 1]]
    marks = len(source.rstrip("\r\n")) - len(state.line_text(line))
    return " " * marks + source[marks:]


_INTERRUPTIONS: dict[str, tuple[Rule, ...]] = {
    "#": (heading,),
    ">": (_quote,),
    "<": (dialects.component, _html),
    "[": (dialects.footnote, dialects.definition_after_footnote),
    "{": (dialects.template_tag,),
    "%": (dialects.percent_comment,),
    "_": (_thematic_break,),
    **dict.fromkeys("`~", (fence,)),
    **dict.fromkeys("-*", (_thematic_break, _list)),
    **dict.fromkeys("+0123456789", (_list,)),
    **dict.fromkeys("!?=", (dialects.indented_admonition,)),
    **dict.fromkeys(":/", (dialects.fenced_admonition,)),
}
_STARTS = _INTERRUPTIONS | {"[": (dialects.footnote, _definition), **dict.fromkeys("ie", (dialects.statement,))}


@cache
def block_parser() -> MarkdownIt:
    """Return the shared parser, whose rules take a MarkdownState."""
    parser = new_parser()
    # The rules bound their own depth. Past this option, markdown-it would drop text without a word.
    parser.options.update({"maxNesting": 1000, "inline_definitions": True})
    ruler = parser.block.ruler
    ruler.enableOnly([])
    chains: dict[Rule, Any] = {_start_block: [], _interrupts: ["reference", "blockquote"], _thematic_break: ["list"]}
    for rule, interrupted in chains.items():
        ruler.push(rule.__name__, rule, {"alt": interrupted})
    # The chains are built on first use, which two threads must not do at once.
    ruler.getRules("")
    return parser
