"""Read what is marked on a page: the words that are struck out, and the boxes that are drawn and ticked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import dist

from pypdfium2 import raw

from ranker.sources.pdf.content.drawings import Drawings, Drawn, segments
from ranker.sources.pdf.content.words import Text
from ranker.sources.pdf.page import BY_HEIGHT, Box, Field, Page, Run, between
from splitters.in_force import AS_BOXES, SQUARES, TICKED_BOX, box

# In ems: how far from the middle of the small letters a strike may run, and how far past its words.
_OFF_MIDDLE, _OVERSHOOT = 0.19, 1.5
_LARGEST_TYPE = 60
_SMALLEST_BOX = 6.5
_TICKS = frozenset("xX×✓✔✕✖✗✘√•●■")
# A page of more small shapes is a plot.
_MOST_FIGURES = 600


def mark_struck(text: Text, page: Page, drawings: Drawings) -> None:
    """Mark the words that a line or an annotation strikes out. Such a line is no rule."""
    if not (drawings.lines or drawings.struck):
        return
    used = set()
    for turn, words in page.words.items():
        by_height = sorted(words, key=BY_HEIGHT)
        lines = (line.turned(turn) for line in drawings.lines)
        crossed = {line: _crossed(line, by_height, 0) for line in lines if line.is_flat}
        # Ruled paper and a chart's grid cross some words by chance, but their other lines cross none.
        idle = Counter((round(line.left), round(line.right)) for line, met in crossed.items() if not met)
        strikes = defaultdict(list)
        for line, met in crossed.items():
            if met and _strikes(line, met, idle[round(line.left), round(line.right)] > 1):
                used.add(line.turned(-turn))
                for word in met:
                    strikes[word].append(line)
        for area in (area.turned(turn) for area in drawings.struck):
            for word in _crossed(area, by_height, (area.bottom - area.top) / 2):
                strikes[word].append(area)
        if strikes:
            words[:] = [part for word in words for part in _parts(text, word, turn, strikes[word])]
    page.rules = [rule for rule in page.rules if rule not in used]


def _crossed(line: Box, words: list[Run], reach: float) -> list[Run]:
    y = (line.top + line.bottom) / 2
    near = between(words, y - reach, y + reach + _LARGEST_TYPE / 2)
    near = [word for word in near if line.left < word.right and word.left < line.right]
    return [one for one in near if abs(one.y - 0.31 * one.size - y) < max(_OFF_MIDDLE * one.size, reach - one.size / 5)]


def _strikes(line: Box, words: Sequence[Run], is_ruling: bool) -> bool:
    """A strike is as long as its words, or runs through much text, as through a table's row."""
    size = max(word.size for word in words)
    inked = sum(min(word.right, line.right) - max(word.left, line.left) for word in words)
    if inked < 0.4 * size or not any(letter.isalnum() for word in words for letter in word.text):
        return False
    # A piece of a plot may touch a label, but seldom starts or ends just where a word does.
    if inked < size and min(abs(words[0].left - line.left), abs(words[0].right - line.right)) > 0.15 * size + 1:
        return line.right - line.left < 2 * size and line.left < words[0].left and words[0].right < line.right
    past = max(min(word.left for word in words) - line.left, line.right - max(word.right for word in words))
    share = inked / (line.right - line.left)
    if past < _OVERSHOOT * size:
        return share > 0.5 or len(words) > 2
    return not is_ruling and share > (0.15 if len(words) > 2 else 0.5)


def _parts(text: Text, word: Run, turn: int, strikes: Sequence[Box]) -> list[Run]:
    if not strikes:
        return [word]
    middles = (text.box(word.order + at, turn).middle.left for at in range(len(word.text)))
    marks = [any(line.left < middle < line.right for line in strikes) for middle in middles]
    # Code is read as it stands, marks and all, so what is struck is not code.
    return [replace(part, struck=True, mono=False) if mark else part for part, mark in text.pieces(word, turn, marks)]


