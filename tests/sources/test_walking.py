import os
from pathlib import Path

import pytest

from ranker.base.errors import InputError
from ranker.sources.formats import FORMATS
from ranker.sources.loading import load
from ranker.sources.options import ReadOptions
from ranker.sources.walking import find_files
from splitters.options import SplitOptions


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names, content=b"Some text.\n"):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def found(*paths, **options):
    return [path.as_posix() for path in find_files(paths, ReadOptions(**options))]


def test_folders_are_read_in_a_fixed_order_and_each_file_once():
    write("d/b.md", "d/a/z.md", "d/c.txt")
    assert found("d", "d/a", "./d/c.txt", "d/c.txt") == ["d/a/z.md", "d/b.md", "d/c.txt"]


def test_binaries_pipes_and_hidden_files_are_passed_over_unless_named():
    write("d/a.md", "d/.env", "d/.git/config", "d/~$open.docx")
    write("d/logo.png", content=b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01")
    write("d/wide.txt", content="Some text.".encode("utf-16"))
    os.mkfifo("d/pipe")
    assert found("d") == ["d/a.md", "d/wide.txt"]
    assert found("d", no_ignore=True) == ["d/.env", "d/a.md", "d/wide.txt"]
    assert found("d/.env") == ["d/.env"]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"include": "*.md"}, ["a.md", "old/c.md"]),
        ({"include": ["*.txt", "old/**"]}, ["b.txt", "old/c.md"]),
        ({"include": "d/*.md"}, ["a.md"]),
        ({"exclude": "old"}, ["a.md", "b.txt"]),
        ({"exclude": "./d/old/"}, ["a.md", "b.txt"]),
        ({"exclude": "d/**"}, []),
        ({"exclude": "d"}, ["a.md", "b.txt", "old/c.md"]),
        ({"include": "*.md", "exclude": "c.*"}, ["a.md"]),
    ],
)
def test_globs_choose_files(options, names):
    write("d/a.md", "d/b.txt", "d/old/c.md")
    assert found("d", **options) == [f"d/{name}" for name in names]


def test_gitignore_files_nest_and_reach_down_from_the_repository():
    write(".git/HEAD", "d/a.md", "d/a.log", "d/top.md", "d/s/keep.log", "d/s/top.md", "d/build/x.md", "d/s/no.md")
    write(".gitignore", content=b"\xef\xbb\xbf*.log\r\nbuild/\r\n/d/top.md\r\nbad\\\n")
    write("d/s/.gitignore", content=b"!keep.log\n/no.md\n")
    assert found("d") == found(".") == ["d/a.md", "d/s/keep.log", "d/s/top.md"]
    assert found("d/build") == ["d/build/x.md"]
    assert len(found("d", no_ignore=True, exclude=".gitignore")) == 7


def test_links_are_followed_once_and_loops_end():
    write("d/z/a.md", "elsewhere/b.md")
    for link, target in {"d/z/up": "..", "d/alias": "z", "d/out": "../elsewhere", "d/me": "me", "d/x": "gone"}.items():
        os.symlink(target, link)
    assert found("d") == ["d/z/a.md", "d/out/b.md"]


def test_a_missing_path_is_an_error_before_anything_is_read():
    write("a.md")
    with pytest.raises(InputError, match=r"b\.md does not exist"):
        next(find_files(["a.md", "b.md"], ReadOptions()))


@pytest.mark.parametrize(
    "name", ["example.com", "www.example.de", "docs.example.org/a.md?key=hush", "localhost:8000", "127.0.0.1/a"]
)
def test_a_url_without_its_scheme_is_told_what_it_lacks(name):
    with pytest.raises(InputError, match="does not exist; if it is a URL, start it with https://") as raised:
        next(find_files([name], ReadOptions()))
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize("name", ["terms.md", "notes.org", "docs/example.com", "v1.2/a.md", "../a.md", "old.site/b.md"])
def test_a_mistyped_path_is_not_taken_for_a_url(name):
    write("old.site/a.md")
    with pytest.raises(InputError, match="does not exist; check the path"):
        next(find_files([name], ReadOptions()))


def test_an_unreadable_file_is_passed_over_in_a_folder_and_an_error_when_named(caplog):
    write("d/a.md")
    write("d/b.json", "only/b.json", content=b'[{"text": "cut')
    read, rest = load(Path("d"), SplitOptions(), ReadOptions())
    assert (len(read.blocks), [one.source for one in rest.unread]) == (1, ["d/b.json"])
    assert "d/b.json" in caplog.text
    with pytest.raises(InputError, match="cut short"):
        list(load([Path("d"), Path("d/b.json")], SplitOptions(), ReadOptions()))
    with pytest.raises(InputError, match="could be read"):
        list(load(Path("only"), SplitOptions(), ReadOptions()))


def test_a_run_ends_by_saying_what_it_skipped_and_why(caplog):
    write("d/a.md", "d/.env", "d/.cache/a.md", "d/draft.md")
    write("d/a.png", "d/b.png", "d/c.ods", content=bytes(range(32)))
    write("d/cut.ipynb", content=b"{")
    os.mkfifo("d/pipe")
    _, rest = load(Path("d"), SplitOptions(), ReadOptions(exclude="draft.md"))
    assert sorted(one.source for one in rest.unread) == ["d/a.png", "d/b.png", "d/c.ods", "d/cut.ipynb"]
    assert caplog.messages[-1] == (
        "skipped 7 files: 3 in a format that is not read (.png, .ods), 1 that could not be read, 1 not a regular file, "
        "1 hidden or listed in .gitignore, 1 left out by --include or --exclude; 1 folder not entered"
    )


def test_files_that_only_the_callers_rules_left_out_get_no_warning(caplog):
    write("d/a.md", "d/.env", "d/b.txt")
    assert found("d", include="*.md") == ["d/a.md"]
    assert caplog.messages == []


def test_a_file_of_any_format_in_the_table_is_found_even_without_its_suffix():
    names = [f"d/a.{suffix}" for row in FORMATS.values() for suffix in row.suffixes]
    write(*names, "d/a.csv.gz")
    write("d/download", content=b"%PDF-1.7" + bytes(range(32)))
    assert found("d") == sorted([*names, "d/a.csv.gz", "d/download"])


def test_an_index_named_as_a_path_is_not_taken_for_a_folder_that_does_not_answer(cli, caplog):
    write("d/a.md")
    assert cli("index", "add", "i", "d").returncode == 0
    done = cli("rank", "text", "i")
    assert (done.returncode, done.stdout, "give it to --index" in done.stderr) == (2, "", True)
    # A shell's `*` names both.
    assert len(list(load([Path("d"), Path("i")], SplitOptions(), ReadOptions()))) == 1
    assert "i is a stored index" in caplog.text
