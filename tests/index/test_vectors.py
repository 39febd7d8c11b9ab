import json
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import ranker
from ranker import Index, InputError, StorageError
from ranker.models import published
from ranker.models.embedder import Embedder
from ranker.retrieval import embedding, vectors
from ranker.retrieval.index import store_of
from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.state import Vectors
from ranker.retrieval.index.vector_file import read_vectors, write_vectors
from tests.index.looking import SAMPLE, changes, texts, write, write_corpus

PUPPY = "May my puppy come along?"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that are given to the real embedder."""
    seen, passages = [], Embedder.passages
    monkeypatch.setattr(Embedder, "passages", lambda self, texts: seen.extend(texts) or passages(self, texts))
    return seen


def nearest(index, question, **options):
    return [hit.text for hit in ranker.rank(question, index, provider="hybrid", **options).blocks]


def test_only_blocks_whose_read_text_changed_are_embedded(index, embedded):
    write({"docs/c.md": "# Rooms\n\nDogs stay free.\n\n# Food\n\nTea is at four."})
    index.add("docs", embed=True)
    assert len(embedded) == 6
    embedded.clear()
    write({"docs/c.md": "Welcome.\n\n# Rooms\n\nDogs stay **free**.\n\n# Meals\n\nTea is at four."})
    Path("docs/a.md").rename("docs/z.md")
    Path("docs/b.md").unlink()
    index.add("docs")
    assert sorted(text.split()[-1] for text in embedded) == ["Meals", "Welcome.", "four."]
    assert index.info().items() >= {"embedder": published.EMBEDDER.name, "vectors": 6, "unfinished": None}.items()
    assert nearest(index, PUPPY)[0] == "Dogs stay **free**."
    assert len(list(Path("index/noulrank-blocks").glob("vectors-*"))) == 1


def test_hybrid_is_relative_and_says_which_signal_brought_a_hit(index):
    index.add(embed=True)
    ranking = ranker.rank("Which fruit is long?", index, provider="hybrid", explain=True).to_dict()
    assert (ranking["provider"], ranking["scale"], ranking["answered"]) == ("hybrid", "relative", None)
    assert [hit["explain"]["signals"] for hit in ranking["blocks"]] == [["bm25", "vectors"], ["vectors"]]
    with pytest.raises(InputError, match="use --top"):
        ranker.rank("fruit", index, provider="hybrid", threshold=0.5)


def test_a_filter_applies_before_the_nearest_are_cut(index):
    write({"docs/dogs.md": "\n\n".join(f"Dog {n} is welcome." for n in range(220))})
    index.add("docs", embed=True)
    assert nearest(index, PUPPY, where={"source": "docs/a.md"}) == ["Apples are red."]


def test_any_judge_gets_the_blocks_that_an_indexs_vectors_find(index):
    class Listening:
        name, model, scale = "listening", None, "estimate"

        def judge(self, question, blocks):
            self.read = [block.text for block in blocks]
            return ranker.Judgment(scores=[0.5] * len(blocks), answered=0.5)

    filler = (f"Invoice {n} must be paid by bank transfer within thirty days." for n in range(20))
    write({"docs/c.md": "\n\n".join([*filler, "Dogs stay free."])})
    for embed in (False, True):
        index.add("docs", embed=embed)
        ranker.rank(PUPPY, index, provider=(judge := Listening()), shortlist=3)
        assert ("Dogs stay free." in judge.read) == embed


def test_without_vectors_a_local_judge_works_and_says_once_how_to_add_them(index, embedded, caplog):
    for _ in range(2):
        assert ranker.rank("Are apples red?", index, provider="local", model="fast").blocks[0].source == "docs/a.md"
    assert (caplog.text.count("index add INDEX --embed"), embedded) == (1, [])
    with pytest.raises(InputError, match="index add INDEX --embed"):
        nearest(index, PUPPY)


def test_a_model_needs_embed_and_must_be_a_preset(index):
    with pytest.raises(InputError, match="add --embed"):
        index.add("docs", model="best")
    with pytest.raises(InputError, match="one of fast, balanced, best"):
        index.add("docs", embed=True, model="bets")


def test_an_index_in_the_first_format_gets_vectors_in_place_without_its_files(index):
    sample = Index(shutil.copytree(SAMPLE, "sample"))
    before = ranker.rank("refundable", sample).to_dict()["blocks"], texts(sample)
    assert sample.info()["version"] == 1
    assert sample.add("docs/a.md", embed=True) == changes(added=1)
    sample.remove("docs/a.md")
    assert (ranker.rank("refundable", sample).to_dict()["blocks"], texts(sample)) == before
    assert (sample.info()["version"], sample.info()["vectors"]) == (3, len(before[1]))
    assert nearest(sample, "Do I get my money back?")[0] == before[0][0]["text"]


def test_a_reader_keeps_its_vectors_through_an_update(index):
    index.add(embed=True)
    old = store_of(index)
    write({"docs/a.md": "Dogs stay free."})
    index.add()
    assert (len(nearest(old, PUPPY)), "Apples are red." in nearest(old, PUPPY)) == (2, True)
    assert nearest(index, PUPPY)[0] == "Dogs stay free."


def test_a_file_of_vectors_that_is_cut_short_is_a_storage_error(index):
    index.add(embed=True)
    [file] = Path("index/noulrank-blocks").glob("vectors-*")
    file.write_bytes(file.read_bytes()[:-64])
    with pytest.raises(StorageError, match="build it again"):
        nearest(Index("index"), PUPPY)


def start(*arguments, program=("-m", "ranker")):
    command = [sys.executable, *program, "index", "add", "index", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


STALLING = """
import runpy, signal
from ranker.models.embedder import Embedder
calls = iter([Embedder.passages, lambda *given: signal.pause()])
Embedder.passages = lambda *given: next(calls)(*given)
runpy.run_module("ranker", run_name="__main__")
"""


def test_a_killed_run_keeps_what_it_had_embedded(index, embedded, caplog):
    write_corpus("docs/corpus.jsonl", 300)
    with start("docs", "--embed", program=("-c", STALLING)) as writer:
        while writer.poll() is None and not (index.info()["unfinished"] or {}).get("embedded"):
            time.sleep(0.05)
        writer.send_signal(signal.SIGKILL)
        assert "embedding: 0 of 302 texts" in writer.stderr.read()
    info = index.info()
    done, left = info["unfinished"]["embedded"], info["unfinished"]["left"]
    assert (info["blocks"], info["embedder"], done, left) == (302, None, 32, 270)
    index.add()
    index.add(embed=True)
    assert (len(embedded), index.info()["vectors"], index.info()["unfinished"]) == (left, 302, None)
    assert caplog.text.count("is not finished") == 1


def test_embedding_begins_while_files_are_still_read_and_takes_equal_texts_once(index, embedded, monkeypatch):
    monkeypatch.setattr(embedding, "_BATCH", 2)
    write({"docs/c.md": "# Pets\n\n" + "Dogs stay free.\n\n" * 5, "docs/d.md": "# Pets\n\nDogs stay free."})
    begun, passages, seen = threading.Event(), Embedder.passages, []
    monkeypatch.setattr(Embedder, "passages", lambda *given: begun.set() or passages(*given))
    index.add("docs", embed=True, progress=lambda blocks: seen.append(begun.wait(30)))
    assert (seen, len(embedded), index.info()["vectors"]) == ([True, True], 4, 10)


def test_a_file_that_fails_halfway_leaves_no_vectors(index, monkeypatch):
    monkeypatch.setattr(embedding, "_BATCH", 1)
    write({"docs/c.jsonl": '{"text": "Dogs stay free."}\n{"text": "Cats too."}\n{"text": ', "docs/d.md": "Dates."})
    index.add("docs", embed=True)
    assert index.info()["vectors"] == 3
    assert sorted(nearest(index, PUPPY)) == ["Apples are red.", "Bananas are long.", "Dates."]


@pytest.mark.parametrize("moment", ["pending-*", "vectors-*", "*.del"])
def test_a_killed_update_leaves_blocks_and_vectors_of_one_state(index, moment):
    index.add(embed=True)
    write_corpus("docs/corpus.jsonl", 40)
    write({"docs/a.md": "Dogs stay free."})
    files = Path("index/noulrank-blocks")
    known, before = set(files.glob(moment)), nearest(index, PUPPY, top=0)
    with start() as writer:
        while writer.poll() is None and set(files.glob(moment)) <= known:
            time.sleep(0.0005)
        writer.send_signal(signal.SIGKILL)
    killed = nearest(index, PUPPY, top=0)
    index.add()
    after = nearest(index, PUPPY, top=0)
    assert killed in (before, after)
    assert (after[0], len(after), len(list(files.glob("vectors-*")))) == ("Dogs stay free.", 42, 1)


def test_a_disk_that_fills_while_embedding_damages_nothing(index):
    index.add(embed=True)
    write_corpus("docs/corpus.jsonl", 200)
    before = nearest(index, PUPPY, top=0)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "ranker", "index", "add", "index"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )
    assert (done.returncode, done.stderr.count("\n"), "disk" in done.stderr) == (3, 1, True), done.stderr
    assert nearest(index, PUPPY, top=0) == before


def test_the_command_embeds_and_ranks(index, command):
    write({"docs/c.md": "Dogs stay free."})
    assert command("index", "add", "index", "--embed", "--model", "fast").returncode == 0
    ranking = json.loads(command("rank", PUPPY, "--index", "index", "--provider", "hybrid").stdout)
    assert (ranking["model"], ranking["blocks"][0]["source"]) == (published.EMBEDDER.name, "docs/c.md")


def test_bytes_keep_a_cosine_and_signs_keep_the_nearest(index, monkeypatch):
    monkeypatch.setattr(vectors, "EXACT_VECTORS", 0)
    draw = np.random.default_rng(0)
    floats = draw.normal(size=(50, 384))[draw.integers(50, size=20_000)] + draw.normal(size=(20_000, 384))
    floats /= np.linalg.norm(floats, axis=1, keepdims=True)
    rows, codes, folder = np.arange(len(floats)), vectors.encoded(floats), Folder(index.path)
    file, count, width = write_vectors(folder, [(rows, rows, codes)])
    table = read_vectors(folder, Vectors(model="", revision=None, version=1, file=file, count=count, width=width)).table
    assert table.similarities(codes[0], rows) == pytest.approx(floats @ floats[0], abs=0.003)
    for allowed in (None, rows % 2 == 1):
        assert table.nearest(codes[0], 20, allowed) == table._replace(signs=None).nearest(codes[0], 20, allowed)
