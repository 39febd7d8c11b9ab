"""An update loses nothing, holds nothing twice, and knows what it was given."""

import json
import os
import shutil
import time
import unicodedata
from pathlib import Path

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

import ranker
from ranker import Index, InputError
from ranker.retrieval.index import searching, writing
from tests.index.looking import changes, sources, texts, write


def test_a_folder_that_moved_away_is_not_dropped_for_another_of_the_same_name(index, monkeypatch):
    write({"a/one.md": "Ants march.", "b/two.md": "Bees hum."})
    both, top = Index("both"), Path.cwd()
    monkeypatch.chdir("a")
    both.add(".")
    monkeypatch.chdir(top / "b")
    (top / "a").rename(top / "away")
    assert both.add(".") == changes(added=1)
    assert texts(both) == ["Ants march.", "Bees hum."]


def test_an_index_that_moved_alone_holds_each_file_once(index):
    Path("deep/er").mkdir(parents=True)
    moved = Index(shutil.move("index", "deep/er/index"))
    assert moved.add(Path("docs").absolute()) == changes(unchanged=3)
    assert texts(moved) == ["Apples are red.", "Bananas are long."]


def test_brackets_in_a_name_are_never_a_glob(index):
    write({"docs/[id].md": "Route.", "docs/i.md": "Eye.", "docs/d.md": "Dee."})
    index.add("docs")
    assert index.remove("docs/[id].md") == {"removed": 1}
    with pytest.raises(InputError, match="holds no file"):
        index.remove("docs/[id].md")
    assert {"Eye.", "Dee."} <= set(texts(index))


def test_without_its_tokenizer_an_update_fails_and_keeps_the_old_blocks(index, cli):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save("words.json")
    assert cli("index", "add", "merged", "docs", "--merge", 50, "--tokenizer", "words.json").returncode == 0
    os.remove("words.json")
    write({"docs/a.md": "Apples are big."})
    done = cli("index", "add", "merged", "docs")
    assert (done.returncode, "words.json" in done.stderr) == (2, True)
    assert texts(Index("merged")) == ["Apples are red.", "Bananas are long."]


def test_a_file_that_can_no_longer_be_read_keeps_its_blocks_and_fails_the_update(index):
    write({"docs/c.jsonl": '{"text": "Cherries."}'})
    index.add("docs")
    write({"docs/c.jsonl": '{"text": "Cherries."}\n{"text": ', "docs/a.md": "Apples are big."})
    with pytest.raises(InputError, match=r"c\.jsonl, line 2.*old blocks stay"):
        index.add("docs")
    assert texts(index) == ["Apples are big.", "Bananas are long.", "Cherries."]


def test_add_without_paths_reads_again_what_was_given_as_it_was_given(index, monkeypatch):
    write({"notes/x.md": "Xylem.", "notes/x.txt": "Left out.", "single.md": "Single."})
    index.add("notes", include=["*.md"])
    index.add("single.md")
    index.remove("docs/b.md")
    write({"notes/y.md": "Yarrow.", "notes/y.txt": "Left out too.", "single.md": "Still single."})
    os.remove("docs/a.md")
    monkeypatch.chdir("notes")
    assert index.add() == changes(added=1, updated=1, unchanged=2, removed=1)
    assert texts(index) == ["Still single.", "Xylem.", "Yarrow."]
    assert (sources(index, "yarrow"), index.info()["folders"]) == (["notes/y.md"], ["docs", "notes"])


def test_a_refresh_does_not_empty_the_index_when_a_folder_is_away(index):
    os.rename("docs", "unplugged")
    with pytest.raises(InputError, match="docs is not there"):
        index.add()
    assert len(texts(index)) == 2


