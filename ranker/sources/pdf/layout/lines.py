"""Join words that stand close together into runs, spell each run out, and put runs in rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from ranker.sources.pdf.page import BY_HEIGHT, STYLE, Box, Run, between
from ranker.sources.symbols import raised

Rows = Sequence[list[Run]]

BULLETS = "•◦▪▫‣●○■□◆◇❖➢➤►▶✓✔∙·⁃\uf0b7\uf0a7\uf0d8\uf0fc\uf076"
BOXES = "☐☑☒"
NUMBER = re.compile(r"[(\[<>~≈±+\-−–$€£¥]{0,3} ?\.?\d[\d.,' ]*+(?:%|[)\]*]{1,3})?")
LABEL = re.compile(r"[^\W\d_][^:.,]{0,30}: ")
CAPTION = re.compile(
    r"(?i:fig(?:ur[ea]|\.)|tab(?:le|leau|elle|la|\.)|abb(?:ildung|\.)|图|表) ?(?:[A-Z]?\d|[IVX]+\b|[A-Z]\b)"
)
CONTENTS_LINE = re.compile(r"(?:[.·] ?){4}\s*+(?:\d{1,4}|[ivxlc]{1,7})(?:, \d{1,4})*+$")
_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
_MARK = rf"[-–—*{BULLETS}{BOXES}]|\[(?:[ xX]|\d{{1,3}})\]|\({_COUNTER}\)|{_COUNTER}[.)]|\d\d?(?:\.\d\d?)++\.?"
ITEM = re.compile(rf"(?:{_MARK}) |[{BULLETS}{BOXES}]")
#: Stands after an initial that may be a word by itself, until the document's other words decide.
INITIAL = "\x01"

_HANGING = re.compile(rf"{_MARK}|o|\d\d?")
_INITIAL = re.compile(r"""[“‘"'«]?[^\W\d_]""")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]")
_NOTE_LETTER = re.compile(r"[a-z](?:,[a-z])*")
_CLOSES_FIRST = re.compile(r"[^()]*+\)[^()]*+\(")
_MOST_CELL_WORDS = 8
_LEFT = attrgetter("left")
_RIGHT = attrgetter("right")


def runs_of(words: Sequence[Run], dots: Sequence[Box] = ()) -> list[Run]:
    """Return the words joined into runs. A gap that could part two columns or two cells ends a run."""
    chains = chained(words, lambda chain, word: _adjoins(chain[-1], word) or _ends_fraction(chain, word))
    runs: list[Run] = []
    for row in rows_of(map(joined, chains)):
        chains = [row[:1]]
        for before, run in pairwise(row):
            if before.text in BULLETS and len(chains[-1]) == 1 and _takes_bullet(run, before.left, before.right):
                chains[-1] = [run]
            elif _adjoins(before, run):
                chains[-1].append(run)
            else:
                chains.append([run])
        runs += map(joined, chains)
    runs.sort(key=BY_HEIGHT)
    for dot in dots:
        near = between(runs, dot.top, dot.bottom + 12)[:50]
        middle = dot.middle.top
        beside = [run for run in near if 0 < run.y - middle < 0.6 * run.size and run.right > dot.left - run.size / 2]
        if beside and any(map(str.isalpha, (run := min(beside, key=_LEFT)).text)):
            _takes_bullet(run, dot.left, dot.right)
    return [run for run in runs if len(run.text) > 2 or not _lend_initial(run, runs)]


def chained(runs: Iterable[Run], belongs: Callable[[list[Run], Run], bool]) -> list[list[Run]]:
    """Return the runs in groups. Each goes with the group before it if it belongs there."""
    chains: list[list[Run]] = []
    for run in runs:
        if chains and belongs(chains[-1], run):
            chains[-1].append(run)
        else:
            chains.append([run])
    return chains


