"""The one table of formats: how each is recognised, who reads it, and which version of that reader this is."""

import gzip
import io
import re
import zlib
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ranker.base.errors import InputError
from ranker.sources.decoding import HEAD_BYTES
from splitters.assemble import SUFFIXES, suffix
from splitters.options import SplitOptions

GZIP_MARK = b"\x1f\x8b\x08"

_ZIP_MARK, _OLD_OFFICE_MARK, _RTF_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf1"
#: How a zip starts whose first member names its type.
_TYPED_ZIP = rb"(?s)PK\x03\x04.{26}mimetype.{0,64}?application/"
_NOTEBOOK = rb'\s*+\{\s*+"cells"\s*+:\s*+\[\s*+\{'
_HEADER_LINES = rb"(?:(?:[!-9;-~]++:|[ \t]).*\n)*?"
_MAIL_HEADER = rb"(?i)(?:From .*\n)?(?=%bFrom:)%b(?:MIME-Version|Message-ID):" % (_HEADER_LINES, _HEADER_LINES)
#: What is known and not read, by suffix, with the remedy.
_REFUSED = {
    **dict.fromkeys(("mht", "mhtml"), "a web archive, which is not read; save the page as HTML"),
    "ods": "an OpenDocument spreadsheet, which is not read; save it as .xlsx",
    "odp": "an OpenDocument presentation, which is not read; save it as .pptx",
    "xlsb": "a binary workbook, which is not read; save it as .xlsx",
    "zip": "a zip archive, which is not read; unpack it",
}


@dataclass(frozen=True, slots=True)
class Format:
    """One kind of file. `name` is its value of `--inputFormat`."""

    name: str
    #: Raised whenever some file would give other blocks, so that an index reads its files again. An index that
    #: names no versions counts as 1 of each, so a new format starts at 2.
    version: int
    suffixes: tuple[str, ...] = ()
    #: The module of this package whose `read` adds a file's bytes to a Composer. None for text that is only decoded.
    reader: str | None = None
    #: The formats that its text is read through, whose versions count too.
    through: tuple[str, ...] = ()
    #: A pattern for its leading bytes, which outweighs a suffix.
    mark: bytes | None = None
    #: For a zipped format, how the name of a member that only it has starts.
    member: str | None = None
    #: For a text format, a pattern for how it opens. It counts only where the suffix says nothing.
    opening: bytes | None = None

    @property
    def is_binary(self) -> bool:
        return bool(self.mark or self.member)

    @property
    def extra(self) -> str | None:
        """The extra that its reader needs."""
        return "documents" if self.is_binary else None

    @property
    def versions(self) -> str:
        """Its version with those of the formats that it is read through, such as `docx 2, markdown 4, html 4`."""
        return ", ".join(f"{name} {FORMATS[name].version}" for name in (self.name, *self.through))


_ROWS: tuple[Format, ...] = (
    # Text whose name says nothing is told apart by its content.
    Format("auto", 2, ("txt",), through=("markdown", "html", "blocks")),
    Format("markdown", 5, SUFFIXES["markdown"]),
    Format("html", 5, SUFFIXES["html"]),
    Format("text", 4),
    Format("blocks", 3, ("jsonl", "ndjson"), through=("markdown", "html")),
    Format("pdf", 4, ("pdf",), "pdf.reader", mark=rb"%PDF-\d\.\d"),
    Format("docx", 4, ("docx",), "docx.package", through=("markdown", "html"), member="word/document"),
    Format("csv", 4, SUFFIXES["csv"]),
    Format("tsv", 4, SUFFIXES["tsv"]),
    Format("rst", 3, SUFFIXES["rst"]),
    Format("asciidoc", 4, SUFFIXES["asciidoc"]),
    Format("notebook", 3, ("ipynb",), "notebook", through=("markdown",), opening=_NOTEBOOK),
    Format("xlsx", 6, ("xlsx", "xlsm", "xltx"), "office.xlsx", member="xl/workbook.xml"),
    Format("pptx", 5, ("pptx", "pptm", "ppsx", "potx"), "office.pptx", member="ppt/presentation"),
    Format("odt", 5, ("odt", "ott"), "office.odt", mark=_TYPED_ZIP + rb"vnd\.oasis\.opendocument\.text"),
    Format("epub", 3, ("epub",), "epub", through=("html",), mark=_TYPED_ZIP + rb"epub\+zip"),
)
# A message may have a file of any other format attached.
_ROWS += (Format("mail", 4, ("eml", "mbox"), "mail", tuple(row.name for row in _ROWS), opening=_MAIL_HEADER),)
FORMATS = {row.name: row for row in _ROWS}
_BY_SUFFIX = {suffix: row for row in _ROWS for suffix in row.suffixes}


def format_of(file: IO[bytes], name: str, input_format: str, *, claimed: str | None = None) -> Format:
    """Return the format of gunzipped content: the one named, or else by its leading bytes, or else by its suffix.

    `claimed` takes the place of the name's suffix. Raises InputError for a format that is known and not read.
    """
    head, claimed = file.read(HEAD_BYTES), suffix(name) if claimed is None else claimed
    if head.startswith(_OLD_OFFICE_MARK):
        raise InputError(f"{name} is {_compound_file(name)}")
    if input_format != "auto":
        return FORMATS[input_format]
    if head.startswith(_RTF_MARK):
        raise InputError(f"{name} is RTF, which is not read; save it as .docx")
    members = _members(file) if head.startswith(_ZIP_MARK) else []
    marked = [row for row in _ROWS if row.mark and re.match(row.mark, head)]
    marked += [row for row in _ROWS if row.member and any(one.startswith(row.member) for one in members)]
    if marked:
        return marked[0]
    if claimed in _REFUSED:
        raise InputError(f"{name} is {_REFUSED[claimed]}")
    opened = (row for row in _ROWS if row.opening and re.match(row.opening, head.removeprefix(BOM_UTF8)))
    return _BY_SUFFIX.get(claimed) or next(opened, FORMATS["auto"])


def format_by_suffix(name: str) -> Format:
    """Return the format that a file's name claims, looking past `.gz`."""
    return _BY_SUFFIX.get(suffix(name), FORMATS["auto"])


def reader_version(path: Path, split: SplitOptions) -> str:
    """Return a string, such as `pdf 1`, that stays the same for as long as the file would be read the same way.

    It looks only at the file's first bytes, and never raises: a file's faults show when it is read.
    """
    if split.input_format != "auto":
        return FORMATS[split.input_format].versions
    with suppress(OSError, EOFError, zlib.error, InputError):
        # Opening a pipe would wait for its writer.
        if path.is_file():
            with path.open("rb") as file:
                packed = file.peek(len(GZIP_MARK)).startswith(GZIP_MARK)
                content = io.BytesIO(gzip.GzipFile(fileobj=file).read(HEAD_BYTES)) if packed else file
                return format_of(content, path.name, "auto").versions
    return format_by_suffix(path.name).versions


def _compound_file(name: str) -> str:
    """Say what a file in the container of Office 97 is. Newer files are put in one when they are encrypted."""
    if suffix(name) == "msg":
        return "an Outlook message, which is not read; save it as .eml"
    newer = {"xl": "xlsx", "pp": "pptx", "po": "pptx"}.get(suffix(name)[:2], "docx")
    return f"encrypted, or in the old Office format; save it as .{newer} without a password"


def _members(file: IO[bytes]) -> list[str]:
    import zipfile

    with suppress(zipfile.BadZipFile, OSError, ValueError, NotImplementedError), zipfile.ZipFile(file) as package:
        return package.namelist()
    return []
