"""Open a Word document with python-docx, within the size limit."""

import io
import zipfile
import zlib
from typing import Any

from ranker.base.errors import InputError, missing_extra
from ranker.sources.docx_markdown import Renderer
from ranker.sources.options import ReadOptions

# Strict files, templates and files with macros differ from an ordinary DOCX only in these names.
_ORDINARY_NAMES = {
    b"purl.oclc.org/ooxml/wordprocessingml/": b"schemas.openxmlformats.org/wordprocessingml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
    b"wordprocessingml.template.main": b"wordprocessingml.document.main",
    b"ms-word.document.macroEnabled.main": b"openxmlformats-officedocument.wordprocessingml.document.main",
}


def read_docx(data: bytes, name: str, read_options: ReadOptions) -> str:
    """Return the document's body and notes as Markdown, with tracked changes accepted."""
    try:
        import docx
    except ImportError as error:
        raise missing_extra(f"reading {name}", "documents") from error

    try:
        document = docx.Document(_text_parts(data, name, read_options))
        notes = {kind: _part(document.part.rels, kind) for kind in ("footnotes", "endnotes")}
        text = Renderer(document, _part(document.part.rels, "numbering")).render(notes)
    except InputError:
        raise
    # lxml reports malformed XML as a SyntaxError, and python-docx a missing part as a KeyError or worse.
    except (
        zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
        LookupError, ValueError, SyntaxError, AttributeError, TypeError,
    ) as error:  # fmt: skip
        raise InputError(f"{name} is damaged or is not a DOCX file; save it again from Word") from error
    if len(text) > read_options.max_document_bytes:
        raise read_options.too_large(f"the text of {name}")
    return text


def _text_parts(data: bytes, name: str, read_options: ReadOptions) -> io.BytesIO:
    """Return the package with its XML inflated within the size limit, and its pictures emptied."""
    room, package = read_options.max_document_bytes, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(package, "w") as unpacked:
        for member in {member.filename: member for member in packed.infolist()}.values():
            content = b""
            if member.filename.lower().endswith((".xml", ".rels")):
                room -= member.file_size
                if room < 0:
                    raise read_options.too_large(f"{name}, decompressed,")
                # Without a size, zipfile inflates everything first, whatever the header says.
                with packed.open(member) as file:
                    content = file.read(member.file_size)
                for other, ordinary in _ORDINARY_NAMES.items():
                    content = content.replace(other, ordinary)
            unpacked.writestr(member.filename, content)
    return package


def _part(relations: Any, kind: str) -> Any:
    from docx.oxml.parser import parse_xml

    for relation in relations.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            return parse_xml(relation.target_part.blob)
    return ()
