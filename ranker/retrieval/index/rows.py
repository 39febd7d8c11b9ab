"""How blocks, and what is known of the files that they came from, are stored in tantivy."""

import dataclasses
import hashlib
import json
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import orjson
import tantivy

from ranker.base.json_values import dumps, loads
from ranker.retrieval.bm25 import searched_texts
from ranker.retrieval.filters import Label, labels
from ranker.retrieval.index.state import Entry, State
from ranker.retrieval.store import substance
from ranker.retrieval.terms import terms
from splitters.block import Block, Document, parted_path

#: The values of `mark`: the row with a file's entry, the first of a document, one that is not a block, the one
#: with the index's state, and the start of a block's `substance`, in digits that sort as text.
FILE, DOCUMENT, BLANK, STATE, SUBSTANCE = "file", "document", "blank", "state", "~"
#: Marks the row with the entry of a file that was read only in part.
PARTLY_READ = "partly read"

# Larger metadata is stored in a document's first row alone, at the price of one more lookup for a hit.
_REPEATED_METADATA_BYTES = 500
_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Block) if field.name != "end"}

#: A row's values by field.
Row = dict[str, Any]


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("terms", "lead"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    for name in ("file", "source", "id", "label", "mark"):
        builder.add_text_field(name, stored=name == "file", tokenizer_name="raw", index_option="basic")
    # `place` is a row's number: in the first format, within its file. `skipped` is set on a document's first row.
    builder.add_unsigned_field("place", fast=True).add_unsigned_field("skipped", fast=True)
    return builder.add_bytes_field("block", stored=True).add_bytes_field("entry", stored=True).build()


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


def rows(first: int, part: Part, language: str) -> Iterator[tuple[Row, int, int]]:
    """Yield each block's row, numbered from `first`, with how many terms it and its lead hold; or one blank row."""
    whole = {"place": first, "skipped": part.skipped, "label": list(map(label_term, labels(part.metadata)))}
    if not part.blocks:
        yield whole | {"mark": [DOCUMENT, BLANK], "source": source_term(part.source)}, 0, 0
    shared = part.blocks[0].metadata if part.blocks else None
    shares = shared is not None and len(dumps(dict(shared))) > _REPEATED_METADATA_BYTES
    for number, block in enumerate(part.blocks, first):
        own, lead = (terms(text, language) for text in searched_texts(block))
        refers = shares and number != first and (block.metadata is shared or block.metadata == shared)
        marks = [f"{SUBSTANCE}{substance(block):04}"]
        if number == first:
            marks.append(DOCUMENT)
        row = {
            "place": number,
            "id": [row_term(number), hashed(block.id)],
            "source": source_term(block.source or ""),
            "mark": marks,
            "label": list(map(label_term, labels(block.metadata, block.fields))) if block.fields else whole["label"],
            "terms": " ".join(own),
            "lead": " ".join(lead) or [],
            "block": _block_bytes(block, first if refers else None),
        }
        yield whole | row if number == first else row, len(own), len(lead)


def with_record(row: Row, record: Entry | State, *marks: str) -> Row:
    """Return a row that also holds a file's entry, or the index's state."""
    # The standard library's JSON keeps the lone surrogates of a file's name that is not UTF-8.
    return row | {"mark": [*row.get("mark", ()), *marks], "entry": json.dumps(msgspec.to_builtins(record)).encode()}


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


def _block_bytes(block: Block, metadata_at: int | None) -> bytes:
    values = {name: value for name, default in _DEFAULTS.items() if (value := getattr(block, name)) is not default}
    if block.plain == block.text:
        del values["plain"]
    if block.headings == parted_path(block.heading):
        values.pop("headings", None)
    if metadata_at is not None:
        del values["metadata"]
        values["metadata_at"] = metadata_at
    return dumps(values)
