import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ranker

TEXT = "# Pets\n\nDogs stay free. Cats cost ten euros.\n\n# Food\n\nBreakfast is at seven.\n\nDogs may not dine.\n"
QUESTIONS = ["Do dogs stay free?", "When is breakfast?", "What do cats cost?", "Is there a pool?"]


@pytest.mark.parametrize(
    ("options", "said"),
    [({"tpo": 3}, "did you mean top"), ({"threshold": 0.5}, "use --top"), ({"calibration": "none.json"}, "none.json")],
)
def test_options_are_checked_when_it_is_made(options, said):
    with pytest.raises(ranker.InputError, match=said):
        ranker.Ranker(**options)


def test_a_call_overrides_options_for_itself_alone():
    asker = ranker.Ranker(top=1)
    assert [len(asker.rank("dogs", TEXT, **more).blocks) for more in ({}, {"top": 2}, {})] == [1, 2, 1]
    assert asker.rank("dogs", TEXT, provider="local", model="fast").provider == "local"
    assert asker.locate("cats", TEXT) == ranker.locate("cats", TEXT, top=1)
    choice = {"topic": ranker.Choice("Which?", {"pets": "dogs and cats", "food": "breakfast"})}
    assert asker.decide("My dog barks.", choice).choice("topic").choice == "pets"


def test_threads_that_share_one_get_what_each_would_alone(tmp_path):
    (tmp_path / "inn.md").write_text(TEXT)
    (index := ranker.Index(tmp_path / "index")).add(tmp_path / "inn.md", embed=True)
    options = {"provider": "local", "model": "fast", "shortlist": 3}
    calls = [(q, source, top) for q in QUESTIONS for source in (TEXT, tmp_path / "inn.md", index) for top in (1, 2)]
    asker = ranker.Ranker(**options)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda call: asker.rank(call[0], call[1], top=call[2]), calls))
    assert together == [ranker.rank(question, source, top=top, **options) for question, source, top in calls]


def test_a_recording_is_read_once(tmp_path):
    (folder := tmp_path / "kept").mkdir()
    live = ranker.Ranker(provider="local", model="fast", record=folder / "run.jsonl")
    expected = [live.rank(question, TEXT).answered for question in QUESTIONS]
    replay = ranker.Ranker(provider="static", recording=folder / "run.jsonl")
    shutil.rmtree(folder)
    assert [replay.rank(question, TEXT, top=1).answered for question in QUESTIONS] == expected


@pytest.mark.parametrize(("flags", "named"), [(("--where", "year=1"), "--where"), (("--budget", 3), "--budget 3")])
@pytest.mark.parametrize("style", ["json", "pretty"])
def test_an_option_that_leaves_nothing_is_named(cli, flags, named, style):
    done = cli("rank", "Do dogs stay free?", "--format", style, *flags, stdin=TEXT)
    assert (done.returncode, named in done.stderr) == (0, True)
    assert "match" not in done.stdout.lower()


@pytest.mark.parametrize("indexed", [False, True])
def test_a_recording_of_the_first_release_replays(indexed, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "recording-1")
    source = Path("inn.md")
    if indexed:
        (source := ranker.Index(tmp_path / "index")).add("inn.md", embed=True)
    replay = ranker.Ranker(provider="static", recording="run.jsonl")
    for then in json.loads(Path("results.json").read_bytes()):
        now = getattr(replay, then["way"])(then["question"], source, shortlist=then["shortlist"])
        assert (now.answered, now.blocks[0].text) == (then["answered"], then["best"])


def test_a_ranker_splits_a_folders_file_again_only_when_it_has_changed(tmp_path, monkeypatch):
    from ranker.retrieval import kept

    read, real = [], kept.read_bytes
    monkeypatch.setattr(kept, "read_bytes", lambda data, name, *more: read.append(data) or real(data, name, *more))
    (tmp_path / "a.md").write_text("Dogs stay.")
    (tmp_path / "b.md").write_text("Cats stay.")
    asker = ranker.Ranker()
    assert asker.rank("stay", tmp_path) == asker.rank("stay", tmp_path) and len(read) == 2
    (tmp_path / "a.md").write_text("Owls stay.")
    (tmp_path / "b.md").rename(tmp_path / "c.md")
    assert [(hit.source[-4:], hit.text) for hit in asker.rank("stay", tmp_path).blocks] == [
        ("a.md", "Owls stay."),
        ("c.md", "Cats stay."),
    ]
