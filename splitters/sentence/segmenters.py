"""The sentence libraries, asked only where sentences end. Neither is trusted to return the text."""

import re
import warnings
from functools import cache
from importlib.util import find_spec
from typing import Any

from splitters.errors import SplitError

PYSBD_LANGUAGES = frozenset("am ar bg da de el en es fa fr hi hy it ja kk mr my nl pl ru sk ur zh".split())  # noqa: SIM905

# pysbd ends a sentence at every line end, raises on some control characters, and uses these symbols as
# its own marks. sentencex raises on half a surrogate pair.
_SPACES = re.compile(r"[^\S ]|[\x00-\x1f]")
_RESERVED = re.compile("[ȸȹ∮∯☄☇☈☉☏☝♨♬♭♝♟ƪ⎋✂⌬ᓰᓱᓳᓴᓷᓸ\\\\\ud800-\udfff]")
# pysbd's rule for references after a full stop is exponential in the digits.
_REFERENCE = re.compile(r"\[(?=\d)")


def chosen(segmenter: str, language: str) -> str:
    """Return the library that will be used, refusing one that is not installed."""
    if segmenter == "sentencex" and not _has_sentencex():
        remedy = 'in a clone of noulrank, run: pip install ".[sentencex]"'
        raise SplitError(f"--segmenter sentencex needs the sentencex extra; {remedy}")
    is_wanted = segmenter == "sentencex" or (segmenter == "auto" and language not in PYSBD_LANGUAGES)
    return "sentencex" if is_wanted and _has_sentencex() else "pysbd"


@cache
def _has_sentencex() -> bool:
    return find_spec("sentencex") is not None


def sentencex_ends(text: str, language: str) -> list[int]:
    """Return where sentencex ends each sentence of a short text."""
    import sentencex

    found = sentencex.get_sentence_boundaries(language, _masked(text))
    return [sentence["start_index"] + len(sentence["text"].rstrip()) for sentence in found]


def pysbd_ends(text: str, language: str) -> list[int]:
    """Return where pysbd ends each sentence of a short text."""
    text = _masked(text)
    # A segmenter keeps its text, so threads cannot share one. Its own search for offsets is quadratic.
    segmenter = _pysbd().Segmenter(language if language in PYSBD_LANGUAGES else "en", clean=False)
    try:
        sentences = segmenter.processor(text).process()
    except (re.error, ValueError, IndexError):
        # Some languages build patterns from the text without escaping it.
        return []
    ends, position = [], 0
    for sentence in filter(None, map(str.strip, sentences)):
        start = text.find(sentence, position)
        if start >= 0:
            ends += [len(text[:start].rstrip()), position := start + len(sentence)]
    return ends


@cache
def abbreviations(language: str) -> frozenset[str]:
    """Return the words, in lower case, whose full stop may not end a sentence."""
    rules = _pysbd().languages.LANGUAGE_CODES[language if language in PYSBD_LANGUAGES else "en"]
    return frozenset(re.split(r"[. ]", " ".join(rules.Abbreviation.ABBREVIATIONS).lower()))


def _masked(text: str) -> str:
    return _REFERENCE.sub("{", _RESERVED.sub("x", _SPACES.sub(" ", text)))


@cache
def _pysbd() -> Any:
    with warnings.catch_warnings():
        # Its patterns hold escapes that Python warns about when it first compiles them.
        warnings.simplefilter("ignore")
        import pysbd

    return pysbd
