import zlib
from typing import ClassVar

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from ranker.base.errors import StorageError
from ranker.batch.files import content, list_files
from ranker.batch.output import Output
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
    """A store that quotes an ETag only when it is asked about one object, as Azure does."""

    def info(self, path, **_):
        info = super().info(path)
        return info | {"etag": f'"{info.pop("ETag")}"', "ETag": None} if info["type"] == "file" else info

    def find(self, path, **_):
        return {name: info | {"etag": info["etag"].strip('"')} for name, info in super().find(path).items()}


def test_an_etag_is_the_same_with_or_without_its_quotes():
    fsspec.register_implementation("bucket", Container, clobber=True)
    Container().pipe("/azure/a.md", b"One.")
    [file] = list_files(["bucket://azure"], ReadOptions(), lambda name: False)
    assert content(file, ReadOptions()) == b"One."


def test_brackets_in_an_outputs_name_are_not_a_pattern():
    output = Output("memory://run[1]", "jsonl")
    with output.claimed(), output.publishing(output.name("results", 0)) as file:
        file.write(b"{}\n")
    assert fsspec.filesystem("memory").ls("run[1]", detail=False) == ["/run[1]/results-00000000.jsonl"]
