"""Read one file, or the bytes of standard input, into a document."""

import dataclasses
import gzip
import importlib
import io
import logging
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from ranker.base.errors import InputError, missing_extra
from ranker.sources.composing import Composer
from ranker.sources.decoding import decode
from ranker.sources.formats import FORMATS, GZIP_MARK, Format, format_of
from ranker.sources.given import given_document
from ranker.sources.json_blocks import json_blocks
from ranker.sources.options import ReadOptions
from ranker.sources.walking import unreadable
from splitters.assemble import split_document
from splitters.block import Document, Unread
from splitters.errors import SplitError
from splitters.options import SplitOptions
from splitters.span import Span

_UNNAMED = "standard input"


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
    found: Format | None = None,
) -> Document:
    """Return the document in a file's content.

    `name` becomes the blocks' `source`, and is None for standard input. Messages use `called`, if given.
    `found` is the format, if that is known already.
    """
    shown = called or name or _UNNAMED
    data = unpacked(data, shown, read_options)
    found = found or format_of(io.BytesIO(data), shown, split_options.input_format)
    composer = extracted_from(found, data, shown, read_options)
    text = composer.text
    expected = found.name == "blocks"
    if expected or (split_options.input_format == "auto" and found.name in ("auto", "html")):
        items = json_blocks(text, shown, expected=expected, max_depth=read_options.max_json_depth)
        if items is not None:
            return given_document(items, split_options, source=name)
    document = split_text(text, split_options, name, composer.syntax, composer.spans if found.reader else None)
    for reason in composer.unread:
        logging.getLogger("ranker").warning("%s", reason)
    unread = tuple(Unread(name, reason) for reason in composer.unread)
    return dataclasses.replace(document, blocks=composer.placed(document.blocks), unread=unread)


def extracted_text(data: bytes, name: str | None, split_options: SplitOptions, read_options: ReadOptions) -> str:
    """Return the text that the offsets of the content's blocks refer to."""
    name = name or _UNNAMED
    data = unpacked(data, name, read_options)
    return extracted_from(format_of(io.BytesIO(data), name, split_options.input_format), data, name, read_options).text


def read_text(text: str, split_options: SplitOptions, read_options: ReadOptions) -> Document:
    """Return the document in a caller's string, which is text unless `input_format` says blocks."""
    limit = read_options.max_document_bytes
    if len(text) > limit or (len(text) * 4 > limit and len(text.encode(errors="replace")) > limit):
        raise read_options.too_large("the text")
    if FORMATS[split_options.input_format].reader:
        raise InputError(f"--inputFormat {split_options.input_format} needs a file, not text; give its path")
    if split_options.input_format == "blocks":
        items = json_blocks(text, "the blocks", expected=True, max_depth=read_options.max_json_depth)
        return given_document(items or (), split_options)
    return split_text(text, split_options, None)


def split_text(
    text: str, options: SplitOptions, source: str | None, syntax: str | None = None, spans: Sequence[Span] | None = None
) -> Document:
    """Split decoded text, and report what goes wrong as an InputError that names the source."""
    try:
        if syntax:
            options = dataclasses.replace(options, input_format=syntax)
        return split_document(text, options, source=source, composed=spans)
    except SplitError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from error


def check_splitting(options: SplitOptions) -> None:
    """Raise InputError for settings under which every document would fail, such as an unknown tokenizer."""
    split_text("It works. It does.", options, None, "text")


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


def unpacked(data: bytes, name: str, read_options: ReadOptions) -> bytes:
    """Return content gunzipped, if it is gzip, and within the size limit before and after."""
    if len(data) > read_options.max_document_bytes:
        raise read_options.too_large(name)
    if not data.startswith(GZIP_MARK):
        return data
    try:
        return stream_bytes(gzip.GzipFile(fileobj=io.BytesIO(data)), f"{name}, decompressed,", read_options)
    except (OSError, EOFError, zlib.error) as error:
        raise damaged_gzip(name) from error


def damaged_gzip(name: str) -> InputError:
    return InputError(f"{name} is a damaged or incomplete gzip file; fetch it again")


def extracted_from(found: Format, data: bytes, name: str, read_options: ReadOptions) -> Composer:
    """Return the text of gunzipped content in a known format. Only a format with a reader has its spans yet."""
    composer = Composer(name, read_options)
    if not found.reader:
        composer.syntax = found.name
        composer.add_parsed(decode(data, name, read_options.encoding, keep_mark=True), ())
        return composer
    try:
        importlib.import_module(f"ranker.sources.{found.reader}").read(data, composer)
    except ModuleNotFoundError as error:
        if not found.extra:
            raise
        raise missing_extra(f"reading {name}", found.extra, error.name) from error
    return composer
