"""Mark the words that a line or an annotation strikes out."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ranker.sources.pdf.content.words import letter_boxes, pieces
from ranker.sources.pdf.page import Box, Page, Run

# In ems: how far from the middle of the small letters a strike may run, and how far past its words.
_OFF_MIDDLE, _OVERSHOOT = 0.19, 1.5
_LARGEST_TYPE = 60


def mark_struck(text_page: int, page: Page, lines: Sequence[Box], noted: Sequence[Box]) -> None:
    """`lines` are drawn, and may be anything. `noted` are the areas of StrikeOut annotations."""
    used = set()
    for turn, words in page.words.items() if lines or noted else ():
        by_height = sorted(words, key=lambda word: word.y)
        heights = [word.y for word in by_height]
        level = [line for line in {line.turned(turn) for line in lines} if line.is_flat]
        crossed = {line: _crossed(line, by_height, heights, 0) for line in level}
        # Ruled paper and a chart's grid cross some words by chance, but their other lines cross none.
        idle = Counter((round(line.left), round(line.right)) for line in level if not crossed[line])
        found = {
            line: met
            for line, met in crossed.items()
            if met and _strikes(line, met, idle[round(line.left), round(line.right)] > 1)
        }
        used |= {line.turned(-turn % 4) for line in found}
        for area in (area.turned(turn) for area in noted):
            found[area] = _crossed(area, by_height, heights, (area.bottom - area.top) / 2)
        strikes = defaultdict(list)
        for line, met in found.items():
            for word in met:
                strikes[word].append(line)
        if strikes:
            words[:] = [part for word in words for part in _parts(text_page, word, turn, strikes.get(word))]
    page.rules = [rule for rule in page.rules if rule not in used]


def _crossed(line: Box, words: Sequence[Run], heights: Sequence[float], reach: float) -> list[Run]:
    y = (line.top + line.bottom) / 2
    return [
        word
        for word in words[bisect_left(heights, y - reach) : bisect_right(heights, y + reach + _LARGEST_TYPE / 2)]
        if line.left < word.right
        and word.left < line.right
        and abs(word.y - 0.31 * word.style.size - y) < max(_OFF_MIDDLE * word.style.size, reach - word.style.size / 5)
    ]


def _strikes(line: Box, words: Sequence[Run], is_ruling: bool) -> bool:
    """A strike is as long as its words, or runs through much text, as through a table's row."""
    size = max(word.style.size for word in words)
    inked = sum(min(word.right, line.right) - max(word.left, line.left) for word in words)
    if inked < 0.4 * size or not any(letter.isalnum() for word in words for letter in word.text):
        return False
    # A piece of a plot may touch a label, but seldom starts or ends just where a word does.
    if inked < size and min(abs(words[0].left - line.left), abs(words[0].right - line.right)) > 0.15 * size + 1:
        return line.right - line.left < 2 * size and line.left < words[0].left and words[0].right < line.right
    past = max(min(word.left for word in words) - line.left, line.right - max(word.right for word in words))
    share = inked / (line.right - line.left)
    return (past < _OVERSHOOT * size and (share > 0.5 or len(words) > 2)) or (
        not is_ruling and share > (0.15 if len(words) > 2 else 0.5)
    )


def _parts(text_page: int, word: Run, turn: int, strikes: Sequence[Box] | None) -> list[Run]:
    if not strikes:
        return [word]
    middles = [(box.left + box.right) / 2 for box in (box.turned(turn) for box in letter_boxes(text_page, word))]
    marks = [any(line.left < middle < line.right for line in strikes) for middle in middles]
    # Code is read as it stands, marks and all, so what is struck is not code.
    style = word.style._replace(mono=False)
    return [
        replace(part, struck=True, style=style) if mark else part for part, mark in pieces(text_page, word, turn, marks)
    ]
