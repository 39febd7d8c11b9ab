"""Block rules for MDX, admonitions, tabs, template tags, comments and footnotes, in markdown-it's rule form."""

import re

from splitters.formats.inline import component_title, without_comments
from splitters.formats.markdown_state import MarkdownState
from splitters.formats.tags import BLOCK_TAGS
from splitters.span import STATEMENT

#: How far the end of a tag or statement is sought.
_MOST_LINES = 200

_INDENTED = re.compile(r"""(?:!!!|\?\?\?\+?)[ \t]*+([\w-]++)(.*)|===[+!]{0,2}[ \t]++()("[^"]*+")\s*+$""")
_COLONS = re.compile(r"(?::{3,}+|/{3,}+(?= |$))[ \t]*+(?:\{\.?)?([\w-]*+)\}?(.*)")
_QUARTO_BOX = re.compile(
    r":{3,}+[ \t]*+(?:\{[^{}]*?(?<![^\s{])\.|(?=[\w-]++\s*+$))(?:callout-(\w++)|callout|panel-tabset)(?![\w-])"
)
_STATEMENT = re.compile(
    r"""import\s++(?:['"]|(?:type\s++)?(?:[\w$]++\s*+,\s*+)?(?:\{|\*\s++as\s|[\w$]++\s++from\s++['"]))"""
    r"|export\s++(?:(?:const|let|var)\s++[\w$]++\s*+[=:]|default\s++(?:[\w$]++;?$|[({]|function\b)"
    r"|(?:async\s++)?function\s++[\w$]++\s*+\(|\{|\*\s++from)"
)
_COMPONENT = re.compile(r"<(/?)([A-Za-z][\w.]*+(?=[\s/>]|$)|(?=>))")
_DEFINITION = re.compile(r"\[[^\[\]]++\]:")
_TAG_PART = re.compile(r""""[^"]*+"|'[^'\n]*+'|`[^`]*+`|[{}<>]""")
_TEMPLATE = re.compile(r"(?:\{%[^{}]*%\}\s*+|\{\{[<%][^{}]*[>%]\}\}\s*+|\{:[^{}]*+\}\s*+)++")


