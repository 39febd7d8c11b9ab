"""How blocks, and what is known of the files that they came from, are stored in tantivy."""

import dataclasses
import hashlib
import json
import posixpath
from collections.abc import Iterator
from typing import Any

import orjson
import tantivy

from ranker.retrieval.bm25 import searched_texts
from ranker.retrieval.filters import Label, labels
from ranker.retrieval.terms import terms
from ranker.sources.json_text import dumps, loads
from splitters.block import Block, Document

#: The values of `mark`: the first row of a file, the first of a document, and a row that is not a block.
FILE, DOCUMENT, BLANK = "file", "document", "blank"

_OPTIONAL = tuple(
    (field.name, field.default) for field in dataclasses.fields(Block) if field.default is not dataclasses.MISSING
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("terms", "lead"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    for name in ("file", "source", "id", "label", "mark"):
        builder.add_text_field(name, stored=name == "file", tokenizer_name="raw", index_option="basic")
    # `place` counts the rows of a file, with a gap between documents. `skipped` is set on a document's first.
    builder.add_unsigned_field("place", fast=True)
    builder.add_unsigned_field("skipped", fast=True)
    builder.add_bytes_field("block", stored=True)
    builder.add_bytes_field("entry", stored=True)
    return builder.build()


SCHEMA = _schema()


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A file in the index. It rides on the file's first row, so that one commit covers both."""

    #: Where the file is, seen from the index, so that the two can be moved together.
    path: str
    #: What the caller called it.
    name: str
    #: Its size and times. None if it changed too recently for them to show a further change.
    stamp: str | None
    digest: str
    #: The options that decided how it was read.
    reading: str
    #: Where the caller found it, seen from the index, if a symbolic link led from there to `path`.
    link: str | None = None


def rows(file: str, number: int, document: Document, language: str, source: str) -> Iterator[tantivy.Document]:
    """Yield a row for each block of a file's `number`th document, or one blank row if it has none."""
    document_labels = [label_term(label) for label in labels(document.metadata)] if document.metadata else []
    for place, block in enumerate(document.blocks or (None,)):
        row = tantivy.Document()
        row.add_text("file", file)
        row.add_unsigned("place", (number << 32) + place)
        if not place:
            row.add_text("mark", DOCUMENT)
            row.add_unsigned("skipped", len(document.skipped))
        if block is None:
            row.add_text("mark", BLANK)
            row.add_text("source", source_term(source))
        else:
            _add_block(row, block, language)
        if block is not None and block.fields:
            held = [label_term(label) for label in labels(block.metadata, block.fields)]
        else:
            held = document_labels
        for label in held:
            row.add_text("label", label)
        yield row


def add_entry(row: tantivy.Document, entry: Entry) -> None:
    row.add_text("mark", FILE)
    row.add_bytes("entry", json.dumps(dataclasses.asdict(entry)).encode())


def entry_of(row: tantivy.Document) -> Entry:
    return Entry(**json.loads(row["entry"][0]))


def block_of(row: tantivy.Document) -> Block:
    data = row["block"][0]
    # orjson is five times as fast, but changes a caller's numbers and refuses lone surrogates.
    exact = b'"fields":' in data or b'"metadata":' in data or b"\\ud" in data
    values: dict[str, Any] = loads(data, max_depth=1000) if exact else orjson.loads(data)
    values.setdefault("plain", values["text"])
    return Block(end=values["start"] + len(values["text"]), **values)


def source_term(source: str) -> str:
    """Return a source as it is indexed: in the form that filters compare, and fit for UTF-8."""
    return posixpath.normpath(source).encode(errors="backslashreplace").decode()


def label_term(label: Label) -> str:
    return hashed("\0".join(label))


def hashed(text: str) -> str:
    """Return a short term for a text of any length and content."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=10).hexdigest()


def _add_block(row: tantivy.Document, block: Block, language: str) -> None:
    own, lead = searched_texts(block)
    row.add_text("terms", " ".join(terms(own, language)))
    if lead:
        row.add_text("lead", " ".join(terms(lead, language)))
    row.add_text("source", source_term(block.source or ""))
    row.add_text("id", hashed(block.id))
    values: dict[str, Any] = {
        "id": block.id,
        "text": block.text,
        "start": block.start,
        "line": block.line,
        "end_line": block.end_line,
        "kind": block.kind,
    }
    if block.plain != block.text:
        values["plain"] = block.plain
    for name, default in _OPTIONAL:
        if (value := getattr(block, name)) is not default:
            values[name] = value
    row.add_bytes("block", dumps(values))
