"""Each preset's scores, pinned. After a deliberate refit: python -m tests.extras.test_pinned_scores."""

import json
from pathlib import Path

import pytest

import ranker
from ranker.providers.local.presets import PRESETS

PINS = Path(__file__).with_name("pinned_scores.json")
BLOCKS = [
    "Dogs and cats stay free.",
    "The pool is heated all year.",
    "The pool has a shallow end for children.",
    "Checkout is at eleven.",
    "A late checkout can be had on request.",
]
# An answer, a paraphrase, a near miss and a question on another subject, so that the scores span the scale.
QUESTIONS = ["What time is checkout?", "Is my puppy welcome?", "When does the pool close?", "How do I bake bread?"]


def scores(preset, question, precision="float32"):
    ranking = ranker.rank(question, BLOCKS, provider="local", model=preset, precision=precision, top=0)
    return {"answered": ranking.answered} | {hit.id: hit.score for hit in ranking.blocks}


# Processors round differently, and int8 magnifies that, so the pins are in float32. Through the 48 layers of `best`'s
# reader, int8 differs between processors by more than any bound that would still catch a changed fit.
@pytest.mark.parametrize(
    ("preset", "precision", "tolerance"),
    [(preset, "float32", 0.002) for preset in PRESETS]
    + [(preset, "int8", 0.03) for preset in PRESETS if preset != "best"],
)
def test_a_preset_gives_its_pinned_scores(preset, precision, tolerance):
    pinned = json.loads(PINS.read_text()).get(preset)
    assert pinned, __doc__
    for question in QUESTIONS:
        assert scores(preset, question, precision) == pytest.approx(pinned[question], abs=tolerance), __doc__


if __name__ == "__main__":
    found = {
        preset: {asked: {key: round(p, 3) for key, p in sorted(scores(preset, asked).items())} for asked in QUESTIONS}
        for preset in PRESETS
    }
    PINS.write_text(json.dumps(found, indent=1) + "\n")
