import dataclasses
import gzip
import io
import os
import re
import sys
import zipfile

import pytest

from ranker.base.errors import InputError
from ranker.sources.formats import FORMATS, reader_version
from splitters.options import SplitOptions
from tests.sources.files import blocks


def zipped(*names):
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as writer:
        for name in names:
            writer.writestr(name, "")
    return package.getvalue()


def version(folder, name, content, **options):
    (folder / name).write_bytes(content)
    return reader_version(folder / name, SplitOptions(**options))


@pytest.mark.parametrize(
    ("name", "content", "options", "wanted"),
    [
        ("a.MD", b"Tea.", {}, "markdown"),
        ("a.md", b"Tea.", {"input_format": "text"}, "text"),
        ("a.txt", b"Tea.", {}, "auto"),
        ("a.pdf", b"", {}, "pdf"),
        ("download", b"%PDF-1.7", {}, "pdf"),
        ("download.gz", gzip.compress(b"%PDF-1.7", mtime=0), {}, "pdf"),
        ("download", zipped("word/document.xml"), {}, "docx"),
        ("a.jsonl.gz", b"\x1f\x8b\x08cut", {}, "blocks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_files_version_is_that_of_the_reader_that_would_read_it(tmp_path, name, content, options, wanted):
    assert version(tmp_path, name, content, **options).startswith(f"{wanted} {FORMATS[wanted].version}")


def test_a_new_reader_changes_the_version_of_the_files_that_pass_through_it_and_of_no_others(tmp_path, monkeypatch):
    names = ["a.md", "a.txt", "a.docx", "a.jsonl", "a.html"]
    before = [version(tmp_path, name, b"") for name in names]
    monkeypatch.setitem(FORMATS, "markdown", dataclasses.replace(FORMATS["markdown"], version=99))
    assert [name for name, old in zip(names, before, strict=True) if version(tmp_path, name, b"") == old] == ["a.html"]


def test_a_pipe_or_a_missing_file_has_a_version_too(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    assert {reader_version(tmp_path / name, SplitOptions()) for name in ("pipe.md", "gone.md")} == {
        version(tmp_path, "a.md", b"")
    }


def test_the_flag_and_its_help_follow_from_the_table(cli):
    listed = cli("split", "--help").stdout.partition("--inputFormat {")[2].partition("}")[0]
    assert sorted(listed.split(",")) == sorted(FORMATS)


def test_the_manual_lists_each_format_with_its_suffixes_and_its_extra(corpora):
    page = (corpora.parent / "docs" / "inputs.md").read_text("utf-8").partition("## Formats")[2].partition("\n## ")[0]
    rows = [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:4]] for line in re.findall(r"(?m)^\| `.*", page)]
    assert {name: (suffixes, extra) for [name], suffixes, extra in rows} == {
        row.name: ([f".{one}" for one in row.suffixes], [row.extra] if row.extra else []) for row in FORMATS.values()
    }


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0", ".xlsx"),
        ("a.ppt", b"\xd0\xcf\x11\xe0", ".pptx"),
        ("a.msg", b"\xd0\xcf\x11\xe0", ".eml"),
        ("a.ods", zipped("content.xml"), ".xlsx"),
        ("a.zip", zipped("a.md"), "unpack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_known_and_not_read_names_what_to_do(name, content, remedy):
    with pytest.raises(InputError, match=f"^{name} is .*; .*{remedy}"):
        blocks(content, name)


@pytest.mark.parametrize("name", ["xlsx", "pptx", "odt"])
def test_a_reader_whose_library_is_missing_names_its_extra(tmp_path, cli, name):
    (tmp_path / "anydoc.py").write_text("raise ModuleNotFoundError('anydoc')")
    (tmp_path / f"a.{name}").touch()
    done = cli("split", tmp_path / f"a.{name}", env={"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])})
    assert done.returncode == 2 and 'pip install ".[documents]"' in done.stderr
