"""What the models are given to read, and how much of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import splitters
from ranker.models import published
from ranker.providers.local.cascade import _rounds
from ranker.providers.local.conditions import main_clause
from ranker.providers.local.fusion import shipped_fits
from ranker.providers.local.passages import in_ordinary_case, with_its_list
from ranker.providers.local.presets import PRESETS, Stage


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("WE GIVE NO REFUNDS AT ALL. NOT EVER.", "We give no refunds at all. Not ever."),
        ("Terms\nWE ARE NOT LIABLE FOR (a) LOSS, says ACME.", "Terms\nWe are not liable for (a) loss, says ACME."),
        ("ÜBER ZAHLUNGEN WIRD NICHT VERHANDELT", "Über zahlungen wird nicht verhandelt"),
        ("Use GET, PUT or POST on the REST API.", None),
        ("押金会在七个工作日内退还。", None),
    ],
)
def test_only_a_long_run_of_capitals_is_read_in_ordinary_case(text, read):
    assert in_ordinary_case(text) == (read or text)


@given(st.text("AB ab.\n(É"))
def test_nothing_but_case_changes(text):
    assert in_ordinary_case(text).lower() == text.lower()


def test_an_item_is_read_with_its_own_short_list_in_document_order():
    long_list = "\n".join(f"- Rule {number} is that boots stay outside the hut at all times." for number in range(20))
    blocks = splitters.split(f"# Trip\n\nBring:\n\n- Boots\n- A hat\n\nLeave:\n\n- Dogs\n\nRules:\n\n{long_list}")
    assert with_its_list(blocks[3], blocks[::-1]) == "Trip\nBring:\nBoots; A hat"
    assert all(with_its_list(block, blocks) == block.context for block in blocks[4:])


@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 3)), min_size=1, max_size=8))
def test_stopping_early_never_misses_a_winner_whose_verdict_is_under_the_ceiling(blocks):
    priors, verdicts = np.array(sorted(blocks, reverse=True)).T
    stage, read = Stage("verdict", published.READER, 8, ceiling=3), {}
    for batch in _rounds(np.arange(len(blocks)), stage, {"prior": 1, "verdict": 1}, {"prior": priors}, read):
        read |= {at: verdicts[at] for at in batch}
    assert max(priors[at] + verdicts[at] for at in read) == max(priors + verdicts)
    assert len(read) == 1 or priors[1] + 3 >= priors[0] + verdicts[0]


@pytest.mark.parametrize(
    ("question", "clause"),
    [
        ("Do I keep my locker when I change teams?", "Do I keep my locker?"),
        ("If I move abroad, can I keep my plan?", "Can I keep my plan?"),
        ("is the deposit returned to me, even if we leave early", "Is the deposit returned to me?"),
        ("What happens if I cancel?", None),
        ("When is the next train to the coast?", None),
        ("Does the shop stay open after midnight?", None),
    ],
)
def test_a_main_clause_is_found_only_where_it_can_stand_alone(question, clause):
    assert main_clause(question) == clause


@pytest.mark.parametrize("preset", PRESETS)
def test_a_fit_weighs_only_the_signals_that_its_stages_give(preset):
    derived = {"bias", "lexical", "parent", "literal_lexical", "paraphrase_similarity"}
    for unit, stages in PRESETS[preset].stages.items():
        fit, given = shipped_fits()[preset][unit], [stage.signal for stage in stages]
        for depth, weights in enumerate(fit.merit, 1):
            assert weights.keys() - derived == set(given[:depth])
        assert len(fit.merit) == len(stages) and (fit.answered or {}).keys() - derived <= set(given)