def test_a_hit_whose_file_has_changed_says_so(index, caplog):
    os.utime("docs/b.md")
    write({"docs/a.md": "Pears. Apples are red."})
    hits = ranker.rank("apples bananas", index).to_dict()["blocks"]
    assert {hit["source"]: hit.get("stale") for hit in hits} == {"docs/a.md": True, "docs/b.md": None}
    assert "docs/a.md changed after the index read it" in caplog.text
    index.add()
    assert not any(hit.stale for hit in ranker.rank("apples bananas", index).blocks)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_found_however_its_accent_is_spelled(index, stored, typed):
    stored, typed = (unicodedata.normalize(form, "docs/café.md") for form in (stored, typed))
    write({stored: "Apples and coffee."})
    index.add("docs")
    for source in (index, Path("docs")):
        assert [hit.source for hit in ranker.rank("apples", source, where={"source": typed}).blocks] == [stored]
    assert index.remove(typed) == {"removed": 1}


def test_terms_of_another_stemmer_are_announced_and_redone_without_the_files(index, monkeypatch, caplog):
    before = index.info()
    for module in (searching, writing):
        monkeypatch.setattr(module, "stemmer_version", lambda: "newer 9")
    assert sources(Index("index"), "apple") == ["docs/a.md"]
    assert "built with another stemmer" in caplog.text
    caplog.clear()
    shutil.rmtree("docs")
    write({"c.md": "Cherries."})
    index.add("c.md")
    assert (sources(index, "apple"), index.info()["blocks"], caplog.text) == (["docs/a.md"], before["blocks"] + 1, "")


def test_a_records_metadata_is_stored_once(index):
    metadata = {"notes": os.urandom(20_000).hex(), "year": 2031}
    text = "\n\n".join(f"Rule {n} applies." for n in range(1000))
    write({"big.jsonl": json.dumps({"_id": "d", "text": text, "metadata": metadata})})
    index.add("big.jsonl")
    assert index.info()["bytes"] < 2_000_000
    [hit] = ranker.rank("rule 731", index, top=1, where={"year": 2031}).blocks
    assert (hit.text, hit.metadata) == ("Rule 731 applies.", metadata)


def test_work_on_paths_grows_in_step_with_their_number(index, monkeypatch):
    def joins(count):
        files = {f"many{count}/{n}.md": f"Rule {n}." for n in range(count)}
        write(files)
        Index(f"index{count}").add(list(files))
        calls, join = [], os.path.join
        with monkeypatch.context() as patch:
            patch.setattr(os.path, "join", lambda *parts: calls.append(None) or join(*parts))
            assert Index(f"index{count}").add(list(files)) == changes(unchanged=count)
        return len(calls)

    assert joins(200) < 12 * joins(20)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_during_an_update_neither_hangs_nor_harms_it(index):
    parent, children = os.getpid(), []

    def fork_once(blocks):
        if not children:
            if not (child := os.fork()):
                raise SystemExit
            children.append(child)
            deadline = time.monotonic() + 60
            while not os.waitpid(child, os.WNOHANG)[0]:
                if time.monotonic() > deadline:
                    os.kill(child, 9)
                    pytest.fail("the child hangs")
                time.sleep(0.01)

    write({"docs/a.md": "Apples are big.", "docs/c.md": "Cherries."})
    try:
        index.add("docs", progress=fork_once)
    finally:
        if os.getpid() != parent:
            os._exit(0)
    assert children
    assert texts(index) == ["Apples are big.", "Bananas are long.", "Cherries."]
    assert index.add("docs") == changes(unchanged=4)


@pytest.mark.parametrize(
    ("sample", "expected"), [("sample-1", "9ada8d69d0b399d29f0a"), ("sample-2/index", "f69561d4bd37a366812e")]
)
def test_the_fingerprint_that_a_batch_job_holds_stays_the_same(tmp_path, sample, expected):
    assert Index(shutil.copytree(Path(__file__).parent / sample, tmp_path / "index")).info()["fingerprint"] == expected


def test_a_name_that_is_not_utf8_is_stored_and_found_again(index):
    Path(os.fsdecode(b"docs/caf\xe9.md")).write_text("Coffee.")
    Path(os.fsdecode(b"docs/caf\xe9.ipynb")).write_text('{"cells": [')
    assert (index.add("docs"), Index("index").add()) == (changes(added=1, unchanged=3), changes(unchanged=4))
    assert [one.source for one in ranker.rank("Tea?", index).unread] == [os.fsdecode(b"docs/caf\xe9.ipynb")]
