"""Write a PDF's paragraphs as Markdown, and remember the page that each part came from."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ranker.sources.extracted import Extracted
from ranker.sources.pdf.layout.lines import BULLETS
from ranker.sources.pdf.layout.paragraphs import Paragraph
from ranker.sources.pdf.layout.tables import Table
from ranker.sources.pdf.spelling import Spelling
from splitters.block import Document

_INLINE_MARKUP = re.compile(
    r"[`*]|\\(?![^!-/:-@\[-`{-~\n])|(?<!\w)_|<(?=[\w/!?])|&(?=#?\w+;)|\](?=[(\[:])|~(?=~)|(?<=\[)\^|\{(?=[#%/])|%(?=%)"
)
_LINE_MARKUP = re.compile(
    r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=[#>|]|[-+](?: |$)|[-=:!?+/]{3}|[-=][-=:| ]*+$|:-|\[(?:[ xX]|!\w++)\](?!\()))",
    re.MULTILINE,
)
_BULLET = re.compile(rf"[{BULLETS}] ?(?=.)|[-*] ")
_ORDINAL = re.compile(r"\d{1,3}[.)] ")
_DEEPEST_LIST = 6


def as_markdown(paragraphs: Sequence[Paragraph], page_count: int) -> Extracted:
    """Return the text, with a form feed after all that starts on each page."""
    spelling = Spelling("\n\n".join(text for paragraph in paragraphs for text in _texts(paragraph)))
    parts: list[str] = []
    # From each of these offsets on: the page, and the paragraph.
    starts: list[int] = []
    places: list[tuple[int, Paragraph]] = []
    position, page = 0, 1
    items: list[tuple[float, int]] = []
    for paragraph in paragraphs:
        if paragraph.page > page:
            parts.append("\f" * (paragraph.page - page) + "\n\n")
            position, page = position + len(parts[-1]), paragraph.page
        if paragraph.kind != "item":
            items.clear()
        written, at = _written(paragraph, spelling, items) + "\n\n", position
        for piece, number in zip(written.split("\f"), [page, *paragraph.turns.values()], strict=False):
            starts.append(at)
            places.append((number, paragraph))
            at += len(piece) + 1
        parts.append(written.replace("\f", "\n"))
        position += len(written)
    parts.append("\f" * (page_count - page + 1))

    def finish(document: Document) -> Document:
        blocks = []
        for block in document.blocks:
            number, first = places[bisect_right(starts, block.start) - 1]
            is_alone = first is places[bisect_right(starts, block.end - 1) - 1][1]
            if is_alone and first.kind in ("furniture", "contents"):
                block = replace(block, heading=None, lead=None, pointer=True)
            blocks.append(replace(block, page=number))
        return replace(document, blocks=tuple(blocks))

    return Extracted("".join(parts), "markdown", finish)


def _texts(paragraph: Paragraph) -> Iterator[str]:
    if paragraph.table:
        yield from (cell for row in (paragraph.table.names, *paragraph.table.rows) for cell in row)
    else:
        ends = ("\f" if at in paragraph.turns else "\n" for at in range(1, len(paragraph.lines) + 1))
        yield "".join(line.text + end for line, end in zip(paragraph.lines, ends, strict=True))[:-1]


def _written(paragraph: Paragraph, spelling: Spelling, items: list[tuple[float, int]]) -> str:
    if paragraph.table:
        return _table(paragraph.table, spelling)
    if paragraph.kind == "code":
        return _code(paragraph)
    text = spelling.mended(next(_texts(paragraph)))
    if paragraph.kind == "heading":
        return "#" * paragraph.level + " " + re.sub(r"(?<= )#+$", r"\\\g<0>", _inline(text))
    if paragraph.kind != "item":
        return _escaped(text)
    found = _BULLET.match(text) or _ORDINAL.match(text)
    marker = found[0] if found and found.re is _ORDINAL else "- "
    # `items` holds the place on the page, and the indent in the text, of each item that this one may lie inside.
    left = paragraph.lines[0].left
    while items and (items[-1][0] > left - 0.7 * paragraph.lines[0].style.size or len(items) >= _DEEPEST_LIST):
        items.pop()
    indent = items[-1][1] if items else 0
    items.append((left, indent + len(marker)))
    return " " * indent + marker + _escaped(text[found.end() if found else 0 :])


def _escaped(text: str) -> str:
    return "\f".join(_LINE_MARKUP.sub(r"\1\\", _INLINE_MARKUP.sub(r"\\\g<0>", part)) for part in text.split("\f"))


def _inline(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _code(paragraph: Paragraph) -> str:
    margin = min(line.left for line in paragraph.lines)
    indents = (min(40, round((line.left - margin) / (0.58 * line.style.size))) for line in paragraph.lines)
    code = "\n".join(" " * indent + line.text for indent, line in zip(indents, paragraph.lines, strict=True))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _table(table: Table, spelling: Spelling) -> str:
    width = len(table.names or table.rows[0])
    rows = [
        [_inline(spelling.mended(cell)).replace("|", "\\|") for cell in row]
        for row in (table.names or [""] * width, *table.rows)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * width, *rows[1:]))
