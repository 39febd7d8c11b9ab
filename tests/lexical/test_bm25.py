import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.base.errors import InputError
from ranker.retrieval.bm25 import Bm25


def test_inputs_of_zero_one_and_two_texts_score_their_matches_above_zero():
    assert Bm25([], "en").scores("refund") == []
    assert Bm25(["", "…"], "en").scores("refund") == [0, 0]
    assert Bm25(["refund"], "en").scores("refund") == [pytest.approx(math.log(4 / 3))]
    assert Bm25(["refund", "ship"], "en").scores("refund") == [pytest.approx(math.log(2)), 0]


def test_a_term_in_most_texts_still_counts_for_them():
    first, second, third = Bm25(["refund fee", "refund fee", "fee"], "en").scores("refund")
    assert first == second > third == 0


def test_scores_follow_the_formula():
    idf, length = math.log(1 + 2.5 / 1.5), 3 / 2
    expected = idf * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * length))
    assert Bm25(["tax fee tax", "fee", "ship fee"], "en").scores("tax")[0] == pytest.approx(expected)


PHRASES = st.lists(st.sampled_from(["refund", "fee", "tax", "ships", "the", "late"]), max_size=9).map(" ".join)


@given(st.lists(PHRASES, max_size=20), PHRASES, st.randoms())
def test_the_order_of_the_texts_changes_no_score(texts, question, random):
    shuffled = random.sample(texts, len(texts))
    before, after = (dict(zip(t, Bm25(t, "en").scores(question), strict=True)) for t in (texts, shuffled))
    assert before == after


def test_a_language_may_be_named_and_an_unknown_one_is_refused():
    assert Bm25(["Häuser"], "German").scores("Haus")[0] > 0
    with pytest.raises(InputError, match="ISO 639-1"):
        Bm25([], "klingon")