def read_ticks(page: Page, figures: Sequence[Drawn]) -> None:
    """Add each drawn box to the page's fields, and take away the letter that ticks it."""
    words = page.words.get(0, [])
    figures = figures if len(figures) <= _MOST_FIGURES else ()
    ticks = {word: word.middle for word in words if word.text in _TICKS}
    slanted = {one.box for one in figures if _has_slant(one.handle)}
    marks = [*ticks.values(), *(mark.middle for mark in slanted)]
    by_height = sorted((word for word in words if word not in ticks), key=BY_HEIGHT) if figures else []
    labelled = [one for one in figures if one.box not in slanted and _is_labelled_square(one.box, by_height)]
    frames = _add_boxes(page, labelled, figures, marks)
    typed = [word for word in words if word.text[0] in f"{SQUARES}☐☑☒"]
    for word in typed[:_MOST_FIGURES]:
        right = min(word.right, word.left + word.size)
        frame = Box(word.left, word.y - 0.9 * word.size, right, word.y + 0.2 * word.size)
        if any(map(frame.holds, marks)):
            word.text = TICKED_BOX + word.text[1:]
            frames.append(frame)
    # Squares are boxes beside one that is ticked, and where a line offers several.
    offers = any(one.y == other.y and 0 < other.left - one.left < 12 * one.size for one, other in pairwise(typed))
    if offers or any(word.text[0] in "☑☒" for word in typed):
        for word in typed:
            word.text = word.text.translate(AS_BOXES)
    if frames:
        words[:] = [word for word in words if not (word in ticks and any(one.holds(ticks[word]) for one in frames))]


def _add_boxes(page: Page, squares: Sequence[Drawn], figures: Sequence[Drawn], marks: Sequence[Box]) -> list[Box]:
    """Make fields of the squares and rings that are boxes, and return their frames."""
    ticked: dict[Box, bool] = {}
    rings = set()
    for square in sorted(squares, key=lambda one: -one.box.area):
        frame = square.box
        if any(other.holds(frame.middle) for other in (*ticked, *(field.box for field in page.fields))):
            continue
        inside = [one for one in figures if frame.holds(one.box.middle)]
        inner = [one for one in inside if one.box.area < 0.6 * frame.area and (not one.fill or _is_dark(one))]
        is_crossed = any(map(frame.holds, marks))
        # A dark square with no tick is a bullet, or a key to colours.
        if is_crossed or inside[-1] in inner or not _is_dark(inside[-1]):
            ticked[frame] = is_crossed or bool(inner)
            if sum(kind == raw.FPDF_SEGMENT_LINETO for kind, _ in segments(square.handle)) < 3:
                rings.add(frame)
    # Rings are bullets too, unless some are chosen and some not.
    frames = [frame for frame in ticked if frame not in rings or len({ticked[ring] for ring in rings}) > 1]
    if frames:
        page.fields += [Field(frame, box(ticked[frame])) for frame in frames]
        page.dots = [dot for dot in page.dots if not any(frame.holds(dot.middle) for frame in frames)]
        page.rules = [rule for rule in page.rules if not any(frame.holds(rule) for frame in frames)]
    return frames


def _is_labelled_square(frame: Box, words: list[Run]) -> bool:
    """Tell whether the frame is empty of words, and stands in a line of them at about their size."""
    if frame.sides[0] < max(_SMALLEST_BOX, 0.85 * frame.sides[1]):
        return False
    near = between(words, frame.top, frame.bottom + _LARGEST_TYPE)
    level = [word for word in near if frame.top < word.y - 0.3 * word.size < frame.bottom]
    return not any(word.left < frame.middle.left < word.right for word in level) and any(
        0.6 < (frame.right - frame.left) / word.size < 2.2 and any(map(str.isalpha, word.text)) for word in level
    )


def _is_dark(figure: Drawn) -> bool:
    return min(figure.fill[:3], default=255) < 215


def _has_slant(drawn: int) -> bool:
    """A tick or a cross has a straight stroke that is neither level nor upright."""
    lines = ((start, end) for (_, start), (kind, end) in pairwise(segments(drawn)) if kind == raw.FPDF_SEGMENT_LINETO)
    return any(min(abs(end[0] - start[0]), abs(end[1] - start[1])) > 0.25 * dist(start, end) for start, end in lines)
