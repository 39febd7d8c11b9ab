"""An index gives out, and holds, only what it was meant to; and a share that is away is not a deletion."""

import os
import shutil
from pathlib import Path

import pytest

import ranker
from ranker import Index, InputError, StorageError
from ranker.cli.main import main
from ranker.retrieval.index import updating, writing
from ranker.retrieval.shelves import FileShelf
from ranker.sources.options import ReadOptions
from splitters.options import SplitOptions
from tests.index.looking import changes, stored_words, texts, write

FRUIT = ["Apples are red.", "Bananas are long."]


@pytest.fixture
def links(index):
    write({"docs/.env": "Hush.", "docs/.git/config": "Hush.", "docs/.gitignore": "kept/", "docs/kept/c.md": "Hush."})
    write({"out/d.md": "Hush."})
    targets = {"1.md": ".env", "2.md": ".git/config", "3": "kept", "4.md": "../out/d.md", "5": "../out", "6.md": "a.md"}
    for name, target in targets.items():
        Path("docs", name).symlink_to(target)


def test_no_link_gives_out_what_is_hidden_ignored_or_outside(index, links):
    assert index.add("docs") == changes(unchanged=3)
    shelf = FileShelf(["docs"], SplitOptions(), ReadOptions())
    assert shelf.sources() == ["a.md", "b.md", "empty.md"]
    for source, top in ((index, "docs/"), (shelf.store(), "")):
        ranking = ranker.rank("Hush?", source)
        assert not ranking.blocks
        assert [one.source for one in ranking.unread] == [top + name for name in ("1.md", "2.md", "3/", "4.md", "5/")]


@pytest.mark.parametrize("options", [{}, {"include": "*.md"}])
def test_what_an_earlier_release_took_through_a_link_goes_at_the_next_update(index, links, monkeypatch, options):
    index, walk = Index("other"), updating.find_files
    with monkeypatch.context() as before:
        before.setattr(updating, "find_files", lambda *given, confined: walk(*given))
        index.add("docs", **options)
    assert "Hush." in texts(index)
    index.add()
    assert texts(index) == FRUIT


def test_removed_and_replaced_text_leaves_the_disk(index):
    write({"docs/c.md": "Zq7x.", "docs/d.md": "Vk9w.", "docs/e.md": "Jm3y."})
    index.add("docs")
    write({"docs/f.md": "Figs."})
    index.add("docs")
    untouched = {file.name for file in index.path.rglob("*.store")}
    index.remove("docs/c.md")
    assert len(untouched & {file.name for file in index.path.rglob("*.store")}) == 2
    assert b"q7x" not in stored_words(index) and b"k9w" in stored_words(index)
    write({"docs/d.md": "Dates."})
    os.remove("docs/e.md")
    assert index.add() == changes(updated=1, removed=1, unchanged=4)
    assert b"k9w" not in stored_words(index) and b"m3y" not in stored_words(index)
    assert texts(index) == [*FRUIT, "Dates.", "Figs."]


@pytest.mark.parametrize("command", [["add", "big", "--purge"], ["remove", "big", "docs/b.md"]])
def test_one_edit_does_not_rewrite_a_large_index_but_a_purge_or_a_removal_does(index, monkeypatch, command):
    monkeypatch.setattr(writing, "_MOST_REWRITTEN_ROWS", 10)
    write({"docs/c.md": "Zq7x.", "docs/long.md": "\n\n".join(f"Rule {n}." for n in range(50))})
    (index := Index("big")).add("docs")
    write({"docs/c.md": "Cherries."})
    index.add()
    assert b"q7x" in stored_words(index)
    assert main(["index", *command]) == 0
    assert b"q7x" not in stored_words(index) and {"Cherries.", "Rule 49."} <= set(texts(index))


def test_a_folder_that_is_there_but_empty_keeps_its_blocks(index):
    os.rename("docs", "away")
    os.mkdir("docs")
    for paths in ("docs", None):
        with pytest.raises(InputError, match=r"docs is empty.*old blocks stay"):
            index.add(paths)
    assert texts(index) == FRUIT
    assert index.remove("docs") == {"removed": 3}


def test_an_inner_mount_point_is_told_from_a_folder_that_was_emptied(index, monkeypatch):
    write({"docs/share/c.md": "Cherries.", "docs/plain/d.md": "Dates."})
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: path.endswith("share"))
        index.add("docs")
    for name in ("docs/share/c.md", "docs/plain/d.md"):
        os.remove(name)
    for _ in range(2):
        with pytest.raises(InputError, match="share is empty"):
            index.add()
    assert texts(index) == [*FRUIT, "Cherries."]


@pytest.mark.parametrize("pattern", ["*.store", "*.idx", "vectors-*.bin"])
def test_a_mapped_file_that_is_cut_short_is_an_error_until_it_is_whole_again(tmp_path, pattern):
    index = Index(shutil.copytree(Path(__file__).parent / "sample-2/index", tmp_path / "index"))
    before = texts(index)
    file = max(index.path.rglob(pattern), key=os.path.getsize)
    whole = file.read_bytes()
    file.write_bytes(b"")
    with pytest.raises(StorageError, match="was cut short"):
        ranker.rank("Dogs?", index)
    file.write_bytes(whole)
    assert texts(index) == before