def rows_of(runs: Iterable[Run]) -> list[list[Run]]:
    """Return the runs that share a baseline, from the top down and each row from the left."""
    rows = chained(sorted(runs, key=BY_HEIGHT), lambda row, run: run.y - row[0].y < 0.45 * min(run.size, row[0].size))
    return [sorted(row, key=_LEFT) if len(row) > 1 else row for row in rows]


def joined(runs: Sequence[Run]) -> Run:
    """Return one run for several of one line, in the style of most of it. It is bold or mono only if all of it is."""
    main = first = runs[0]
    if len(runs) == 1:
        return first
    style = STYLE(first)
    if len(set(map(STYLE, runs))) > 1:
        shares: Counter[float] = Counter()
        for run in runs:
            shares[run.size] += len(run.text)
        # Small capitals and subscripts may outnumber the letters that give the line its size.
        size = max(size for size, share in shares.items() if 4 * share >= max(shares.values()))
        main = next(run for run in runs if run.size == size)
        worded = [run for run in runs if run.size > 0.75 * size and any(map(str.isalpha, run.text))] or [main]
        style = (
            size,
            all(one.bold for one in worded),
            all(one.italic for one in worded),
            all(one.mono for one in worded),
        )
    line = Run("", min(map(_LEFT, runs)), max(map(_RIGHT, runs)), main.y, first.order, first.spaced, *style)
    line.hangs = first.hangs or first.text in BULLETS
    line.entered = any(run.entered for run in runs)
    line.struck = first.struck and all(run.struck for run in runs)
    marked = runs if line.struck else [replace(run, text=run.marked) if run.struck else run for run in runs]
    line.text = _spelled(marked, main)
    line.words = runs if len(runs) <= _MOST_CELL_WORDS else ()
    if not line.text.isascii() and _RIGHT_TO_LEFT.search(line.text):
        line.text = _from_the_right(marked) or line.text
        line.words = runs
    return line


def with_marker(row: list[Run]) -> list[Run]:
    """Return the row as one run if it is an item's text beside its hanging marker, and else as it is."""
    if len(row) < 2 or row[1].left - row[0].right > 4 * row[1].size or not _HANGING.fullmatch(row[0].text):
        return row
    is_loose = all(run.left - before.right < 1.3 * run.size for before, run in pairwise(row[1:]))
    if not is_loose or not any(map(str.isalpha, row[1].text)) or row[0].size < 0.8 * row[1].size:
        return row
    line = joined(row)
    return [replace(line, text=f"•{line.text[1:]}" if row[0].text == "o" else line.text, hangs=True)]


def _adjoins(before: Run, run: Run) -> bool:
    if before.y == run.y and before.size == run.size and 0 <= run.left - before.right < 0.42 * run.size:
        return True
    small, size = sorted((before.size, run.size))
    gap = max(run.left - before.right, before.left - run.right)
    if abs(run.y - before.y) > 0.55 * size or (size > 1.9 * small and (gap > 0.2 * small or len(before.text) <= 2)):
        return False
    if run.left < before.left - 0.5 * size and not _RIGHT_TO_LEFT.search(run.text + before.text):
        return False
    # Columns of figures stand closer than words do in a loose line, and so may two columns of text.
    is_apart = min(before.right - before.left, run.right - run.left) > 8 * size and abs(run.order - before.order) > 200
    is_loose = 0.42 * size <= gap < 0.8 * small and not is_apart
    return gap < 0.42 * size or (is_loose and not (NUMBER.fullmatch(run.text) and NUMBER.fullmatch(before.text)))


def _takes_bullet(run: Run, left: float, right: float) -> bool:
    """If a mark between these places is the run's bullet, put it before the text, and return True."""
    is_marked = 0 < run.left - right < 3 * run.size and run.text[0] not in BULLETS
    if is_marked:
        run.text = f"• {run.text}"
        run.hangs = True
        run.left = left
    return is_marked


