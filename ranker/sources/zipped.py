"""Open a zipped format's members within the size limit, and say in one sentence what is wrong with one."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions

# lxml reports malformed XML as a SyntaxError, and zipfile a missing member as a KeyError.
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, LookupError, ValueError, SyntaxError


class Package:
    """A zip whose members share one size limit. A member counts each time that it is read."""

    def __init__(self, data: bytes, name: str, read_options: ReadOptions) -> None:
        self.name, self._options, self._room = name, read_options, read_options.max_document_bytes
        self._outer: Package | None = None
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        # Some programs write names in another case than they link to, or with backslashes.
        self._members = {_key(member.filename): member for member in self._zip.infolist()}

    def __contains__(self, path: str) -> bool:
        return _key(path) in self._members

    def paths(self) -> list[str]:
        return [member.filename for member in self._members.values()]

    def read(self, path: str) -> bytes:
        member = self._members[_key(path)]
        if member.flag_bits & 1:
            raise self.encrypted()
        # No office program writes another method, and zipfile cannot stop the others at a size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("an unusual method of compression")
        self.spend(member.file_size)
        # Without a size, zipfile inflates everything first, whatever the header says.
        with self._zip.open(member) as file:
            return file.read(member.file_size)

    def xml(self, path: str, *, lenient: bool = False) -> Any:
        """Return the root element of a member. With `lenient`, what is malformed in it is passed over."""
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, recover=lenient)
        if (root := etree.fromstring(self.read(path).lstrip(), parser)) is None:
            raise ValueError(f"{path} is not XML")
        return root

    def inner(self, data: bytes) -> "Package":
        """Open a zip that this one holds, under the same limit."""
        package = Package(data, self.name, self._options)
        package._outer = self._outer or self
        return package

    def elements(self, path: str, *names: str) -> Iterator[Any]:
        """Yield a member's elements of these names, in any namespace. Each is emptied once the next is asked for."""
        from lxml import etree

        file, tags = io.BytesIO(self.read(path).lstrip()), [f"{{*}}{name}" for name in names]
        for _, one in etree.iterparse(file, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True):
            yield one
            one.clear()

    def spend(self, size: int) -> None:
        """Count bytes against the limit."""
        outermost = self._outer or self
        outermost._room -= size
        if outermost._room < 0:
            raise self._options.too_large(f"{self.name}, decompressed,")

    def encrypted(self) -> InputError:
        return InputError(f"{self.name} is encrypted; save a copy without its password")


@contextmanager
def opened(data: bytes, name: str, kind: str, read_options: ReadOptions) -> Iterator[Package]:
    """Open a package. Whatever shows it to be malformed, then or in the block, becomes an InputError."""
    try:
        yield Package(data, name, read_options)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or is not {kind}; fetch or save it again") from error


def linked(origin: str, target: str) -> str:
    """Return the path of the member that another one links to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(target.partition("#")[0]))).lstrip("/")


def _key(path: str) -> str:
    return unquote(path).replace("\\", "/").lower()
