"""Each document's own `answered`."""

import json

import pytest

import ranker

QUESTION = "What time is checkout?"
BLOCKS = [
    {"source": "inn", "text": "Checkout time is eleven in the morning."},
    {"source": "inn", "text": "Dogs stay free."},
    {"source": "lodge", "text": "Guests check out by noon."},
    {"source": "lodge", "text": "The sauna is heated with wood."},
    {"source": "garage", "text": "We change tyres while you wait."},
]
FAST = {"provider": "local", "model": "fast"}


def answered(**options):
    ranking = ranker.rank(QUESTION, BLOCKS, by="document", **options)
    return {document["source"]: document["answered"] for document in ranking.to_dict()["documents"]}


def test_a_document_is_judged_as_if_no_better_one_were_there():
    found = answered(**FAST)
    for source in ("inn", "lodge", "garage"):
        alone = ranker.rank(QUESTION, [block for block in BLOCKS if block["source"] == source], **FAST)
        assert found[source] == pytest.approx(alone.answered)
    assert found["garage"] < 0.3 < found["lodge"] <= found["inn"]


def test_what_is_returned_changes_no_answered():
    assert answered(**FAST, top=2, per_source=1).items() < answered(**FAST).items()


def test_a_replay_gives_the_same(tmp_path):
    assert answered(**FAST, record=tmp_path / "run") == answered(provider="static", recording=tmp_path / "run")


def test_another_judge_is_asked_once():
    class Judge:
        name, model, scale, calls = "mine", None, "estimate", 0

        def judge(self, question, blocks):
            self.calls += 1
            scores = [0.8 if "eleven" in block.text else 0.6 if "noon" in block.text else 0.1 for block in blocks]
            return ranker.Judgment(scores=scores, answered=0.9)

    assert answered(provider=(judge := Judge())) == {"inn": 0.9, "lodge": 0.6, "garage": 0.1}
    assert judge.calls == 1


def test_relative_scores_give_none():
    assert answered() == {"inn": None}


def test_the_view_for_people_shows_each_documents_own(cli):
    flags = "--provider", "local", "--model", "fast", "--by", "document", "--format", "pretty"
    shown = cli("rank", QUESTION, *flags, stdin=json.dumps(BLOCKS)).stdout.partition("each document alone\n")[2]
    assert shown.splitlines()[:3] == [f"{value:.2f}  {source}" for source, value in answered(**FAST).items()]
