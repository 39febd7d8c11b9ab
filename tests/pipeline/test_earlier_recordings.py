"""A recording of 0.1.0, which read numbers, boxes, struck words and rows otherwise, still replays."""

import json
from pathlib import Path

import pytest

import ranker

FOLDER = Path(__file__).parent / "recording-2"
RESULTS = json.loads((FOLDER / "results.json").read_bytes())


def replay(then, source):
    asker = ranker.Ranker(provider="static", recording=FOLDER / "run.jsonl")
    return getattr(asker, then["way"])(then["question"], source, **then["options"]).to_dict()


@pytest.mark.parametrize("then", RESULTS, ids=lambda then: then["question"])
def test_it_gives_what_it_gave(then):
    now = replay(then, FOLDER / "lease.md")
    assert {name: now[name] for name in then["result"]} == then["result"]
    assert then["way"] != "rank" or now["blocks"][0]["text"] == then["best"]


def test_a_shortlist_is_found_again_in_an_index(tmp_path):
    (index := ranker.Index(tmp_path / "index")).add(FOLDER / "lease.md")
    assert replay(RESULTS[1], index)["answered"] == RESULTS[1]["result"]["answered"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("650", "600"),
        ("Report leaks", "Report no leaks"),
        ("flat in winter", "flat"),
        ("Heat the flat in winter", "Heat the winter in flat"),
        ("Boiler serviced", "Boiler not serviced"),
        ("| 40 |", "| 45 |"),
        ("| Cost |", "| Age |"),
        ("1. Report leaks.\n", ""),
    ],
)
def test_it_is_refused_once_the_words_have_changed(before, after, tmp_path):
    (tmp_path / "lease.md").write_text((FOLDER / "lease.md").read_text().replace(before, after))
    with pytest.raises(ranker.ProviderError, match="holds no recording"):
        replay(RESULTS[0], tmp_path / "lease.md")
