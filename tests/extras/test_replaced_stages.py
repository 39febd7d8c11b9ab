"""`balanced` with a published embedder or reader in the place of its own."""

import json

import ranker
from ranker.models import published

E5, SMALL_READER = "intfloat/e5-small-v2", "google/flan-t5-small"
QUESTION = "Can I bring a pet along?"
BLOCKS = ["Dogs and cats stay free.", "Breakfast is served from seven to ten.", "Rooms along the river cost more."]


def test_with_close_cosines_meaning_still_outweighs_a_chance_word():
    assert ranker.rank(QUESTION, BLOCKS, provider="bm25").blocks[0].text == BLOCKS[2]
    ranking = ranker.rank(QUESTION, BLOCKS, provider="hybrid", embedder=E5)
    assert (ranking.blocks[0].text, ranking.model, ranking.scale) == (BLOCKS[0], E5, "relative")


def test_another_embedder_leaves_answered_to_the_fitted_models(caplog):
    question = "Can I bring a dog?"
    own, ranking = (ranker.rank(question, BLOCKS, provider="local", embedder=name) for name in (None, E5))
    assert ranking.model == f"{E5}+{published.CROSS_ENCODER.name}+{published.READER.name}"
    assert (ranking.blocks[0].text, ranking.scale, ranking.answered) == (BLOCKS[0], "estimate", own.answered)
    assert f"no fitted scale with {E5}" in caplog.text


def test_a_claim_is_checked_by_the_reader_that_is_named(caplog):
    verdict = ranker.check("Dogs stay free.", BLOCKS, provider="local", reader=SMALL_READER)
    assert verdict.model.endswith(f"+{SMALL_READER}") and f"no fitted scale with {SMALL_READER}" in caplog.text


def test_another_reader_gives_only_an_order_until_it_is_calibrated(cli, tmp_path):
    options = ("--provider", "local", "--reader", SMALL_READER)
    located = ranker.locate("Can I bring a dog?", BLOCKS, provider="local", reader=SMALL_READER)
    assert (located.blocks[0].text, located.scale, located.answered) == (BLOCKS[0], "relative", None)
    assert located.model.endswith(f"+{SMALL_READER}")

    text, labels, fitted = "\n\n".join(BLOCKS), tmp_path / "labels.jsonl", tmp_path / "fitted.json"
    answerable = {"question": "When is breakfast served?", "quote": [BLOCKS[1]]}
    questions = [answerable, {"question": "Who wrote Hamlet?", "quote": []}] * 15
    labels.write_text("\n".join(json.dumps(question | {"document": text}) for question in questions))
    done = cli("calibrate", labels, *options, "--output", fitted)
    assert fitted.exists(), done.stderr
    after = ranker.rank(answerable["question"], text, provider="local", reader=SMALL_READER, calibration=fitted)
    assert after.scale != "relative" and after.answered > 0.5
