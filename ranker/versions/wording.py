"""A block's words, apart from its number and its typography, and which of them differ from another's."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from ranker.versions.sequences import matching
from splitters.block import Block
from splitters.clauses import is_clause, number_of

# Chinese and Japanese have no spaces, so each character is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u00ad\u200b-\u200d\u2060\ufeff])"
_WORD = re.compile(rf"\d++(?:[.,]\d++)++|{_LETTER}++(?:['’]{_LETTER}++)*+|\.\.\.|-++|\S")
# What a word processor or a converter changes by itself.
_TYPOGRAPHY = str.maketrans("‘’‚“”„‐‑–—−", "'''\"\"\"-----", "\u00ad\u200b\u2060\ufeff") | str.maketrans(
    {"…": "...", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_NAMED = re.compile(
    r"(?:(?i:article|section|clause|rule|chapter|part|schedule|annex|appendix|exhibit) |§ ?)"
    r"(?:\d{1,4}(?:\.\d{1,3}){0,5}|[IVXLC]{1,7}|[A-Z])(?:[.:)](?:\s++|\Z)|\s++(?![a-z(])|\Z)"
)
_BARE = re.compile(r"\d{1,3}:?\s++(?![a-z])")


class Words(NamedTuple):
    """A run of a changed block's plain text."""

    op: Literal["same", "removed", "added"]
    text: str


def words_of(text: str) -> list[str]:
    """Return the words and punctuation marks as they are compared."""
    found: list[str] = _WORD.findall(text)
    return found if text.isascii() and "--" not in text else list(filter(None, map(_evened, found)))


def numbers_in(blocks: Sequence[Block]) -> list[str]:
    """Return the number that each of a document's blocks opens with, unless it may be an amount, as in "1.5 GB"."""
    has_clauses = any(is_clause(block.place) and "." in number_of(block.plain).rstrip(". ") for block in blocks)

    def own(block: Block) -> str:
        number, is_heading = number_of(block.plain), block.kind in ("heading", "section")
        sign, rest = number.strip().strip(".()"), block.plain[len(number) :]
        is_cited = is_clause(block.place) and sign in str(block.place)
        # The splitter knows a clause by the numbers next to its own, which an edit may have taken away.
        is_like_one = has_clauses and rest[:2].istitle() if "." in sign else block.kind == "item"
        if number and block.kind != "row" and (is_heading or is_cited or is_like_one):
            return number
        found = _NAMED.match(block.plain) or (_BARE.match(block.plain) if is_heading else None)
        return found[0] if found else ""

    return list(map(own, blocks))


def marked(old: str, new: str) -> tuple[Words, ...]:
    """Return the runs of both texts in reading order. Those that are not `removed` make up `new`."""
    (ours, before), (theirs, after) = _pieces(old), _pieces(new)
    runs, i, j = [], 0, 0
    for next_i, next_j in [*matching(ours, theirs), (len(ours), len(theirs))]:
        runs += [Words("removed", "".join(before[i:next_i])), Words("added", "".join(after[j:next_j]))]
        runs.append(Words("same", "".join(after[next_j : next_j + 1])))
        i, j = next_i + 1, next_j + 1
    grouped = groupby((run for run in runs if run.text), key=lambda run: run.op)
    return tuple(Words(op, "".join(run.text for run in group)) for op, group in grouped)


def _pieces(text: str) -> tuple[list[str], list[str]]:
    """Return each word as it is compared, and as it is written with the space after it."""
    found = [(word, match.start()) for match in _WORD.finditer(text) if (word := _evened(match[0]))]
    cuts = [0, *(start for _, start in found[1:]), len(text)]
    return [word for word, _ in found], [text[cuts[at] : cuts[at + 1]] for at in range(len(found))]


def _evened(word: str) -> str:
    return "-" if word[0] == "-" else unicodedata.normalize("NFC", word.translate(_TYPOGRAPHY))
