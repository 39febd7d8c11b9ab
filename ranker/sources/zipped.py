"""Open a zipped format's members within the size limit, and say in one sentence what is wrong with one."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from lxml import etree

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions

# lxml reports malformed XML as a SyntaxError, and zipfile a missing member as a KeyError.
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, LookupError, ValueError, SyntaxError
_PARSING = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
# A strict Word file differs from an ordinary one only in these names.
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(wordprocessingml|officeDocument|drawingml)/")


class Package:
    """A zip whose members share one size limit, with any `outer` zip too. A member counts each time that it is read."""

    def __init__(self, data: bytes, name: str, options: ReadOptions, outer: "Package | None" = None) -> None:
        self.name = name
        self.options = options
        self._room = options.max_document_bytes
        self._outer = outer
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        # Some programs write names in another case than they link to, or with backslashes.
        self._members = {_key(member.filename): member for member in self._zip.infolist()}
        self.paths = [member.filename for member in self._members.values()]

    def __contains__(self, path: str) -> bool:
        return _key(path) in self._members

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
        """Return a member's root element, an empty one if it is missing. `lenient` passes over what is malformed."""
        content = self.read(path).lstrip() if path in self else b"<missing/>"
        if (root := etree.fromstring(content, etree.XMLParser(recover=lenient, **_PARSING))) is None:
            raise ValueError(f"{path} is not XML")
        if root.tag.startswith("{http://purl.oclc.org/ooxml/wordprocessingml/"):
            return etree.fromstring(_STRICT.sub(rb"schemas.openxmlformats.org/\1/2006/", etree.tostring(root)))
        return root

    def elements(self, path: str, *names: str) -> Iterator[Any]:
        """Yield a member's elements of these names, in any namespace. Each is emptied once the next is asked for."""
        file = io.BytesIO(self.read(path).lstrip())
        for _, one in etree.iterparse(file, tag=[f"{{*}}{name}" for name in names], **_PARSING):
            yield one
            one.clear()

    def main(self) -> "Member":
        """Return the document, workbook or presentation in an Office file."""
        if not (found := Member(self, "").related("officeDocument")):
            raise ValueError("the package names no main member")
        return found

    def spend(self, size: int) -> None:
        """Count bytes against the limit."""
        self._room -= size
        if self._outer:
            self._outer.spend(size)
        if self._room < 0:
            raise self.options.too_large(f"{self.name}, decompressed,")

    def encrypted(self) -> InputError:
        return InputError(f"{self.name} is encrypted; save a copy without its password")


class Member:
    """A member of an Office file, with what it links to (ECMA-376 part 2). One that is missing is false."""

    def __init__(self, package: Package, path: str) -> None:
        self.package, self.path = package, path

    def __bool__(self) -> bool:
        return self.path in self.package

    def xml(self) -> Any:
        return self.package.xml(self.path)

    def address(self, link: str) -> str:
        """Return where a link leads. It counts against the size limit, since one address may be used without end."""
        target = self._targets.get(link, "")
        self.package.spend(len(target))
        return target

    def related(self, link: str) -> "Member":
        """Return the member that a link names by its id, or by the last word of its type, such as `styles`."""
        return Member(self.package, linked(self.path, self.address(link)))

    @cached_property
    def _targets(self) -> dict[str, str]:
        folder, _, name = self.path.rpartition("/")
        links = self.package.xml(f"{folder}/_rels/{name}.rels".lstrip("/")).findall("{*}Relationship")
        by_type = {link.get("Type", "none").rpartition("/")[2]: link.get("Target", "") for link in links}
        return by_type | {link.get("Id"): link.get("Target", "") for link in links}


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


def attribute(element: Any, name: str) -> str:
    """Return an attribute that has a namespace, whichever that is: `r:id` has another in a strict file."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _key(path: str) -> str:
    return unquote(path).replace("\\", "/").lower()
