"""Join words that stand close together into runs, and put runs in rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from ranker.sources.pdf.layout.wording import RIGHT_TO_LEFT, ends_fraction, from_the_right, spelled
from ranker.sources.pdf.page import Box, Run, Style

BULLETS = "•◦▪▫‣●○■□◆◇❖➢➤►▶✓✔∙·⁃\uf0b7\uf0a7\uf0d8\uf0fc\uf076"
BOXES = "☐☑☒"
NUMBER = re.compile(r"[(\[<>~≈±+\-−–$€£¥]{0,3} ?\.?\d[\d.,' ]*+(?:%|[)\]*]{1,3})?")
LABEL = re.compile(r"[^\W\d_][^:.,]{0,30}: ")
CAPTION = re.compile(
    r"(?i:fig(?:ur[ea]|\.)|tab(?:le|leau|elle|la|\.)|abb(?:ildung|\.)|图|表) ?(?:[A-Z]?\d|[IVX]+\b|[A-Z]\b)"
)
#: Stands after an initial that may be a word by itself, until the document's other words decide.
INITIAL = "\x01"

_INITIAL = re.compile(r"""[“‘"'«]?[^\W\d_]""")
_MOST_CELL_WORDS = 8
_Y, _LEFT = attrgetter("y"), attrgetter("left")


def runs_of(words: Sequence[Run], dots: Sequence[Box] = ()) -> list[Run]:
    """Return the words joined into runs. A gap that could part two columns or two cells ends a run."""
    chains: list[list[Run]] = []
    for word in words:
        if chains and (_adjoins(chains[-1][-1], word) or ends_fraction(chains[-1], word)):
            chains[-1].append(word)
        else:
            chains.append([word])
    runs: list[Run] = []
    for row in rows_of(joined(chain) for chain in chains):
        chains = [row[:1]]
        for before, run in pairwise(row):
            if before.text in BULLETS and len(chains[-1]) == 1 and _is_marked(run, before.right):
                run.text, run.hang, run.left = f"• {run.text}", run.left, before.left
                chains[-1] = [run]
            elif _adjoins(before, run):
                chains[-1].append(run)
            else:
                chains.append([run])
        runs += map(joined, chains)
    runs.sort(key=_Y)
    heights = [run.y for run in runs]
    _mark_dots(runs, heights, dots)
    return [run for run in runs if len(run.text) > 2 or not _lend_initial(run, runs, heights)]


def rows_of(runs: Iterable[Run]) -> list[list[Run]]:
    """Return the runs that share a baseline, from the top down and each row from the left."""
    rows: list[list[Run]] = []
    for run in sorted(runs, key=_Y):
        if rows and run.y - (first := rows[-1][0]).y < 0.45 * min(run.style.size, first.style.size):
            rows[-1].append(run)
        else:
            rows.append([run])
    for row in rows:
        row.sort(key=_LEFT)
    return rows


def joined(runs: Sequence[Run]) -> Run:
    """Return one run for several of one line, in the style of most of it. It is bold or mono only if all of it is."""
    main = first = runs[0]
    if len(runs) == 1:
        return first
    style = first.style
    if any(run.style is not style for run in runs):
        shares: dict[float, int] = {}
        for run in runs:
            shares[run.style.size] = shares.get(run.style.size, 0) + len(run.text)
        most = max(shares.values())
        # Small capitals and subscripts may outnumber the letters that give the line its size.
        size = max(size for size, share in shares.items() if share >= 0.25 * most)
        main = next(run for run in runs if run.style.size == size)
        worded = [run.style for run in runs if run.style.size > 0.75 * size and any(map(str.isalpha, run.text))]
        style = Style(size, *map(all, list(zip(*worded or [main.style], strict=True))[1:]))
    is_struck = first.struck and all(run.struck for run in runs)
    marked = runs if is_struck else [replace(run, text=run.marked, struck=False) if run.struck else run for run in runs]
    text = spelled(marked, main)
    words = runs if len(runs) <= _MOST_CELL_WORDS else ()
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        text, words = from_the_right(marked) or text, runs
    left, right = min([run.left for run in runs]), max([run.right for run in runs])
    hang = first.hang or (runs[1].left if first.text in BULLETS else None)
    entered = any(run.entered for run in runs)
    return Run(
        text, left, right, main.y, style, first.order, first.spaced, hang, entered, words=words, struck=is_struck
    )


def _adjoins(before: Run, run: Run) -> bool:
    small, size = before.style.size, run.style.size
    if before.y == run.y and small == size and 0 <= run.left - before.right < 0.42 * size:
        return True
    if small > size:
        small, size = size, small
    gap = max(run.left - before.right, before.left - run.right)
    if abs(run.y - before.y) > 0.55 * size or (size > 1.9 * small and (gap > 0.2 * small or len(before.text) <= 2)):
        return False
    if run.left < before.left - 0.5 * size and not RIGHT_TO_LEFT.search(run.text + before.text):
        return False
    if gap < 0.42 * size:
        return True
    # Columns of figures stand closer than words do in a loose line, and so may two columns of text.
    is_apart = min(before.right - before.left, run.right - run.left) > 8 * size and abs(run.order - before.order) > 200
    return gap < 0.8 * small and not is_apart and not (NUMBER.fullmatch(run.text) and NUMBER.fullmatch(before.text))


def _is_marked(run: Run, marker_end: float) -> bool:
    return 0 < run.left - marker_end < 3 * run.style.size and run.text[0] not in BULLETS


def _mark_dots(runs: Sequence[Run], heights: Sequence[float], dots: Iterable[Box]) -> None:
    """Give a bullet to each run that has a drawn dot before it."""
    for dot in dots:
        middle, first = (dot.top + dot.bottom) / 2, bisect_left(heights, dot.top)
        beside = [
            run
            for run in runs[first : min(first + 50, bisect_right(heights, dot.bottom + 12))]
            if 0 < run.y - middle < 0.6 * run.style.size and run.right > dot.left - run.style.size / 2
        ]
        if beside and _is_marked(run := min(beside, key=_LEFT), dot.right) and any(map(str.isalpha, run.text)):
            run.text, run.hang, run.left = f"• {run.text}", run.left, dot.left


def _lend_initial(initial: Run, runs: Sequence[Run], heights: Sequence[float]) -> bool:
    """If the run is a drop cap, put it before its word, and return True."""
    size = initial.style.size
    if not (_INITIAL.fullmatch(initial.text) and initial.text.isupper()):
        return False
    beside = [
        run
        for run in runs[bisect_left(heights, initial.y - 0.8 * size) : bisect_right(heights, initial.y + 0.15 * size)]
        if size > 1.7 * run.style.size and -0.2 * size < run.left - initial.right < 1.5 * run.style.size
    ]
    if not beside or (len(beside) == 1 and not beside[0].text[0].islower()):
        return False
    beside[0].text = initial.text + INITIAL * (initial.text[-1] in "AIOYÀ") + beside[0].text
    for run in beside:
        run.left = initial.left
    return True
