"""Recover paragraphs and headings from where a PDF's lines stand, since the format records neither."""

import bisect
import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from splitters.block import Document

_ITEM = re.compile(r"[•◦▪‣●○■\uf0b7\uf0a7]|[-–*]\s|\(?(?:\d{1,2}|[a-z])[.)]\s")
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)]?$""")
_LONGEST_HEADING = 150


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a page, measured in points. Baselines count up from the foot of the page."""

    text: str
    left: float
    right: float
    #: The baselines of its first and last characters, which differ where a hyphenated word joined two lines.
    top: float
    bottom: float
    size: float


@dataclass(frozen=True, slots=True)
class Heading:
    """A span of the extracted text that is set in larger type, and the path of headings down to it."""

    start: int
    end: int
    path: str
    has_body: bool


def lay_out(pages: Sequence[Sequence[Line]]) -> tuple[str, list[Heading]]:
    """Return the pages as text, and the headings in it."""
    sizes: Counter[float] = Counter()
    steps: Counter[int] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
        # A step inside a sentence is the spacing of lines, and not that of paragraphs.
        within = (pair for pair in pairwise(lines) if not _SENTENCE_END.search(pair[0].text[-2:]))
        steps.update(
            round(a.bottom - b.top) for a, b in within if a.size == b.size and 0 < a.bottom - b.top < 3 * a.size
        )
    body = sizes.most_common(1)[0][0]
    spacing = steps.most_common(1)[0][0] / body if steps and body else 1.2

    parts: list[str] = []
    headings: list[Heading] = []
    open_headings: list[tuple[float, str]] = []
    position = 0
    for number, lines in enumerate(pages):
        if number:
            parts.append("\f")
            position += 1
        for paragraph in _paragraphs(lines, max(spacing, 1.0)):
            text, size = "\n".join(line.text for line in paragraph), paragraph[0].size
            is_heading = size > 1.12 * body and len(text) <= _LONGEST_HEADING and any(map(str.isalpha, text))
            if headings and not headings[-1].has_body and not is_heading:
                headings[-1] = dataclasses.replace(headings[-1], has_body=True)
            if is_heading:
                open_headings = [above for above in open_headings if above[0] > size + 0.4][:5]
                if open_headings:
                    headings[-1] = dataclasses.replace(headings[-1], has_body=True)
                open_headings.append((size, " ".join(text.split())))
                path = " > ".join(title for _, title in open_headings)
                headings.append(Heading(position, position + len(text), path, has_body=False))
            parts.append(text + "\n\n")
            position += len(parts[-1])
    return "".join(parts), headings


def with_places(document: Document, text: str, headings: Sequence[Heading]) -> Document:
    """Return the document with each block on the page where it starts, and under the heading before it."""
    starts, blocks = [heading.start for heading in headings], []
    page_ends = [match.start() for match in re.finditer("\f", text)]
    for block in document.blocks:
        block = dataclasses.replace(block, page=bisect.bisect_left(page_ends, block.start) + 1)
        if place := bisect.bisect_right(starts, block.start):
            heading = headings[place - 1]
            block = dataclasses.replace(block, heading=heading.path)
            if block.end <= heading.end:
                block = dataclasses.replace(block, kind="heading", pointer=heading.has_body)
        blocks.append(block)
    return dataclasses.replace(document, blocks=tuple(blocks))


def _paragraphs(lines: Sequence[Line], spacing: float) -> Iterator[Sequence[Line]]:
    start = 0
    for place, (above, line) in enumerate(pairwise(lines), 1):
        if _opens_paragraph(above, line, spacing):
            yield lines[start:place]
            start = place
    if lines:
        yield lines[start:]


def _opens_paragraph(above: Line, line: Line, spacing: float) -> bool:
    size, step = max(above.size, line.size), above.bottom - line.top
    if abs(step) < size / 2:
        return False  # A superscript, or another cell of the same row.
    if step > 1.25 * spacing * size or abs(above.size - line.size) > 0.11 * size:
        return True
    ended = bool(_SENTENCE_END.search(above.text[-2:]))
    if _ITEM.match(line.text):
        return ended or not line.text[0].isalnum() or bool(_ITEM.match(above.text))
    # After a sentence: a new column, an indent, or a line that stopped well short of the margin.
    return ended and (step < 0 or line.left - above.left > 0.8 * size or line.right - above.right > 8 * size)
