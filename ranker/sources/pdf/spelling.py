"""Mend the words that the end of a line divided, going by how the rest of the document spells them."""

import itertools
import re
from collections import Counter

from ranker.sources.pdf.layout.lines import INITIAL

_WORD = re.compile(r"[^\W\d_]++(?:[-‐][^\W\d_]++)*+")
_DIVIDED = re.compile(r"(?<![\w‐-])([\w‐-]*\w)([-‐])([\n\f])(\w[\w‐-]*+)([^\s]*+ ?)")
_BREAK = re.compile(r"[-‐][\n\f]\w")
_UNSPACED = "[\u3000-\u9fff\uff00-\uffef]"
_UNSPACED_BREAK = re.compile(rf"\n(?:(?<={_UNSPACED}\n)(?={_UNSPACED})|(?<=\w[–—]\n)(?=\w))")
_DIVIDED_ADDRESS = re.compile(r"(https?:\S*[/._])\n(?=[a-z0-9]\S*[/.]\w)|(?<=\bhttp:)\n|(?<=\bhttps:)\n")
_INITIAL = re.compile(rf"(\w){INITIAL}(\w*)")
# English words that make compounds with a hyphen, and that seldom start or end a word without one.
_FIRST_PART = re.compile("self|well|half|cross|full|third|two|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|non")
_LAST_PART = re.compile(
    "based|term|time|known|free|related|specific|oriented|driven|friendly|owned|scale|level|quality|range|party"
    "|year|day|old|up|making|defined|speed|risk|income|sized"
)
_ENDING = re.compile(
    "[aeiouy]|ment|ness|less|ship|ful|hood|ward|wise|sel[fv]|[lnmt]i[ntz]|[cst]i[aeov]|[dlmnprt]a[bnt]|men"
)
_CONJUNCTIONS = frozenset(("and", "und", "oder", "bzw"))


class Spelling:
    """The words of one document."""

    def __init__(self, texts: list[str]) -> None:
        whole = " ".join(_DIVIDED.sub(" ", one) if _BREAK.search(one) else one for one in texts)
        self._counts = Counter(_WORD.findall(whole.lower().replace("‐", "-")))
        for word in [word for word in self._counts if word.count("-") > 1]:
            parts = word.split("-")
            self._counts.update(f"{first}-{last}" for first, last in itertools.pairwise(parts))

    def mended(self, text: str) -> str:
        """Return the text with each divided word on one line. A form feed inside a word moves to its end."""
        if _BREAK.search(text):
            text = _DIVIDED.sub(self._undivided, text).replace("\f\n", "\f")
        if "http" in text:
            text = _DIVIDED_ADDRESS.sub(r"\1", text)
        if INITIAL in text:
            text = _INITIAL.sub(self._with_initial, text).replace(INITIAL, "")
        return _UNSPACED_BREAK.sub("", text)

    def _undivided(self, found: re.Match[str]) -> str:
        head, hyphen, line_end, tail, rest = found.groups()
        first, last = re.split("[-‐]", head)[-1].lower(), re.split("[-‐]", tail)[0].lower()
        if tail in _CONJUNCTIONS and not self._counts[first + last]:
            return found[0]  # As in "pre- and post-war".
        word = head + hyphen * self._is_compound(head, tail, first, last) + tail + rest
        return word.removesuffix(" ") + "\f" if line_end == "\f" else word

    def _is_compound(self, head: str, tail: str, first: str, last: str) -> bool:
        closed, hyphenated = self._counts[first + last], self._counts[f"{first}-{last}"]
        if closed or hyphenated:
            return hyphenated > closed
        if not (head[-1].isalpha() and tail[0].isalpha()) or head[-1].isupper() != tail[0].isupper():
            return True
        if _FIRST_PART.fullmatch(first) or (_LAST_PART.fullmatch(last) and len(first) > 2):
            return True
        is_word = len(first) > 5 and head.isascii() and head.islower() and self._counts[first] > 0
        if is_word and len(last) > 4 and not _ENDING.match(last):
            return True
        # Typesetters avoid dividing a word that already has a hyphen.
        is_chain = len(first) < len(head) or len(last) < len(tail)
        return is_chain or (min(len(first), len(last)) > 2 and self._counts[first] > 0 and self._counts[last] > 0)

    def _with_initial(self, found: re.Match[str]) -> str:
        initial, rest = found.groups()
        # The count includes this very place.
        is_apart = self._counts[rest.lower()] > 1 and not self._counts[(initial + rest).lower()]
        return initial + " " * is_apart + rest
