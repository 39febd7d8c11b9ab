import json
import os
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import ranker
from ranker.models.embedder import Embedder
from ranker.retrieval import memory
from ranker.retrieval.vector_cache import VectorCache

PUPPY = "May my puppy come along?"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RANKER_VECTOR_CACHE", str(tmp_path / "cache"))
    Path("docs").mkdir()
    Path("docs/a.md").write_text("Tea is at four.\n\nDogs stay free.")


def best(source):
    return ranker.rank(PUPPY, source, provider="hybrid").blocks[0]


def test_a_folder_is_embedded_once_and_the_cache_holds_no_text(monkeypatch):
    first, seen, passages = best(Path("docs")), [], Embedder.passages
    monkeypatch.setattr(Embedder, "passages", lambda self, texts: seen.extend(texts) or passages(self, texts))
    Path("docs/b.md").write_text("The lift is slow.")
    assert (best(Path("docs")), first.text) == (first, "Dogs stay free.")
    assert [text.endswith("The lift is slow.") for text in seen] == [True]
    assert b"Dogs" not in Path("cache/vectors.sqlite").read_bytes()


@pytest.mark.parametrize("source", ["Tea is at four.\n\nDogs stay free.", ["Tea is at four.", "Dogs stay free."]])
def test_text_that_is_no_file_leaves_nothing_on_disk(source):
    assert best(source).text == "Dogs stay free."
    assert not Path("cache").exists()


def test_the_command_shows_and_clears_it(cli):
    best(Path("docs"))
    info = json.loads(cli("cache", "info").stdout)
    assert (list(info["texts"].values()), info["bytes"]) == ([2], os.path.getsize(info["path"]))
    assert json.loads(cli("cache", "clear").stdout)["bytes"] == 0
    assert os.listdir("cache") == []


def test_past_its_limit_the_oldest_vectors_go(monkeypatch):
    monkeypatch.setenv("RANKER_VECTOR_CACHE_MB", "1")
    cache, codes = VectorCache(), np.ones((1, 384), np.int8)
    for start in range(0, 6000, 1000):
        cache.put("model", dict.fromkeys(range(start, start + 1000), codes))
    assert 500_000 < cache.info()["bytes"] <= 1_000_000
    assert (list(cache.get("model", [0, 5999])), cache.get("other", [5999])) == ([5999], {})


@pytest.mark.parametrize(("fault", "said"), [("newer", "newer format"), ("damaged", "cannot be used")])
def test_a_cache_that_cannot_be_used_costs_only_time(fault, said, caplog):
    expected = best(Path("docs"))
    if fault == "newer":
        sqlite3.connect("cache/vectors.sqlite").execute("pragma user_version = 2").connection.close()
    else:
        Path("cache/vectors.sqlite").write_text("not a database " * 99)
    assert best(Path("docs")) == expected
    assert said in caplog.text


def test_too_many_blocks_are_sent_to_an_index(monkeypatch, caplog):
    monkeypatch.setattr(memory, "MOST_EMBEDDED", 1)
    with pytest.raises(ranker.InputError, match="ranker index add INDEX PATH --embed"):
        best(Path("docs"))
    assert ranker.rank("Do dogs stay free?", Path("docs"), provider="local", model="fast").blocks[0].id == "b1"
    assert "ranker index add INDEX PATH --embed" in caplog.text
    assert not Path("cache").exists()