def _lend_initial(initial: Run, runs: list[Run]) -> bool:
    """If the run is a drop cap, put it before its word, and return True."""
    if not (_INITIAL.fullmatch(initial.text) and initial.text.isupper()):
        return False
    size = initial.size
    near = between(runs, initial.y - 0.8 * size, initial.y + 0.15 * size)
    beside = [run for run in near if size > 1.7 * run.size and -0.2 * size < run.left - initial.right < 1.5 * run.size]
    if not beside or (len(beside) == 1 and not beside[0].text[0].islower()):
        return False
    beside[0].text = initial.text + INITIAL * (initial.text[-1] in "AIOYÀ") + beside[0].text
    for run in beside:
        run.left = initial.left
    return True


def _spelled(runs: Sequence[Run], main: Run) -> str:
    """Return the text of a line's runs, with their spaces, superscripts and fractions. `main` gives the baseline."""
    size = main.size
    y = main.y
    first = runs[0]
    parts = [raised(first.text) if first.size < 0.9 * size and y - first.y > 0.2 * size else first.text]
    for before, run, after in zip(runs, runs[1:], [*runs[2:], main], strict=False):
        text = run.text
        gap = run.left - before.right
        # A space in the file stands after the text that was drawn before, which may be elsewhere.
        is_spaced = run.spaced and (abs(gap) > 0.1 or run.order - before.order < len(before.text) + 3)
        is_apart = is_spaced or gap > 0.15 * size
        if run.size < 0.9 * size:
            if _is_fraction(before, run, y) and (len(parts) == 1 or not parts[-2][-1].isalpha()):
                parts[-1] = f"{' ' * (len(parts) > 1)}{before.text}/"
                is_apart = False
            elif y - run.y > 0.2 * size:
                # Otherwise 10² would read as 102, and tin with a footnote's letter as Sna.
                is_note = before.y != run.y != after.y and not is_apart and before.text[-1].isalnum()
                is_ordinal = before.text[-1].isdigit() and text in "eoa"
                text = f"^{text}" if is_note and _NOTE_LETTER.fullmatch(text) and not is_ordinal else raised(text)
        parts.append(" " + text if is_apart else text)
    return "".join(parts)


def _ends_fraction(chain: Sequence[Run], word: Run) -> bool:
    """Tell whether the word is the lower half of a small fraction, whose upper half ends the chain."""
    is_small = len(chain) > 1 and word.size < 0.9 * chain[-2].size
    return is_small and word.y - chain[-2].y < 0.5 * chain[-2].size and _is_fraction(chain[-1], word, chain[-2].y)


def _is_fraction(upper: Run, lower: Run, baseline: float) -> bool:
    is_stacked = upper.y < baseline < lower.y and lower.left < (upper.left + upper.right) / 2 < lower.right
    return is_stacked and upper.text.isdigit() and lower.text.isdigit()


def _from_the_right(runs: Sequence[Run]) -> str | None:
    """Return the line from its right end, with any Latin words in their own order, if most of it runs that way."""
    words = sorted((word for run in runs for word in run.all_words()), key=lambda word: -word.left)
    if sum(len(word.text) if _RIGHT_TO_LEFT.search(word.text) else -len(word.text) for word in words) < 0:
        return None
    spaces = {word: " " for before, word in pairwise(words) if before.left - word.right > 0.12 * word.size}
    text = ""
    for is_turned, stretch in groupby(words, lambda word: _RIGHT_TO_LEFT.search(word.text) is not None):
        pieces = [piece for word in stretch for piece in (spaces.get(word, ""), word.text)]
        # Latin words and figures keep their order, but the punctuation around them follows the line.
        if not is_turned and (places := [at for at, piece in enumerate(pieces) if any(map(str.isalnum, piece))]):
            pieces[places[0] : places[-1] + 1] = reversed(pieces[places[0] : places[-1] + 1])
        text += "".join(pieces)
    # Some programs record a bracket by its shape, and some by its meaning.
    return text.translate(str.maketrans("()", ")(")) if _CLOSES_FIRST.match(text) else text
