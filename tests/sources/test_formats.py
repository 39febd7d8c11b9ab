import dataclasses
import gzip
import io
import os
import zipfile

import pytest

from ranker.sources.formats import FORMATS, reader_version
from splitters.options import SplitOptions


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
