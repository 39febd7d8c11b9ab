"""Stream a JSON Lines corpus, BEIR's included, in which each line is a document."""

import dataclasses
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from ranker.base.errors import InputError, as_input_error
from ranker.sources.decoding import encoding_of
from ranker.sources.formats import GZIP_MARK
from ranker.sources.given import checked_id, checked_text, described
from ranker.sources.json_blocks import JSON_LINES_SUFFIXES, is_blank, parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.reading import damaged_gzip, split_text
from ranker.sources.walking import unreadable
from splitters.block import Block, Document, under
from splitters.limits import Limit
from splitters.options import SplitOptions

_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_ID = 2000
#: How much of a stream shows its encoding.
_SAMPLE_BYTES = 4 * 2**20


def is_corpus(path: str | os.PathLike[str], split_options: SplitOptions, read_options: ReadOptions) -> bool:
    """Tell whether a file is JSON Lines of documents, rather than of blocks such as `split` prints."""
    name = os.fspath(path)
    if split_options.input_format == "blocks" or not name.lower().removesuffix(".gz").endswith(JSON_LINES_SUFFIXES):
        return False
    for number, line in read_lines(path, read_options):
        return is_document(parse_line(line, f"{name}, line {number}", read_options.max_json_depth))
    return False


def is_document(value: Any) -> bool:
    """Tell whether a line's value is a document. Blocks that were split before have positions."""
    return isinstance(value, dict) and not {"offset", "end"} <= value.keys()


def read_records(
    path: str | os.PathLike[str], split_options: SplitOptions, read_options: ReadOptions, *, name: str | None = None
) -> Iterator[Document]:
    """Yield a document for each line. A malformed line or a repeated id is an InputError naming the line."""
    name, seen = name or Path(path).as_posix(), set[str]()
    for number, line in read_lines(path, read_options):
        place = f"{name}, line {number}"
        record = parse_line(line, place, read_options.max_json_depth)
        id = record_id(record, place) or f"{name}:{number}"
        if id in seen:
            raise InputError(f"{place}: the duplicate id {id!r:.60} was used before; give each record its own")
        seen.add(id)
        yield record_document(record, id, place, split_options)


def record_id(record: Any, place: str) -> str | None:
    """Return a record's `_id` or `id` as text, or None if it has neither."""
    given = record.get("_id", record.get("id")) if isinstance(record, Mapping) else None
    id = None if given is None else checked_id(given, place)
    if id and len(id) > _LONGEST_ID:
        raise InputError(f"{place}: the id has more than {_LONGEST_ID} characters; shorten it")
    return id


def record_document(record: Any, id: str, place: str, split_options: SplitOptions) -> Document:
    """Split a record's `text`, with `id` as the source, its title as the heading and the rest as metadata."""
    record = {"text": record} if isinstance(record, str) else record
    # Pyserini's corpora call the text "contents".
    field = "contents" if isinstance(record, Mapping) and "contents" in record and "text" not in record else "text"
    text, title = checked_text(record, place, field), record.get("title")
    if isinstance(title, Mapping | list):
        raise InputError(f'{place}: "title" is {described(title)}; give a string')
    title = "" if title is None else " ".join(str(title).split())
    metadata = {name: value for name, value in record.items() if name not in ("_id", "id", "title", field)}
    if isinstance(metadata.get("metadata"), Mapping):
        metadata = {**metadata.pop("metadata"), **metadata}
    if not text.strip():
        text, title = str(record.get("title") or ""), ""
    with as_input_error():
        limit = Limit(split_options) if title and split_options.merge and split_options.tokenizer else None
    if limit:
        # The title is put above the headings afterwards, and needs its share of a limit in tokens.
        spare = min(limit.size(f"{title} > "), limit.room // 2)
        split_options = dataclasses.replace(split_options, merge=split_options.merge - spare)
    document = split_text(text, split_options, id)
    if not title and not metadata:
        return document
    metadata = {**document.metadata, **metadata}
    blocks = (dataclasses.replace(_under(title, block), metadata=metadata or None) for block in document.blocks)
    return Document(tuple(map(limit.held, blocks) if limit else blocks), document.skipped, metadata)


def read_lines(path: str | os.PathLike[str], read_options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Yield each line of a file that is not blank, with its number from 1, without holding the whole file."""
    try:
        with open(path, "rb") as file:
            yield from stream_lines(file, os.fspath(path), read_options)
    except OSError as error:
        raise unreadable(os.fspath(path), error) from error


def stream_lines(stream: IO[bytes], name: str, read_options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Like `read_lines`, for an open binary stream, which may be gzipped. The size limit applies to a line."""
    for number, line in stream_lines_or_faults(stream, name, read_options):
        if isinstance(line, InputError):
            raise line
        yield number, line


def stream_lines_or_faults(
    stream: IO[bytes], name: str, read_options: ReadOptions
) -> Iterator[tuple[int, str | InputError]]:
    """Like `stream_lines`, but a line that is too long or cannot be decoded gives its error, and reading goes on."""
    limit = read_options.max_document_bytes
    number = 0
    try:
        reader: Any = io.BufferedReader(stream, _SAMPLE_BYTES)
        head = reader.peek()
        if head.startswith(GZIP_MARK):
            reader = gzip.GzipFile(fileobj=reader)
            head = zlib.decompressobj(31).decompress(head, _SAMPLE_BYTES)
        whole_lines = head if len(head) < _SAMPLE_BYTES else head.rpartition(b"\n")[0]
        encoding = read_options.encoding or encoding_of(whole_lines, name)
        text = io.TextIOWrapper(reader, encoding, "surrogateescape")
        # Plain ASCII shows no encoding, so after such a start the first line that is not ASCII does.
        is_open = not read_options.encoding and encoding == "utf-8" and whole_lines.isascii()
        for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
            if is_open and not line.isascii():
                encoding = encoding_of(line.encode(errors="surrogateescape"), name)
                is_open = False
            # A stream cannot change its encoding once it has been read from.
            if encoding != text.encoding:
                line = line.encode(errors="surrogateescape").decode(encoding, "surrogateescape")
            if len(line) > limit and not line.endswith("\n"):
                yield number, read_options.too_large(f"{name}, line {number},")
                while line and not line.endswith("\n"):
                    line = text.readline(2**20)
            elif not line.isascii() and _UNDECODED.search(line):
                yield number, InputError(f"{name}, line {number}, is not valid {encoding}; give its --encoding")
            elif not is_blank(line):
                yield number, line.removesuffix("\n").removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{name} is not valid {encoding} after line {number}; check --encoding") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged_gzip(name) from error


def _under(title: str, block: Block) -> Block:
    headings = block.headings if block.headings[:1] == (title,) else (title, *block.headings)
    return under(headings, dataclasses.replace(block, title=None)) if title else block
