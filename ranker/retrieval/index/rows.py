"""How blocks, and what is known of the files that they came from, are stored in tantivy."""

import dataclasses
import hashlib
import json
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
import tantivy

from ranker.retrieval.bm25 import searched_texts
from ranker.retrieval.filters import Label, labels
from ranker.retrieval.index.state import Entry, State
from ranker.retrieval.store import substance
from ranker.retrieval.terms import terms
from ranker.sources.json_text import dumps, loads
from splitters.block import Block, Document, parted_path

#: The values of `mark`: the row with a file's entry, the first of a document, one that is not a block, the one
#: with the index's state, and the start of a block's `substance`, in digits that sort as text.
FILE, DOCUMENT, BLANK, STATE, SUBSTANCE = "file", "document", "blank", "state", "~"
#: Marks the row with the entry of a file that was read only in part.
PARTLY_READ = "partly read"

# Larger metadata is stored in a document's first row alone, at the price of one more lookup for a hit.
_REPEATED_METADATA_BYTES = 500

_OPTIONAL = tuple(
    (field.name, field.default) for field in dataclasses.fields(Block) if field.default is not dataclasses.MISSING
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("terms", "lead"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    for name in ("file", "source", "id", "label", "mark"):
        builder.add_text_field(name, stored=name == "file", tokenizer_name="raw", index_option="basic")
    # `place` is a row's number: in the first format, within its file. `skipped` is set on a document's first row.
    builder.add_unsigned_field("place", fast=True)
    builder.add_unsigned_field("skipped", fast=True)
    builder.add_bytes_field("block", stored=True)
    builder.add_bytes_field("entry", stored=True)
    return builder.build()


SCHEMA = _schema()


class Part(NamedTuple):
    """What is stored of one document."""

    blocks: Sequence[Block]
    skipped: int
    metadata: Mapping[str, Any] | None
    source: str
    #: Why parts of it went unread.
    unread: Sequence[str] = ()

    @classmethod
    def of(cls, document: Document, name: str) -> "Part":
        source = next((span.source for span in document.skipped if span.source), name)
        unread = [one.reason for one in document.unread]
        return cls(document.blocks, len(document.skipped), document.metadata, source, unread)


class Row(NamedTuple):
    """A row to be written, with what the index counts of it."""

    fields: tantivy.Document
    block: Block | None
    terms: int = 0
    lead_terms: int = 0


def rows(file: str, first: int, part: Part, language: str) -> Iterator[Row]:
    """Yield a row for each block of a document, numbered from `first`, or one blank row if it has none."""
    document_labels = [label_term(label) for label in labels(part.metadata)]
    shared = part.blocks[0].metadata if part.blocks else None
    shares = shared is not None and len(dumps(dict(shared))) > _REPEATED_METADATA_BYTES
    for number, block in enumerate(part.blocks or (None,), first):
        row, counts = tantivy.Document(), (0, 0)
        row.add_text("file", file)
        row.add_unsigned("place", number)
        if number == first:
            row.add_text("mark", DOCUMENT)
            row.add_unsigned("skipped", part.skipped)
        if block is None:
            row.add_text("mark", BLANK)
            row.add_text("source", source_term(part.source))
        else:
            row.add_text("id", row_term(number))
            refers = shares and number != first and (block.metadata is shared or block.metadata == shared)
            counts = _add_block(row, block, language, first if refers else None)
        if block is not None and block.fields:
            held = [label_term(label) for label in labels(block.metadata, block.fields)]
        else:
            held = document_labels
        for label in held:
            row.add_text("label", label)
        yield Row(row, block, *counts)


def add_entry(row: tantivy.Document, entry: Entry) -> None:
    row.add_text("mark", FILE)
    if entry.unread:
        row.add_text("mark", PARTLY_READ)
    row.add_bytes("entry", entry.to_bytes())


def entry_of(row: tantivy.Document) -> Entry:
    return Entry(**json.loads(row["entry"][0]))


def state_row(state: State) -> tantivy.Document:
    row = tantivy.Document()
    row.add_text("file", STATE)
    row.add_text("mark", STATE)
    row.add_text("mark", BLANK)
    row.add_bytes("entry", state.to_bytes())
    return row


def block_of(row: tantivy.Document, metadata_at: Callable[[int], Mapping[str, Any] | None]) -> Block:
    """Return a row's block. `metadata_at` gives the metadata that another row holds for it."""
    data = row["block"][0]
    # orjson is five times as fast, but changes a caller's numbers and refuses lone surrogates.
    exact = b'"fields":' in data or b'"metadata":' in data or b"\\ud" in data
    values: dict[str, Any] = loads(data, max_depth=1000) if exact else orjson.loads(data)
    values.setdefault("plain", values["text"])
    if "metadata_at" in values:
        values["metadata"] = metadata_at(values.pop("metadata_at"))
    return Block(end=values["start"] + len(values["text"]), **values)


def file_term(entry: Entry) -> str:
    """Return the term of a file's rows. Each reading has its own, so the old rows can outlast a failed one."""
    return hashed(entry.path) if entry.first_row is None else row_term(entry.first_row)


def row_term(number: int) -> str:
    return f"#{number}"


def source_term(source: str) -> str:
    """Return a source as it is indexed: in the form that filters compare, and fit for UTF-8."""
    return posixpath.normpath(source).encode(errors="backslashreplace").decode()


def label_term(label: Label) -> str:
    return hashed("\0".join(label))


def hashed(text: str) -> str:
    """Return a short term for a text of any length and content."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=10).hexdigest()


def _add_block(row: tantivy.Document, block: Block, language: str, metadata_at: int | None) -> tuple[int, int]:
    own, lead = (terms(text, language) for text in searched_texts(block))
    row.add_text("terms", " ".join(own))
    if lead:
        row.add_text("lead", " ".join(lead))
    row.add_text("mark", f"{SUBSTANCE}{substance(block):04}")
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
    if block.headings == parted_path(block.heading):
        values.pop("headings", None)
    if metadata_at is not None:
        del values["metadata"]
        values["metadata_at"] = metadata_at
    row.add_bytes("block", dumps(values))
    return len(own), len(lead)
