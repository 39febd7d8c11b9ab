"""Find where a quote stands in a document, forgiving what copying and retyping change."""

import functools
import re
import unicodedata
from collections.abc import Iterator

#: From `start` up to `end`, in code points.
Span = tuple[int, int]

# What a reader of the rendered page never sees: link targets, tags and entities.
_UNSEEN = re.compile(r"\]\([^()\s]{0,2000}\)|</?[A-Za-z][^<>]{0,2000}>|&#?\w{1,10};")


def find_quote(quote: str, text: str) -> list[Span]:
    """Return every place where `quote` stands, or failing that, where its letters and digits do."""
    quote = quote.strip()
    spans = [(start, start + len(quote)) for start in _starts(quote, text)]
    if not spans and (letters := _letters(quote, True)[0]):
        for markup in (False, True):
            haystack, places = _letters(text, markup)
            spans = spans or [(places[at], places[at + len(letters) - 1] + 1) for at in _starts(letters, haystack)]
    # "pets" also stands in "carpets". Scripts without spaces have no whole words to prefer.
    whole = [span for span in spans if not _splits_word(text, span[0]) and not _splits_word(text, span[1])]
    return whole or spans


def _starts(needle: str, haystack: str) -> Iterator[int]:
    at = haystack.find(needle) if needle else -1
    while at >= 0:
        yield at
        at = haystack.find(needle, at + len(needle))


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1].isalnum() and text[at].isalnum()


@functools.lru_cache(maxsize=4)
def _letters(text: str, markup: bool) -> tuple[str, list[int]]:
    """Return the letters and digits without case or accents, and where each stood."""
    if not markup:
        text = _UNSEEN.sub(lambda match: " " * len(match[0]), text)
    kept, places = [], []
    for place, char in enumerate(text):
        for letter in char.lower() if char.isascii() else unicodedata.normalize("NFKD", char).casefold():
            if letter.isalnum():
                kept.append(letter)
                places.append(place)
    return "".join(kept), places
