import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import splitters
from ranker.cli.main import main
from ranker.sources.changes import changes, read_state
from ranker.sources.options import ReadOptions

INN = "# Pets\n\nDogs stay.\n\nCats pay.\n\n# Food\n\n[Tea](a) is free.\n"


@pytest.fixture
def since(cli, tmp_path):
    """Print the changes to a folder that holds the file of rows too, and append them to that file."""
    (tmp_path / "old.jsonl").touch()

    def run():
        done = cli("split", ".", "--since", "old.jsonl", cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        with (tmp_path / "old.jsonl").open("a") as log:
            log.write(done.stdout)
        return [(row["op"], row["source"], row.get("text")) for row in map(json.loads, done.stdout.splitlines())]

    return run


def test_only_what_changed_is_printed_and_deletes_come_first(since, tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text(INN)
    assert len(since()) == 10
    (tmp_path / "a.md").write_text(INN.replace("Dogs stay.", "Dogs stay free."))
    assert since() == [("delete", "a.md", None), ("upsert", "a.md", "Dogs stay free.")]
    (tmp_path / "b.md").unlink()
    assert since() == [("delete", "b.md", None)] * 5
    assert since() == []


@pytest.mark.parametrize(
    ("old", "message"),
    [(None, "does not exist"), ('{"question": "?"}\n', "line 1, is not a block"), ('{"id', "line 1")],
)
def test_a_file_that_split_did_not_write_is_refused(cli, tmp_path, old, message):
    if old:
        (tmp_path / "old.jsonl").write_text(old)
    done = cli("split", "--text", "Tea.", "--since", tmp_path / "old.jsonl")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and message in done.stderr


lines = st.sampled_from(
    ["# A", "# B", "# A {#x}", "Bring:", "Leave:", "- oars", "Tea.", "[Tea.](a)", "---\nn: 1.10\n---"]
)
folders = st.dictionaries(st.sampled_from(["a.md", "b.md", None]), st.lists(lines, max_size=6).map("\n\n".join))


@given(st.lists(folders, min_size=1, max_size=4))
def test_a_store_that_takes_the_changes_equals_a_fresh_load(tmp_path_factory, versions):
    def kept(row):
        return {name: row.get(name) for name in ("text", "context", "digest", "anchor", "pointer", "metadata")}

    log, store = tmp_path_factory.mktemp("log") / "old.jsonl", {}
    log.touch()
    for folder in versions:
        rows = [block.to_row() for name, text in folder.items() for block in splitters.split(text, source=name)]
        printed = list(changes(read_state(str(log), ReadOptions()), rows))
        log.write_bytes(log.read_bytes() + b"".join(line + b"\n" for line in printed))
        for change in map(json.loads, printed):
            if change["op"] == "delete":
                del store[change.get("source"), change["key"]]
            else:
                store[change.get("source"), change["key"]] = kept(change)
        assert store == {(row.get("source"), row["key"]): kept(row) for row in rows}
        assert list(changes(read_state(str(log), ReadOptions()), rows)) == []


@pytest.fixture
def ops(tmp_path, monkeypatch, capsys):
    """Run in this process, on the folder docs."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (log := tmp_path / "old.jsonl").touch()

    def run(status=0):
        assert main(["split", "./docs/", "--since", "old.jsonl"]) == status
        log.write_text(log.read_text() + (printed := capsys.readouterr().out))
        return [(row["op"], row["source"]) for row in map(json.loads, printed.splitlines())]

    return run


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": "Tea."}]}'),
        ("a.jsonl", '{"text": "Tea.", "source": "wiki/7"}\n{"text": "Buns.", "source": "wiki/8"}\n'),
    ],
)
def test_a_half_written_file_is_not_taken_for_deleted(ops, tmp_path, name, whole):
    for file, text in {name: whole, "b.md": "Gone.", "c.md": "Here."}.items():
        (tmp_path / "docs" / file).write_text(text)
    ops()
    (tmp_path / "docs" / name).write_text(whole[:-8])
    (tmp_path / "docs/b.md").unlink()
    assert ops() == [("delete", "docs/b.md")]
    (tmp_path / "docs" / name).write_text(whole)
    assert ops() == []


def test_a_folder_with_nothing_in_it_deletes_nothing(ops, tmp_path):
    assert ops() == []
    (tmp_path / "docs/a.md").write_text("Tea.")
    ops()
    (tmp_path / "docs/a.md").unlink()
    assert ops(status=2) == []
    (tmp_path / "docs/.keep").touch()
    assert ops() == [("delete", "docs/a.md")]
