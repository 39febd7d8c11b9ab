import dataclasses
import zlib
from typing import ClassVar

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from ranker.base.errors import StorageError
from ranker.batch.files import content, list_files
from ranker.batch.options import JobOptions
from ranker.batch.output import MANIFEST, Output
from ranker.batch.plan import plan_job
from ranker.pipeline.options import Settings
from ranker.sources.options import ReadOptions


class Bucket(MemoryFileSystem):
    """A store that lists a checksum for each object, as S3 does."""

    protocol = "bucket"
    store: ClassVar = {}
    pseudo_dirs: ClassVar = [""]

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("bucket://"))

    def info(self, path, **_):
        info = super().info(path)
        return info | {"ETag": zlib.crc32(self.cat_file(path))} if info["type"] == "file" else info

    def find(self, path, **_):
        return {name: self.info(name) for name in super().find(path)}


def test_a_stores_own_checksums_stand_for_its_files():
    fsspec.register_implementation("bucket", Bucket, clobber=True)
    Bucket().pipe({"/docs/a.md": b"One.", "/docs/sub/b.md": b"Two."})
    options = ReadOptions()
    first, second = list_files(["bucket://docs/"], options, lambda name: False)
    assert (first.name, first.fingerprint) == ("bucket://docs/a.md", f":{zlib.crc32(b'One.')}")
    assert (second.name, content(second, options)) == ("bucket://docs/sub/b.md", b"Two.")
    Bucket().pipe("/docs/a.md", b"Uno.")
    with pytest.raises(StorageError, match="changed while the job ran"):
        content(first, options)


class Container(Bucket):
    """A store whose etag counts writes, and is quoted only when one object is asked about, as Azure's is."""

    writes = 1

    def info(self, path, **_):
        info = super().info(path)
        return info | {"etag": f'"0x{self.writes}"', "ETag": None} if info["type"] == "file" else info

    def find(self, path, **_):
        return {name: info | {"etag": info["etag"].strip('"')} for name, info in super().find(path).items()}


def test_an_etag_is_the_same_with_or_without_its_quotes():
    fsspec.register_implementation("bucket", Container, clobber=True)
    Container().pipe("/azure/a.md", b"One.")
    [file] = list_files(["bucket://azure"], ReadOptions(), lambda name: False, by_etag=True)
    assert content(file, ReadOptions()) == b"One."


def test_brackets_in_an_outputs_name_are_not_a_pattern():
    output = Output("memory://run[1]", "jsonl")
    with output.claimed(), output.publishing(output.name("results", 0)) as file:
        file.write(b"{}\n")
    assert fsspec.filesystem("memory").ls("run[1]", detail=False) == ["/run[1]/results-00000000.jsonl"]


def planned(output):
    fsspec.register_implementation("bucket", Container, clobber=True)
    Container().pipe("/azure/a.md", b"One.")
    return plan_job("split", ["bucket://azure"], Settings.from_keywords({}), JobOptions(output=str(output)), int)


def test_an_object_that_is_uploaded_again_is_the_same_input(tmp_path, monkeypatch):
    before = planned(tmp_path).manifest
    monkeypatch.setattr(Container, "writes", 2)
    assert planned(tmp_path).manifest == before


def test_a_job_that_was_begun_with_etags_goes_on_with_them(tmp_path):
    # As version 0.1.0 wrote it.
    inputs = {"documents": "e21fc8768a69c0240d3d3b745046c1416768e4a67079912247b391cf2bb803d3"}
    (tmp_path / MANIFEST).write_bytes(dataclasses.replace(planned(tmp_path).manifest, inputs=inputs).to_bytes())
    assert planned(tmp_path).manifest.inputs == inputs
