"""BM25 over texts in memory."""

import math
from collections.abc import Iterable, Mapping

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


def score_terms(held: list[str], rarities: Mapping[str, float], mean_length: float) -> float:
    """Return the score of one text's terms, to the last bit as `Bm25` gives it. `rarities` are the question's."""
    total = 0.0
    for term, weight in rarities.items():
        if count := held.count(term):
            total += weight * (count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * len(held) / mean_length)))
    return total


class Bm25:
    """Scores a fixed set of texts, with Lucene's k1 = 1.2 and b = 0.75. Threads may share it."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        with as_input_error():
            self._language = language_code(language)
        self._okapi = _PositiveOkapi(terms(text, self._language) for text in texts)
        self._postings: dict[str, tuple[NDArray[np.intp], NDArray[np.float64]]] = {}

    def scores(self, question: str) -> list[float]:
        """Return each text's score, in order: 0 when it shares no term with the question, else above 0."""
        return self.score_array(question).tolist()  # type: ignore[no-any-return]

    def score_array(self, question: str) -> NDArray[np.float64]:
        """Return `scores` as an array."""
        total = np.zeros(self._okapi.corpus_size)
        for term in question_terms(question, self._language):
            if term in self._okapi.idf:
                holders, gains = self._posting(term)
                total[holders] += gains
        return total

    def _posting(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        # Built on first use: one question pays for its own terms only, and many questions pay once.
        if term not in self._postings:
            holders = [place for place, counts in enumerate(self._okapi.doc_freqs) if term in counts]
            self._postings[term] = np.array(holders), np.array(self._okapi.get_batch_scores([term], holders))
        return self._postings[term]


class _PositiveOkapi(BM25Okapi):  # type: ignore[misc]
    def __init__(self, texts: Iterable[list[str]]) -> None:
        try:
            super().__init__(texts, k1=_K1, b=_B)
        except ZeroDivisionError:
            # There are no texts to average over. The empty state that this leaves is right.
            return
        self.doc_len: NDArray[np.int64] = np.array(self.doc_len)

    def _calc_idf(self, nd: Mapping[str, int]) -> None:
        self.idf = {term: rarity(count, self.corpus_size) for term, count in nd.items()}