def indented_admonition(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """MkDocs' `!!! note "Title"`, `??? tip` and `=== "Tab"`, whose bodies are indented prose."""
    found = _INDENTED.match(state.line_text(line))
    if not found or not state.has_room:
        return False
    rest = (found[2] or found[4] or "").strip()
    title = rest.partition('"')[2].rpartition('"')[0] if '"' in rest else rest
    body = state.skipEmptyLines(line + 1)
    has_body = body < end and state.sCount[body] >= state.sCount[line] + 2
    if silent or not has_body:
        return has_body
    state.open("admonition", state.add("label", line, line + 1, _label(found[1] or "", title)))
    outer, state.blkIndent = state.blkIndent, min(state.sCount[body], state.sCount[line] + 4)
    state.md.block.tokenize(state, body, end)
    state.blkIndent = outer
    state.close("admonition")
    return True


def fenced_admonition(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """The opening or closing line of `:::note Title` … `:::`, or of its `///` form."""
    found = _COLONS.match(state.line_text(line))
    if not found or silent:
        return bool(found)
    name, title = found[1], found[2].strip(" \t|[]")
    may_open = state.has_room and state.bMarks[line] < state.last_fence_end
    if box := _QUARTO_BOX.match(found[0]):
        name, title = box[1] or "", component_title(found[0])
        label = state.add("label" if name else "markup", line, line + 1, _label(name, title) or None)
        if may_open:
            state.open(":::", label if name else None).is_box = True
    elif not name and not title:
        state.add("markup", line, line + 1)
        state.end(":::")
    elif title.endswith(":::"):
        state.add("paragraph", line, line + 1, _label(name, title.rstrip(":")))
    else:
        label = state.add("label", line, line + 1, _label(name, "" if title.startswith("{") else title))
        if may_open:
            state.open(":::", label)
    return True


def _label(name: str, title: str) -> str:
    return ": ".join(part for part in (name.capitalize(), title) if part)


def statement(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """An MDX `import` or `export`, up to where its brackets balance."""
    if state.level or state.sCount[line] or not _STATEMENT.match(state.line_text(line)):
        return False
    depth, after = 0, line
    while after < end:
        text = state.line_text(after)
        depth += sum(map(text.count, "{[(")) - sum(map(text.count, "}])"))
        after += 1
        following = state.skipEmptyLines(after)
        # Only an indented or closing line carries a statement across a blank one.
        resumes = following < end and (state.sCount[following] > 0 or state.line_text(following)[0] in "}])")
        goes_on = depth > 0 and resumes if following > after else depth > 0 or _STATEMENT.match(state.line_text(after))
        if not goes_on:
            break
        after = following
    state.add("data", line, min(after, end)).skip = STATEMENT
    return True


def component(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """A JSX tag on lines of its own. What follows is still Markdown, read after the tag's title."""
    found = _COMPONENT.match(state.line_text(line))
    if not found or not _is_jsx(state, found) or not (tag := _whole_tag(state, line, end)):
        return False
    if silent:
        return True
    after, kind = line + tag.count("\n") + 1, "<" + found[2]
    title = component_title(tag)
    if tag.endswith("/>"):
        state.add("paragraph" if title else "markup", line, after, title or None)
    elif found[1]:
        state.add("markup", line, after)
        state.end(kind)
    else:
        label = state.add("label" if title else "markup", line, after, title or None)
        if found[2] in state.closed_components and state.has_room:
            state.open(kind, label if title else None)
    return True


def _is_jsx(state: MarkdownState, tag: re.Match[str]) -> bool:
    """Tell a JSX tag from HTML's, after which nothing is Markdown until a blank line."""
    name = tag[2]
    if not name or (name[0].isupper() and (state.mdx or not name.isupper())):
        return True
    if tag[1]:
        is_open = name != "details" and any(one.kind == f"<{name}" for one in state.containers)
        return is_open or (state.mdx and name == "div")
    if name == "div":
        return state.mdx or "className=" in tag.string or "={" in tag.string
    return "={" in tag.string and name not in BLOCK_TAGS


def _whole_tag(state: MarkdownState, line: int, end: int) -> str | None:
    """Return the tag that starts this line, if nothing follows it on its last line."""
    lines: list[str] = []
    for number in range(line, min(end, line + _MOST_LINES)):
        text = state.line_text(number).rstrip()
        if number > line and (not text or (text[0] == "<" and state.sCount[number] <= state.sCount[line])):
            return None
        lines.append(text)
        tag = "\n".join(lines) if text.endswith(">") else ""
        depth = 0
        for part in _TAG_PART.finditer(tag, 1):
            depth += (part[0] == "{") - (part[0] == "}")
            if depth <= 0 and part[0] in "<>":
                return tag if part.end() == len(tag) else None
    return None


def template_tag(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """A line of Liquid, Markdoc or Hugo tags, or an MDX comment."""
    text = state.line_text(line).rstrip()
    if _TEMPLATE.fullmatch(text):
        if not silent:
            state.add("markup", line, line + 1)
        return True
    last = line_holding(state, "*/}", line, end) if text.startswith("{/*") and not silent else None
    if last is None or not state.line_text(last).rstrip().endswith("*/}"):
        return False
    state.add("data", line, last + 1).skip = "comment"
    return True


def percent_comment(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """An Obsidian comment on lines of its own, which may hold blank lines and any markup."""
    text = state.line_text(line).rstrip()
    if not text.startswith("%%") or text.startswith("%%%"):
        return False
    if text.count("%%") > 1:
        last = None if silent or without_comments(text) else line
    else:
        last = _comment_end(state, line, end)
        # Within a paragraph, this may be the end of a comment that began on a line above.
        above = max(state.bMarks[state.line], state.bMarks[line] - 4000)
        if silent and state.src.count("%%", above, state.bMarks[line]) % 2:
            return False
    if last is not None and not silent:
        state.add("data", line, last + 1).skip = "comment"
    return last is not None


def _comment_end(state: MarkdownState, line: int, end: int) -> int | None:
    """Return the line that the next `%%` ends, unless that is in fenced code."""
    last = line_holding(state, "%%", line + 1, end)
    if last is None or (text := state.line_text(last).rstrip()).find("%%") != len(text) - 2:
        return None
    fences = sum(state.line_text(number).startswith(("```", "~~~")) for number in range(line, last))
    return None if fences % 2 else last


def line_holding(state: MarkdownState, mark: str, line: int, end: int) -> int | None:
    """Return the first line from here, within the open container, that holds this lower-case mark."""
    if line < state.missing.get(mark, 0):
        return None
    for number in range(line, end):
        text = state.line_text(number)
        if text and state.sCount[number] < state.blkIndent:
            end = number
            break
        if mark in text.lower():
            return number
    state.missing[mark] = end
    return None


def footnote(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """`[^name]: text`, with its indented continuation."""
    if not state.line_text(line).startswith("[^") or not state.has_room:
        return False
    from mdit_py_plugins.footnote.index import footnote_def

    state.open("footnote")
    found = footnote_def(state, line, end, silent)
    state.close("footnote")
    return found


def definition_after_footnote(state: MarkdownState, line: int, end: int, silent: bool) -> bool:
    """A link definition ends a footnote, though it ends no other paragraph: people list the two together."""
    return state.containers[-1].kind == "footnote" and _DEFINITION.match(state.line_text(line)) is not None
