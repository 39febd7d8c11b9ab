"""An index that the first release built from `sample-1-formats/docs` is brought up to today's readers."""

import shutil
from pathlib import Path

import ranker
from tests.index.looking import blocks_in

SAMPLE = Path(__file__).parent / "sample-1-formats"


def held(index):
    blocks = blocks_in(index)
    return {source: [one.context for one in blocks if one.source == source] for source in {b.source for b in blocks}}


def test_index_add_reads_each_file_again_once(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE, tmp_path / "sample"))
    old, new = ranker.Index("index"), ranker.Index("new")
    count = new.add("docs")["added"]
    before, wanted = held(old), held(new)
    assert len(wanted) == count == 9 and all(before.get(source) != wanted[source] for source in wanted)
    assert old.add("docs")["updated"] == count
    assert held(old) == wanted
    assert old.add("docs")["unchanged"] == count


def test_an_index_that_names_earlier_readers_is_read_again_too(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE.with_name("sample-2"), tmp_path / "sample"))
    index = ranker.Index("index")
    assert index.add()["updated"] == 2
    assert index.add()["unchanged"] == 2
