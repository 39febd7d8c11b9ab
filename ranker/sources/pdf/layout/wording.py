"""Write out the words of one line: its spaces, superscripts and fractions, and the direction that it runs in."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from ranker.sources.pdf.page import Run

RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]")

_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_EXPONENT = re.compile(r"[-−–+]?[\d,]*")
_NOTE_LETTER = re.compile(r"[a-z](?:,[a-z])*")
_CLOSES_FIRST = re.compile(r"[^()]*+\)[^()]*+\(")
_MIRRORED = str.maketrans("()", ")(")


def spelled(runs: Sequence[Run], main: Run) -> str:
    """Return the text of a line's runs. `main` is the one that gives the line its baseline and size."""
    size, y = main.style.size, main.y
    parts: list[str] = []
    before = None
    for at, run in enumerate(runs):
        text = run.text
        # A space in the file stands after the text that was drawn before, which may be elsewhere.
        is_spaced = (
            before
            and run.spaced
            and (abs(run.left - before.right) > 0.1 or run.order - before.order < len(before.text) + 3)
        )
        is_apart = before is not None and (is_spaced or run.left - before.right > 0.15 * size)
        if run.y != y and run.style.size < 0.9 * size:
            if before and _is_fraction(before, run, y) and (len(parts) == 1 or not parts[-2][-1].isalpha()):
                parts[-1] = f"{' ' * (len(parts) > 1)}{before.text}/"
                is_apart = False
            elif y - run.y > 0.2 * size:
                is_alone = at == len(runs) - 1 or runs[at + 1].y != run.y
                text = _raised(text, before.text if before and before.y != run.y and is_alone and not is_apart else "")
        parts.append(" " + text if is_apart else text)
        before = run
    return "".join(parts)


def ends_fraction(chain: Sequence[Run], word: Run) -> bool:
    """Tell whether the word is the lower half of a small fraction, whose upper half ends the chain."""
    is_small = len(chain) > 1 and word.style.size < 0.9 * chain[-2].style.size
    return is_small and word.y - chain[-2].y < 0.5 * chain[-2].style.size and _is_fraction(chain[-1], word, chain[-2].y)


def _is_fraction(upper: Run, lower: Run, baseline: float) -> bool:
    is_stacked = upper.y < baseline < lower.y and lower.left < (upper.left + upper.right) / 2 < lower.right
    return is_stacked and upper.text.isdigit() and lower.text.isdigit()


def _raised(text: str, before: str) -> str:
    """Return a superscript. Otherwise 10² would read as 102, and tin with a footnote's letter as Sna."""
    if _EXPONENT.fullmatch(text):
        return text.translate(_RAISED)
    is_ordinal = before[-1:].isdigit() and text in "eoa"
    return "^" + text if before[-1:].isalnum() and _NOTE_LETTER.fullmatch(text) and not is_ordinal else text


def from_the_right(runs: Sequence[Run]) -> str | None:
    """Return the line from its right end, with any Latin words in their own order, if most of it runs that way."""
    words = sorted((word for run in runs for word in run.all_words()), key=lambda word: -word.left)
    turned = sum(len(word.text) for word in words if RIGHT_TO_LEFT.search(word.text))
    if 2 * turned < sum(len(word.text) for word in words):
        return None
    texts = {word: " " * (before.left - word.right > 0.12 * word.style.size) for before, word in pairwise(words)}
    parts = []
    for is_turned, group in groupby(words, lambda word: RIGHT_TO_LEFT.search(word.text) is not None):
        stretch = list(group)
        pieces = [piece for word in stretch for piece in (texts.get(word, ""), word.text)]
        # Latin words and figures keep their order, but the punctuation around them follows the line.
        if not is_turned and (places := [at for at, piece in enumerate(pieces) if any(map(str.isalnum, piece))]):
            pieces[places[0] : places[-1] + 1] = reversed(pieces[places[0] : places[-1] + 1])
        parts += pieces
    text = "".join(parts)
    # Some programs record a bracket by its shape, and some by its meaning.
    return text.translate(_MIRRORED) if _CLOSES_FIRST.match(text) else text
