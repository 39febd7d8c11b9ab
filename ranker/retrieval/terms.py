"""Turn questions and text into the terms that BM25 compares."""

import functools
import sys
import threading
from collections.abc import Iterator
from itertools import chain

import snowballstemmer
import Stemmer

from ranker.base.wordings import wordings_of
from ranker.retrieval.stop_words import is_stop_word
from ranker.retrieval.words import WORD, forms, grams, unaccented

#: Raised whenever a text's terms change, since a stored index holds the old ones.
TERMS_VERSION = 1

_LONGEST_WORD = 48
# Longer terms are cut, which keeps them whole enough to match and within what an index accepts.
_LONGEST_TERM = 128
# About 40 MB at most.
_CACHED_CHUNKS = 150_000


def stemmer_version() -> str:
    """Return what decides a word's terms, besides its language."""
    # snowballstemmer hands its work to PyStemmer, whose releases change some stems.
    return f"terms {TERMS_VERSION}, PyStemmer {Stemmer.version()}"


def terms(text: str, language: str) -> list[str]:
    """Return the text's terms in order, stop words included. A term never holds white space."""
    return list(chain.from_iterable(map(_analyzer(language).__getitem__, text.split())))


def question_terms(question: str, language: str) -> list[str]:
    """Return the question's distinct terms. Stop words are left out, unless nothing else remains."""
    return list(dict.fromkeys(term for wording in wordings_of(question) for term in _content_terms(wording, language)))


def matched_terms(question: str, text: str, language: str) -> list[str]:
    """Return the question's terms that the text holds, in the question's order."""
    present = set(terms(text, language))
    return [term for term in question_terms(question, language) if term in present]


def matching_spans(question: str, text: str, language: str) -> list[tuple[int, int]]:
    """Return the (start, end) of each word of `text` that matches the question: ordered and disjoint."""
    wanted, analyzer = set(question_terms(question, language)), _analyzer(language)
    spans: list[tuple[int, int]] = []
    for word in WORD.finditer(text):
        shared = wanted.intersection(analyzer[word[0]])
        found = sorted(_places(word[0], shared)) if word["unspaced"] else []
        for start, end in found or ([(0, len(word[0]))] if shared else []):
            start, end = start + word.start(), end + word.start()
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
    return spans


class _Analyzer(dict[str, tuple[str, ...]]):
    """Maps a chunk of text between white space to its terms, remembering those that it has seen."""

    def __init__(self, language: str) -> None:
        try:
            self._stemmer = snowballstemmer.stemmer(language)
        except KeyError:
            self._stemmer = None
        # A stemmer keeps state while it works.
        self._lock = threading.Lock()

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        found: list[str] = []
        for word in WORD.finditer(chunk):
            if word["unspaced"]:
                found += map(sys.intern, grams(word[0]))
            else:
                found += dict.fromkeys(stem for form in forms(word[0]) for stem in self.stems(form))
        result = tuple(found)
        if len(chunk) <= _LONGEST_WORD:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = result
        return result

    def stems(self, form: str) -> tuple[str, ...]:
        """Return one stem, or two where a word typed without its accents would stem differently."""
        bare = unaccented(form)
        if self._stemmer is None or len(form) > _LONGEST_WORD:
            return (bare[:_LONGEST_TERM],)
        with self._lock:
            stem: str = self._stemmer.stemWord(bare) or bare
            other = stem if bare == form else unaccented(self._stemmer.stemWord(form))
        return (stem,) if other in (stem, "") else (stem, other)


_analyzer = functools.cache(_Analyzer)


@functools.lru_cache(maxsize=256)
def _content_terms(question: str, language: str) -> tuple[str, ...]:
    analyzer, words = _analyzer(language), list(WORD.finditer(question))
    # Capitals mark a name ("the US", "in May", "vitamin A") only in a question that is otherwise without.
    capitals_matter = any(word[0].islower() and is_stop_word(word[0], language) for word in words) or (
        len(words) <= 3 and any(word[0].islower() for word in words)
    )
    content: list[str] = []
    for word in words:
        if word["unspaced"]:
            content += (gram for gram in grams(word[0]) if not is_stop_word(gram, language))
            continue
        named = capitals_matter and _is_name(word[0], question[max(0, word.start() - 4) : word.start()])
        for form in forms(word[0]):
            if named or not is_stop_word(form, language):
                content += analyzer.stems(form)
    return tuple(dict.fromkeys(content or terms(question, language)))


def _is_name(word: str, before: str) -> bool:
    if len(word) > 1 and word.isupper():
        return True
    opens_sentence = not before.rstrip()[-1:].isalnum()
    return word.isalpha() and word.istitle() and word != "I" and not opens_sentence


def _places(run: str, wanted: set[str]) -> Iterator[tuple[int, int]]:
    for gram in wanted:
        start = run.find(gram)
        while start >= 0:
            yield start, start + len(gram)
            start = run.find(gram, start + 1)
