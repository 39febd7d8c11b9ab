"""What the models are given to read, and how much of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import splitters
from ranker.models import published
from ranker.providers.local.cascade import _rounds
from ranker.providers.local.fusion import shipped_fits
from ranker.providers.local.presets import PRESETS, Stage
from ranker.retrieval.passages import passages_of


def test_an_item_is_read_with_its_own_short_list_in_document_order():
    long_list = "\n".join(f"- Rule {number} is that boots stay outside the hut at all times." for number in range(20))
    blocks = splitters.split(f"# Trip\n\nBring:\n\n- Boots\n- A hat\n\nLeave:\n\n- Dogs\n\nRules:\n\n{long_list}")
    texts = [passage.text for passage in passages_of(blocks[::-1])][::-1]
    assert texts[2] == texts[3] == "Trip\nBring:\nBoots;\nA hat;"
    assert texts[4:] == [block.context for block in blocks[4:]]


@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 3)), min_size=1, max_size=8))
def test_stopping_early_never_misses_a_winner_whose_verdict_is_under_the_ceiling(blocks):
    priors, verdicts = np.array(sorted(blocks, reverse=True)).T
    stage, read = Stage("verdict", published.READER, 8, ceiling=3), {}
    for batch in _rounds(np.arange(len(blocks)), stage, {"prior": 1, "verdict": 1}, {"prior": priors}, read):
        read |= {at: verdicts[at] for at in batch}
    assert max(priors[at] + verdicts[at] for at in read) == max(priors + verdicts)
    assert len(read) <= 2 or priors[2] + 3 >= max(priors[:2] + verdicts[:2])


@pytest.mark.parametrize("preset", PRESETS)
def test_a_fit_weighs_only_the_signals_that_its_stages_give(preset):
    derived = {"bias", "lexical", "parent", "literal_lexical", "paraphrase_similarity"}
    for unit, stages in PRESETS[preset].stages.items():
        fit, given = shipped_fits()[preset][unit], [stage.signal for stage in stages]
        for depth, weights in enumerate(fit.merit, 1):
            assert weights.keys() - derived == set(given[:depth])
        assert len(fit.merit) == len(stages) and (fit.answered or {}).keys() - derived <= set(given)
