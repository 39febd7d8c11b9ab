"""BM25 with Lucene's k1 = 1.2 and b = 0.75, and its scores over texts in memory."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

from ranker.base.errors import as_input_error
from ranker.retrieval.terms import question_terms, terms
from splitters.block import Block
from splitters.languages import language_code

#: What a word in a sentence's neighbourhood counts for, beside one of its own.
LEAD_WEIGHT = 0.3
_K1, _B = 1.2, 0.75


def searched_texts(block: Block) -> tuple[str, str]:
    """Return what is searched in a block at full weight, and what at `LEAD_WEIGHT`."""
    if block.sentence is None or not block.lead:
        return block.context, ""
    return "\n".join(filter(None, (block.title, block.heading, block.plain))), block.lead


def rarity(holders: int, texts: int) -> float:
    """Return the weight of a term that `holders` of the texts hold."""
    # Okapi's own IDF is zero or less for a term in half the texts, which hides matches in short inputs.
    return math.log1p((texts - holders + 0.5) / (holders + 0.5))


def saturation(count: int, length: int, mean_length: float) -> float:
    """Return what a term's rarity is multiplied by, in a text of `length` terms that holds it `count` times."""
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length / mean_length))


class Bm25:
    """Scores a fixed set of texts. Threads may share it."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        with as_input_error():
            self._language = language_code(language)
        held = [terms(text, self._language) for text in texts]
        # The library divides by the number of texts, and by that of distinct terms.
        self._size = len(held)
        self._okapi = BM25Okapi(held if any(held) else [[""]], k1=_K1, b=_B)
        self._postings: dict[str, tuple[NDArray[np.intp], NDArray[np.float64]]] = {}

    def scores(self, question: str) -> list[float]:
        """Return each text's score, in order: 0 when it shares no term with the question, else above 0."""
        return self.score_array(question).tolist()  # type: ignore[no-any-return]

    def score_array(self, question: str) -> NDArray[np.float64]:
        """Return `scores` as an array."""
        total = np.zeros(self._size)
        for term in question_terms(question, self._language):
            if term in self._okapi.idf:
                holders, gains = self._postings.get(term) or self._postings.setdefault(term, self._posting(term))
                total[holders] += gains
        return total

    def _posting(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        # Built on first use: one question pays for its own terms only, and many questions pay once.
        holders = [place for place, counts in enumerate(self._okapi.doc_freqs) if term in counts]
        self._okapi.idf[term] = rarity(len(holders), self._size)
        return np.array(holders), np.array(self._okapi.get_batch_scores([term], holders))
