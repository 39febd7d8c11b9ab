"""The one table of formats: how each is recognised, who reads it, and which version of that reader this is."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ranker.base.errors import InputError
from ranker.sources.decoding import HEAD_BYTES
from ranker.sources.extracted import Extracted, Reader
from ranker.sources.options import ReadOptions
from splitters.assemble import suffix
from splitters.options import SplitOptions

GZIP_MARK = b"\x1f\x8b\x08"

_ZIP_MARK, _OLD_OFFICE_MARK, _RTF_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf1"


@dataclass(frozen=True, slots=True)
class Format:
    """One kind of file. `name` is its value of `--inputFormat`."""

    name: str
    #: Raised whenever some file would give other blocks, so that an index reads its files again.
    version: int
    suffixes: tuple[str, ...] = ()
    #: None for text that is only decoded, and then split as it stands.
    reader: Reader | None = None
    #: The formats that its text is read through, whose versions count too.
    through: tuple[str, ...] = ()
    #: A pattern for its leading bytes, which outweighs a suffix.
    mark: bytes | None = None
    #: For a zipped format, how the name of a member that only it has starts.
    member: str | None = None
    #: The extra that its reader needs.
    extra: str | None = None

    @property
    def is_binary(self) -> bool:
        return bool(self.mark or self.member)


def _pdf(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    from ranker.sources.pdf.reader import read_pdf

    return read_pdf(data, name, read_options)


def _docx(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    from ranker.sources.docx import read_docx

    return read_docx(data, name, read_options)


_ROWS = (
    # Text whose name says nothing is told apart by its content.
    Format("auto", 2, through=("markdown", "html", "blocks")),
    Format("markdown", 3, ("md", "mdx", "markdown")),
    Format("html", 3, ("html", "htm", "xhtml")),
    Format("text", 2),
    Format("blocks", 2, ("jsonl", "ndjson"), through=("markdown", "html")),
    Format("pdf", 2, ("pdf",), _pdf, through=("markdown",), mark=rb"%PDF-\d\.\d", extra="documents"),
    Format("docx", 2, ("docx",), _docx, through=("markdown", "html"), member="word/document", extra="documents"),
)
FORMATS = {row.name: row for row in _ROWS}
_BY_SUFFIX = {suffix: row for row in _ROWS for suffix in row.suffixes}


def format_of(file: IO[bytes], name: str, input_format: str) -> Format:
    """Return the format of gunzipped content: the one named, or else by its leading bytes, or else by its suffix.

    Raises InputError for a format that is known and not read.
    """
    head = file.read(HEAD_BYTES)
    if head.startswith(_OLD_OFFICE_MARK):
        raise InputError(f"{name} is encrypted, or in the old Office format; save it as .docx without a password")
    if input_format != "auto":
        return FORMATS[input_format]
    if head.startswith(_RTF_MARK):
        raise InputError(f"{name} is RTF, which is not read; save it as .docx")
    if suffix(name) in ("mht", "mhtml"):
        raise InputError(f"{name} is a web archive, which is not read; save the page as HTML")
    return next(_marked(file, head), None) or format_by_suffix(name)


def format_by_suffix(name: str) -> Format:
    """Return the format that a file's name claims, looking past `.gz`."""
    return _BY_SUFFIX.get(suffix(name), FORMATS["auto"])


def reader_version(path: Path, split: SplitOptions) -> str:
    """Return a string, such as `pdf 1`, that stays the same for as long as the file would be read the same way.

    It looks only at the file's first bytes, and never raises: a file's faults show when it is read.
    """
    found = format_by_suffix(path.name) if split.input_format == "auto" else FORMATS[split.input_format]
    with suppress(OSError, EOFError, zlib.error, InputError):
        # Opening a pipe would wait for its writer.
        if split.input_format == "auto" and path.is_file():
            with path.open("rb") as file:
                packed = file.peek(len(GZIP_MARK)).startswith(GZIP_MARK)
                content = io.BytesIO(gzip.GzipFile(fileobj=file).read(HEAD_BYTES)) if packed else file
                found = format_of(content, path.name, "auto")
    return ", ".join(f"{name} {FORMATS[name].version}" for name in (found.name, *found.through))


def _marked(file: IO[bytes], head: bytes) -> Iterator[Format]:
    yield from (row for row in _ROWS if row.mark and re.match(row.mark, head))
    if head.startswith(_ZIP_MARK):
        import zipfile

        with suppress(zipfile.BadZipFile, OSError, ValueError, NotImplementedError), zipfile.ZipFile(file) as package:
            names = package.namelist()
            yield from (row for row in _ROWS if row.member and any(name.startswith(row.member) for name in names))
