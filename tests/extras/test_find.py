"""`find` with the real local reader."""

import pytest

import ranker

QUESTION = "When is data deleted?"
ANSWERS = ["After 60 days, we permanently delete all of your data.", "Backups are deleted within 30 days."]


@pytest.mark.parametrize("model", ["fast", "balanced"])
def test_a_passage_has_the_same_score_whatever_stands_beside_it(model):
    finder = ranker.Ranker(provider="local", model=model, threshold=0)
    together = finder.find(QUESTION, [*ANSWERS, "Breakfast is served at seven."]).blocks
    assert {hit.text for hit in together[:2]} == set(ANSWERS)
    assert together[1].score == finder.find(QUESTION, [together[1].text]).answered
