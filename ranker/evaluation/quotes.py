"""Find where a quote stands in a document, forgiving what copying and retyping change."""

import contextlib
import functools
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.sources.given import described
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, file_bytes
from splitters.options import SplitOptions

#: From `start` up to `end`, in code points.
Span = tuple[int, int]

# What a reader of the rendered page never sees: link targets, tags and entities.
_UNSEEN = re.compile(r"\]\([^()\s]{0,2000}\)|</?[A-Za-z][^<>]{0,2000}>|&#?\w{1,10};")
_NO_QUOTE = {"", "none", "(none)", "null", "n/a", "#n/a", "na", "nan", "-", "–", "—"}


def given_quotes(given: Any, place: str) -> tuple[str, ...]:
    """Return the quotes in a cell, which holds one, a list, or a word for none."""
    if isinstance(given, str) and given.startswith(('["', "[]")) and given.endswith("]"):
        with contextlib.suppress(InputError):
            given = loads(given)
    quotes = given if isinstance(given, list) else [] if given is None else [given]
    for quote in quotes:
        if isinstance(quote, bool) or not isinstance(quote, str | int | float):
            raise InputError(f"{place}: the quote is {described(quote)}; give text, a list of texts, or null")
    return tuple(str(quote) for quote in quotes if str(quote).strip().casefold() not in _NO_QUOTE)


def text_of(document: Path | str, split: SplitOptions, read: ReadOptions) -> str:
    """Return the text to which the offsets of a document's blocks refer."""
    if isinstance(document, str):
        return document
    return extracted_text(file_bytes(document, read), document.as_posix(), split, read)


def evidence_of(quotes: Iterable[str], text: str, place: str, called: str) -> tuple[Span, ...]:
    """Return, in order, every place where one of a row's quotes stands. One that stands nowhere is an InputError."""
    spans: set[Span] = set()
    for quote in quotes:
        if not (found := find_quote(quote, text)):
            remedy = "copy it from there, or leave it empty if nothing answers"
            raise InputError(f"{place}: the quote {quote!r:.80} is not in {called}; {remedy}")
        spans.update(found)
    return tuple(sorted(spans))


def overlaps(evidence: Iterable[Span], start: int, end: int) -> bool:
    """Tell whether the text from `start` to `end` overlaps the evidence."""
    return any(start < last and first < end for first, last in evidence)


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


def _starts(needle: str, haystack: str) -> list[int]:
    return [found.start() for found in re.finditer(re.escape(needle), haystack)] if needle else []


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
