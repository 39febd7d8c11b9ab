"""Read one file, or the bytes of standard input, into a document."""

import dataclasses
import io
import os
import re
from pathlib import Path
from typing import IO

from ranker.base.errors import InputError
from ranker.sources.decoding import decode
from ranker.sources.given import given_document
from ranker.sources.json_blocks import json_blocks
from ranker.sources.options import ReadOptions
from ranker.sources.walking import unreadable
from splitters.assemble import split_document, suffix
from splitters.block import Document
from splitters.errors import SplitError
from splitters.options import SplitOptions

GZIP_MARK = b"\x1f\x8b\x08"

_UNNAMED = "standard input"
_PDF_MARK = re.compile(rb"%PDF-\d\.\d")
_ZIP_MARK, _OLD_OFFICE_MARK, _RTF_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf1"


def read_file(path: str | os.PathLike[str], split_options: SplitOptions, read_options: ReadOptions) -> Document:
    """Return a file's document. Its blocks' `source` is the path as given, with forward slashes."""
    return read_bytes(file_bytes(path, read_options), Path(path).as_posix(), split_options, read_options)


def read_bytes(
    data: bytes,
    name: str | None,
    split_options: SplitOptions,
    read_options: ReadOptions,
    *,
    called: str | None = None,
) -> Document:
    """Return the document in a file's content.

    `name` becomes the blocks' `source`, and is None for standard input. Messages use `called`, if given.
    """
    shown = called or name or _UNNAMED
    data = _unpacked(data, shown, read_options)
    kind = _kind(data, shown, split_options.input_format)
    if kind == "pdf":
        from ranker.sources.pdf import read_pdf
        from ranker.sources.pdf_layout import with_places

        text, paragraphs = read_pdf(data, shown, read_options)
        return with_places(split_text(text, split_options, name, input_format="text"), text, paragraphs)
    text = extracted_text(data, shown, split_options, read_options)
    if kind == "docx":
        return split_text(text, split_options, name, input_format="markdown")
    if kind == "blocks" or (kind == "auto" and suffix(shown) not in ("md", "mdx")):
        items = json_blocks(text, shown, expected=kind == "blocks", max_depth=read_options.max_json_depth)
        if items is not None:
            return given_document(items, split_options, source=name)
    return split_text(text, split_options, name)


def extracted_text(data: bytes, name: str | None, split_options: SplitOptions, read_options: ReadOptions) -> str:
    """Return the text that the offsets of the content's blocks refer to."""
    shown = name or _UNNAMED
    data = _unpacked(data, shown, read_options)
    kind = _kind(data, shown, split_options.input_format)
    if kind == "pdf":
        from ranker.sources.pdf import read_pdf

        return read_pdf(data, shown, read_options)[0]
    if kind == "docx":
        from ranker.sources.docx import read_docx

        return read_docx(data, shown, read_options)
    return decode(data, shown, read_options.encoding, keep_mark=True)


def read_text(text: str, split_options: SplitOptions, read_options: ReadOptions) -> Document:
    """Return the document in a caller's string, which is text unless `input_format` says blocks."""
    limit = read_options.max_document_bytes
    if len(text) > limit or (len(text) * 4 > limit and len(text.encode(errors="replace")) > limit):
        raise read_options.too_large("the text")
    if split_options.input_format in ("pdf", "docx"):
        raise InputError(f"--inputFormat {split_options.input_format} needs a file, not text; give its path")
    if split_options.input_format == "blocks":
        items = json_blocks(text, "the blocks", expected=True, max_depth=read_options.max_json_depth)
        return given_document(items or (), split_options)
    return split_text(text, split_options, None)


def split_text(text: str, options: SplitOptions, source: str | None, input_format: str | None = None) -> Document:
    """Split decoded text, and report what goes wrong as an InputError that names the source."""
    try:
        options = dataclasses.replace(options, input_format=input_format) if input_format else options
        return split_document(text, options, source=source)
    except SplitError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from error


def file_bytes(path: str | os.PathLike[str], read_options: ReadOptions) -> bytes:
    """Return a file's content, refusing a file past the size limit without reading it."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > read_options.max_document_bytes:
                raise read_options.too_large(os.fspath(path))
            return stream_bytes(file, os.fspath(path), read_options)
    except OSError as error:
        raise unreadable(os.fspath(path), error) from error


def stream_bytes(stream: IO[bytes] | io.BufferedIOBase, name: str, read_options: ReadOptions) -> bytes:
    """Return all of a stream, giving up as soon as it passes the size limit."""
    chunks, size = [], 0
    while chunk := stream.read(2**20):
        size += len(chunk)
        if size > read_options.max_document_bytes:
            raise read_options.too_large(name)
        chunks.append(chunk)
    return b"".join(chunks)


def _unpacked(data: bytes, name: str, read_options: ReadOptions) -> bytes:
    if len(data) > read_options.max_document_bytes:
        raise read_options.too_large(name)
    if not data.startswith(GZIP_MARK):
        return data
    import gzip
    import zlib

    try:
        return stream_bytes(gzip.GzipFile(fileobj=io.BytesIO(data)), f"{name}, decompressed,", read_options)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file; fetch it again") from error


def _kind(data: bytes, name: str, input_format: str) -> str:
    if data.startswith(_OLD_OFFICE_MARK):
        raise InputError(f"{name} is encrypted, or in the old Office format; save it as .docx without a password")
    if input_format != "auto":
        return input_format
    if data.startswith(_RTF_MARK):
        raise InputError(f"{name} is RTF, which is not read; save it as .docx")
    if suffix(name) in ("mht", "mhtml"):
        raise InputError(f"{name} is a web archive, which is not read; save the page as HTML")
    if suffix(name) == "pdf" or _PDF_MARK.match(data):
        return "pdf"
    return "docx" if suffix(name) == "docx" or (data.startswith(_ZIP_MARK) and b"word/document" in data) else "auto"
