"""Find the tick boxes that are drawn on a page, as a printed or flattened form has them."""

from collections.abc import Sequence
from itertools import pairwise
from math import dist

from pypdfium2 import raw

from ranker.sources.pdf.content.drawings import Drawn, segments
from ranker.sources.pdf.page import Box, Field, Page, Run
from splitters.in_force import EMPTY_BOX, TICKED_BOX, box

_TICKS = frozenset("xX×✓✔✕✖✗✘√•●■")
# These are also bullets.
_SQUARES = "□◻❏❐❑❒"
_AS_BOXES = str.maketrans(dict.fromkeys(_SQUARES, EMPTY_BOX))
_SMALLEST_BOX = 6.5
# A page of more small shapes is a plot.
_MOST_FIGURES = 600


def read_ticks(page: Page, figures: Sequence[Drawn]) -> None:
    """Add each drawn box to the page's fields, and take away the letter that ticks it."""
    if not (words := page.words.get(0)):
        return
    figures = figures if len(figures) <= _MOST_FIGURES else ()
    ticks = [word for word in words if word.text in _TICKS]
    marks = {one.box for one in figures if _has_slant(one.handle)}
    taken = {tick for frame in _drawn_boxes(page, words, figures, marks, ticks) for tick in _within(frame, ticks)}
    typed = [word for word in words if word.text[0] in f"{_SQUARES}☐☑☒"]
    for word in typed[:_MOST_FIGURES]:
        size = word.style.size
        frame = Box(word.left, word.y - 0.9 * size, min(word.right, word.left + size), word.y + 0.2 * size)
        if (inside := _within(frame, ticks)) or any(frame.holds(mark.middle) for mark in marks):
            word.text = TICKED_BOX + word.text[1:]
            taken.update(inside)
    # Squares are boxes beside one that is ticked, and where a line offers several.
    if any(word.text[0] in "☑☒" for word in typed) or any(
        one.y == other.y and 0 < other.left - one.left < 12 * one.style.size for one, other in pairwise(typed)
    ):
        for word in typed:
            word.text = word.text.translate(_AS_BOXES)
    if taken:
        words[:] = [word for word in words if word not in taken]


def _drawn_boxes(
    page: Page, words: Sequence[Run], figures: Sequence[Drawn], marks: set[Box], ticks: Sequence[Run]
) -> list[Box]:
    found: dict[Box, tuple[bool, bool]] = {}
    for figure in sorted(figures, key=lambda one: -one.box.area):
        frame, middle = figure.box, figure.box.middle
        short, long = sorted((frame.right - frame.left, frame.bottom - frame.top))
        if short < max(_SMALLEST_BOX, 0.85 * long) or frame in marks or not _is_labelled(frame, words, ticks):
            continue
        if any(other.holds(middle) for other in (*found, *(field.box for field in page.fields))):
            continue
        inside = [one for one in figures if frame.holds(one.box.middle)]
        inner = [one for one in inside if one.box.area < 0.6 * frame.area and (not one.fill or _is_dark(one))]
        is_dark = any(_is_dark(one) and one not in inner and one.box not in marks for one in inside[::-1][:1])
        is_crossed = any(one.box in marks for one in inside) or bool(_within(frame, ticks))
        # A dark square with no tick is a bullet, or a key to colours.
        if is_crossed or not is_dark:
            kinds = [kind for kind, _, _ in segments(figure.handle)]
            found[frame] = is_crossed or bool(inner), kinds.count(raw.FPDF_SEGMENT_LINETO) < 3
    # Rings are bullets too, unless some are chosen and some not.
    has_choice = len({is_ticked for is_ticked, is_round in found.values() if is_round}) > 1
    frames = [frame for frame, (_, is_round) in found.items() if has_choice or not is_round]
    page.fields += [Field(frame, box(found[frame][0]), "", True) for frame in frames]
    if frames:
        page.dots = [dot for dot in page.dots if not any(frame.holds(dot.middle) for frame in frames)]
        page.rules = [rule for rule in page.rules if not any(frame.holds(rule) for frame in frames)]
    return frames


def _is_labelled(frame: Box, words: Sequence[Run], ticks: Sequence[Run]) -> bool:
    """Tell whether the frame is empty of words, and stands in a line of them at about their size."""
    level = [word for word in words if frame.top < word.y - 0.3 * word.style.size < frame.bottom and word not in ticks]
    return not any(word.left < frame.middle.left < word.right for word in level) and any(
        0.6 < (frame.right - frame.left) / word.style.size < 2.2 and any(map(str.isalpha, word.text)) for word in level
    )


def _within(frame: Box, ticks: Sequence[Run]) -> list[Run]:
    return [tick for tick in ticks if frame.holds(tick.middle)]


def _is_dark(figure: Drawn) -> bool:
    return figure.fill is not None and min(figure.fill[:3]) < 215


def _has_slant(drawn: int) -> bool:
    """A tick or a cross has a straight stroke that is neither level nor upright."""
    return any(
        kind == raw.FPDF_SEGMENT_LINETO
        and min(abs(x - from_x), abs(y - from_y)) > 0.25 * dist((x, y), (from_x, from_y))
        for (_, from_x, from_y), (kind, x, y) in pairwise(segments(drawn))
    )
