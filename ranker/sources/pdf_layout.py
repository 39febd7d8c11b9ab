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
_LEADER = re.compile(r"(?:\. ?){5}\d{1,4}$")
_LONGEST_HEADING = 150
_RUNNING_PAGES = 3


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
class Paragraph:
    """A span of the extracted text, and what its look says about it."""

    start: int
    end: int
    page: int
    #: The size of its type if it is a heading, else 0.
    heading_size: float
    #: True for a running header, a page number or a line of the contents, which answer nothing.
    furniture: bool


def lay_out(pages: Sequence[Sequence[Line]]) -> tuple[str, list[Paragraph]]:
    """Return the pages as text, and the paragraphs in it."""
    body, spacing = _usual_setting(pages)
    edges = Counter(shape for lines in pages if lines for shape in {_shape(lines[0]), _shape(lines[-1])})
    parts: list[str] = []
    paragraphs: list[Paragraph] = []
    position = 0
    for page, lines in enumerate(pages, 1):
        for group in _paragraphs(lines, spacing):
            text, first = "\n".join(line.text for line in group), group[0]
            large = first.size > 1.12 * body and any(map(str.isalpha, text))
            at_edge = len(group) == 1 and not large and first in (lines[0], lines[-1])
            running = at_edge and (edges[_shape(first)] >= _RUNNING_PAGES or text.isdigit())
            furniture = running or bool(_LEADER.search(text))
            is_heading = large and not furniture and len(text) <= _LONGEST_HEADING and not text.endswith(".")
            paragraphs.append(Paragraph(position, position + len(text), page, first.size * is_heading, furniture))
            parts.append(text + "\n\n")
            position += len(parts[-1])
        parts.append("\f")
        position += 1
    return "".join(parts), paragraphs


def with_places(document: Document, text: str, paragraphs: Sequence[Paragraph]) -> Document:
    """Return the document with each block on the page where it starts, and under the headings before it."""
    starts, paths = [paragraph.start for paragraph in paragraphs], list(_heading_paths(text, paragraphs))
    blocks = []
    for block in document.blocks:
        place = bisect.bisect_right(starts, block.start) - 1
        paragraph = paragraphs[place]
        block = dataclasses.replace(block, page=paragraph.page, heading=paths[place])
        if block.end <= paragraph.end and paragraph.furniture:
            block = dataclasses.replace(block, heading=None, pointer=True)
        elif block.end <= paragraph.end and paragraph.heading_size:
            following = paragraphs[place + 1 : place + 2]
            has_body = bool(following) and following[0].heading_size < paragraph.heading_size
            block = dataclasses.replace(block, kind="heading", pointer=has_body)
        blocks.append(block)
    return dataclasses.replace(document, blocks=tuple(blocks))


def _usual_setting(pages: Sequence[Sequence[Line]]) -> tuple[float, float]:
    """Return the size of the body's type, and the distance between its lines as a multiple of that."""
    sizes: Counter[float] = Counter()
    steps: Counter[int] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
        for above, line in pairwise(lines):
            # A step inside a sentence is the spacing of lines, and not that of paragraphs.
            step, within = above.bottom - line.top, not _SENTENCE_END.search(above.text[-2:])
            if within and above.size == line.size and 0 < step < 3 * line.size:
                steps[round(step)] += 1
    body = sizes.most_common(1)[0][0]
    return body, max(steps.most_common(1)[0][0] / body, 1.0) if steps and body else 1.2


def _shape(line: Line) -> str:
    return re.sub(r"\d+", "0", line.text)


def _heading_paths(text: str, paragraphs: Sequence[Paragraph]) -> Iterator[str | None]:
    above: list[tuple[float, str]] = []
    for paragraph in paragraphs:
        if size := paragraph.heading_size:
            above = [heading for heading in above if heading[0] > size + 0.4][:5]
            above.append((size, " ".join(text[paragraph.start : paragraph.end].split())))
        yield " > ".join(title for _, title in above) or None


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
