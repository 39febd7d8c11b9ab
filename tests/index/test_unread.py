"""What went unread is named alike by files, a shelf and an index."""

import json
import shutil
from pathlib import Path

import pytest

import ranker
from ranker.cli.main import main
from ranker.retrieval.shelves import FileShelf
from ranker.sources.options import ReadOptions
from splitters.options import SplitOptions
from tests.verdicts.literal import literal

PICTURE, OLD_WORD = b"\x89PNG\r\n\x1a\n" + bytes(64), b"\xd0\xcf\x11\xe0" + bytes(64)


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"a.md": b"Apples are red.", "old.doc": OLD_WORD, "cut.ipynb": b'{"cells": [', "font.ttf": PICTURE}
    Path("docs/scans").mkdir(parents=True)
    for name, data in (files | {"scans/1.png": PICTURE, ".hidden.png": PICTURE}).items():
        Path("docs", name).write_bytes(data)
    return Path("docs")


def named(source, /, **where):
    return [one.source for one in ranker.rank("Pears?", source, where=where).unread]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({}, ["docs/cut.ipynb", "docs/old.doc", "docs/scans/1.png"]),
        ({"source": "docs/scans"}, ["docs/scans/1.png"]),
        ({"source": "*.doc", "year": 2031}, ["docs/old.doc"]),
        ({"source": "docs/a.md"}, []),
    ],
)
def test_files_and_their_index_name_the_same(docs, where, expected):
    index = ranker.Index("index")
    index.add(docs)
    assert named(docs, **where) == expected
    direct, stored = (ranker.rank("Pears?", source, where=where).to_dict() for source in (docs, index))
    assert direct.get("unread") == stored.get("unread") and ("unread" in direct) == bool(expected)


def test_an_index_follows_what_is_mended_deleted_and_removed(docs, monkeypatch):
    index = ranker.Index("index")
    index.add(docs)
    Path("docs/cut.ipynb").write_text('{"cells": [{"cell_type": "markdown", "source": "Whole."}]}')
    Path("docs/old.doc").rename("docs/older.doc")
    monkeypatch.chdir("docs/scans")
    index.add()
    assert named(index) == ["docs/older.doc", "docs/scans/1.png"]
    index.remove("*.png")
    index.add()
    [left] = ranker.rank("Pears?", index).unread
    assert left.reason.startswith("docs/older.doc is encrypted, or in the old Office format")


def test_an_index_in_format_2_learns_them_at_its_next_update(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "sample-2", tmp_path / "sample"))
    index = ranker.Index("index")
    Path("docs/old.md").write_bytes(OLD_WORD)
    assert named(index) == []
    index.add()
    assert (named(index), index.info()["version"], index.info()["blocks"]) == (["docs/old.md"], 3, 7)


def test_not_here_is_never_said_without_them(docs, capsys):
    first, *_, last = ranker.rank("Any pears?", docs, provider=literal).to_context().splitlines()
    assert first.startswith("[not here]") and last.startswith("[unread] docs/scans/1.png is a picture")
    verdict = ranker.check("There are pears.", docs, provider=literal).to_dict()
    assert (verdict["verdict"], len(verdict["unread"])) == ("unstated", 3)
    assert main(["rank", "Pears?", "docs", "--format", "pretty"]) == 0
    assert "[unread] docs/old.doc is encrypted" in capsys.readouterr().out


def test_a_shelf_names_them_from_its_own_folder_and_keeps_its_store(docs):
    shelf = FileShelf(["docs"], SplitOptions(), ReadOptions())
    found = ranker.rank("Pears?", shelf.store()).unread
    assert [(one.source, one.reason.split()[0].rstrip(",")) for one in found] == [
        (name, name) for name in ("cut.ipynb", "old.doc", "scans/1.png")
    ]
    assert shelf.store() is shelf.store()


def test_many_pictures_are_counted_and_crowd_out_no_document(docs):
    for number in range(1000):
        Path(f"docs/{number}.jpg").write_bytes(PICTURE)
    unread = ranker.rank("Pears?", docs).to_dict()["unread"]
    assert [one["source"] for one in unread[:2]] == ["docs/cut.ipynb", "docs/old.doc"]
    assert unread[-1]["source"] is None and unread[-1]["reason"].startswith("983 more went unread")
    assert len(json.dumps(unread)) < 4000
