"""A recording of 0.1.0, which divided the same sources and claims otherwise, replays or says to record again."""

import json
import shutil
from pathlib import Path

import pytest

import ranker

FOLDER = Path(__file__).parent / "recording-3"
RESULTS = json.loads((FOLDER / "results.json").read_bytes())
STATIC = {"provider": "static", "recording": "run.jsonl"}
INN, MAIL, PAGE = Path("inn.md"), Path("mail.mbox"), Path("page.html")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copy"))


def evenly(state, questions):
    return {name: 0.25 if question.type == "noul" else [0.5, 0.25, 0.25] for name, question in questions.items()}


def change(path, before, after):
    path.write_text(path.read_text().replace(before, after))


@pytest.mark.parametrize("then", RESULTS, ids=lambda then: then["question"])
def test_it_gives_what_it_gave(then):
    now = getattr(ranker, then["way"])(then["question"], Path(then["source"]), **STATIC, **then["options"]).to_dict()
    assert {name: now[name] for name in then["result"]} == then["result"]
    assert now["blocks"][0]["score"] == then["best"]


def test_a_sentence_that_was_recorded_whole_is_checked_whole():
    claims = ranker.check_each(Path("answer.txt"), INN, **STATIC).claims
    assert [round(claim.verdict.probabilities["yes"], 3) for claim in claims] == [0.892, 0.831, 0.773]


def test_an_answer_that_rests_on_hidden_text_must_be_recorded_again():
    with pytest.raises(ranker.ProviderError, match="read differently since, so record it again"):
        ranker.rank("Are cats allowed?", PAGE, **STATIC)


@pytest.mark.parametrize(
    ("way", "question", "source"),
    [("rank", "Are cats allowed?", PAGE), ("rank", "Are dogs allowed?", MAIL), ("check", "Laundry takes 2 days.", INN)],
)
def test_what_is_recorded_again_in_the_same_file_stands(way, question, source):
    recorded = getattr(ranker, way)(question, source, provider=evenly, record="run.jsonl")
    replayed = getattr(ranker, way)(question, source, **STATIC)
    assert [(hit.id, hit.score) for hit in replayed.blocks] == [(hit.id, hit.score) for hit in recorded.blocks]


def test_only_attachments_are_left_out():
    change(MAIL, "Second.", "Second.\n\nNo dogs.")
    with pytest.raises(ranker.ProviderError, match="holds no recording"):
        ranker.rank("Are dogs allowed?", MAIL, **STATIC)


def test_a_recording_of_today_leaves_out_no_attachment():
    whole = MAIL.read_text()
    change(MAIL, "Attached cats.", "")
    ranker.rank("cats", MAIL, provider=evenly, record="today.jsonl")
    MAIL.write_text(whole)
    with pytest.raises(ranker.ProviderError, match="run it once"):
        ranker.rank("cats", MAIL, provider="static", recording="today.jsonl")
