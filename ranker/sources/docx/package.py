"""Open a Word document with python-docx, and the files that it embeds, within the size limit."""

import io
import logging
import re
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from typing import Any

from ranker.base.errors import InputError, missing_extra
from ranker.sources.decoding import decode
from ranker.sources.docx import embedded
from ranker.sources.docx.body import Body
from ranker.sources.docx.headings import with_levels
from ranker.sources.docx.markdown import LIST_MARKER, Part, written
from ranker.sources.docx.numbering import Numbering
from ranker.sources.docx.styles import Styles
from ranker.sources.extracted import Extracted
from ranker.sources.options import ReadOptions
from splitters.block import Block, Document

_log = logging.getLogger("ranker")

# Strict files, templates and files with macros differ from an ordinary DOCX only in these names.
_ORDINARY_NAMES = {
    b"purl.oclc.org/ooxml/wordprocessingml/": b"schemas.openxmlformats.org/wordprocessingml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
    b"wordprocessingml.template.main": b"wordprocessingml.document.main",
    b"ms-word.document.macroEnabled.main": b"openxmlformats-officedocument.wordprocessingml.document.main",
}
# python-docx would parse an embedded document's zip as XML, if it had the type that Word asks for.
_EMBEDDED_DOCUMENT = re.compile(rb'<(?:Override(?=[^<>]*?\.do[ct][xm]")|Default(?=[^<>]*?"do[ct][xm]"))[^<>]*+>')
_ARCHIVE = re.compile(rb"\s*+(?:MIME-Version|Content-Type|From):", re.I)
_MOST_EMBEDDING_DEPTH = 8


def read_docx(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    """Return the document's body and notes as Markdown, with tracked changes accepted."""
    try:
        import docx  # noqa: F401
    except ImportError as error:
        raise missing_extra(f"reading {name}", "documents") from error

    try:
        parts = _Opener(name, read_options).parts(data, 0)
    except InputError:
        raise
    # lxml reports malformed XML as a SyntaxError, and python-docx a missing part as a KeyError or worse.
    except (
        zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
        LookupError, ValueError, SyntaxError, AttributeError, TypeError,
    ) as error:  # fmt: skip
        raise InputError(f"{name} is damaged or is not a DOCX file; save it again from Word") from error
    text = "".join(written(with_levels([part for part in parts if part.text])))
    if len(text) > read_options.max_document_bytes:
        raise read_options.too_large(f"the text of {name}")
    return Extracted(text, finish=partial(_with_numbers_read, text))


class _Opener:
    """Opens a document and those inside it, which all share one size limit."""

    def __init__(self, name: str, read_options: ReadOptions) -> None:
        self._name, self._options = name, read_options
        self._room = read_options.max_document_bytes

    def parts(self, data: bytes, depth: int) -> list[Part]:
        """Return the parts of a DOCX that is embedded `depth` deep."""
        import docx

        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            document = docx.Document(self._text_parts(packed))
            relations, styles = document.part.rels, Styles(document.styles.element)
            numbering = Numbering(_related(relations, "numbering")[0], styles)
            body = Body(styles, numbering, relations, partial(self._embedded, packed, relations, depth + 1))
            parts = list(body.parts(document.element.body))
            for kind in ("footnotes", "endnotes"):
                notes, their_relations = _related(relations, kind)
                parts += body.notes(kind[0], () if notes is None else notes, their_relations)
        return parts

    def _text_parts(self, packed: zipfile.ZipFile) -> io.BytesIO:
        """Return the package with its XML inflated, and its pictures emptied."""
        with zipfile.ZipFile(package := io.BytesIO(), "w") as unpacked:
            for name in dict.fromkeys(packed.namelist()):
                content = self._inflated(packed, name) if name.lower().endswith((".xml", ".rels")) else b""
                for other, ordinary in _ORDINARY_NAMES.items():
                    content = content.replace(other, ordinary)
                if name == "[Content_Types].xml":
                    content = _EMBEDDED_DOCUMENT.sub(_as_plain_bytes, content)
                unpacked.writestr(name, content)
        return package

    def _inflated(self, packed: zipfile.ZipFile, name: str) -> bytes:
        member = packed.getinfo(name)
        if member.flag_bits & 1:
            raise InputError(f"{self._name} is encrypted; save it again without a password")
        # Word writes no other method, and zipfile cannot stop the others at a size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("a method of compression that Word does not use")
        self._room -= member.file_size
        if self._room < 0:
            raise self._options.too_large(f"{self._name}, decompressed,")
        # Without a size, zipfile inflates everything first, whatever the header says.
        with packed.open(member) as file:
            return file.read(member.file_size)

    def _embedded(self, packed: zipfile.ZipFile, relations: Any, depth: int, relation: str) -> list[Part]:
        if depth > _MOST_EMBEDDING_DEPTH:
            raise InputError(f"{self._name} has documents embedded over {depth - 1} deep; save it again from Word")
        if relation not in relations or relations[relation].is_external:
            return []
        target = relations[relation].target_part
        # A file that is embedded in several places counts each time.
        data, called = self._inflated(packed, target.partname.membername), f"a file embedded in {self._name}"
        if data.startswith(b"PK\x03\x04"):
            return self.parts(data, depth)
        if target.content_type != "text/plain" and _ARCHIVE.match(data):
            return embedded.archive_parts(data, called)
        if "html" in target.content_type.lower():
            return embedded.html_parts(decode(data, called))
        if target.content_type == "text/plain":
            return embedded.text_parts(decode(data, called))
        _log.warning("%s embeds RTF or XML, which was not read; save it again from Word to include it", self._name)
        return []


def _as_plain_bytes(entry: re.Match[bytes]) -> bytes:
    return re.sub(rb'ContentType="[^"]*+"', b'ContentType="application/octet-stream"', entry[0])


def _related(relations: Any, kind: str) -> tuple[Any, Any]:
    """Return the XML of the part of this kind, or None, and that part's own relations."""
    from docx.oxml.parser import parse_xml

    for relation in relations.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            return parse_xml(relation.target_part.blob), relation.target_part.rels
    return None, {}


def _with_numbers_read(text: str, document: Document) -> Document:
    """Markdown takes an item's `12.` for markup, but in Word it is how people refer to the clause."""

    def numbered(block: Block) -> Block:
        marker = LIST_MARKER.match(block.text) if block.kind == "item" else None
        if not marker or block.plain.startswith(marker[0]):
            return block
        opens_line = not text[max(0, block.start - 100) : block.start].rpartition("\n")[2].strip()
        return replace(block, plain=f"{marker[0]} {block.plain}") if opens_line else block

    return replace(document, blocks=tuple(map(numbered, document.blocks)))
