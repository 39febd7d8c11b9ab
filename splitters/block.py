"""The values that splitting gives: blocks, skipped spans and the document that holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

_STEP = " > "
_JSON_NAMES = {"end_line": "endLine", "sentence_offset": "sentenceOffset"}


@lru_cache(maxsize=16)  # The blocks of a section then share one string.
def joined_path(headings: tuple[str, ...]) -> str | None:
    """Return a heading path as it is shown."""
    return _STEP.join(headings) or None


def parted_path(heading: str | None) -> tuple[str, ...]:
    """Return the headings of a path that came as one string: from a caller, or from an index."""
    return tuple(heading.split(_STEP)) if heading else ()


def _present(value: object, *names: str) -> dict[str, Any]:
    return {_JSON_NAMES.get(name, name): found for name in names if (found := getattr(value, name)) is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """An exact slice of a document: `document[start:end] == text`, counted in code points."""

    id: str
    text: str
    start: int
    end: int
    line: int
    end_line: int
    kind: str
    #: The text as a reader sees it: no markup or link targets, and a row's cells beside their column names.
    plain: str
    #: The heading path, joined with ` > `.
    heading: str | None = None
    #: The same path, outermost first. It is taken from `heading` unless it is given too, and agrees with that.
    headings: tuple[str, ...] = ()
    #: The document's title or its file's name, where the heading path does not start with one.
    title: str | None = None
    #: What the block needs to make sense: a list's or code block's lead-in, a sentence's neighbourhood.
    lead: str | None = None
    url: str | None = None
    source: str | None = None
    page: int | None = None
    #: Where a person finds it in a file that has no lines to count, such as `slide 3` or `sheet Rates, row 7`.
    place: str | None = None
    #: What follows `#` in a link to it: its heading's id or slug, or `page=N` if it has a page.
    anchor: str | None = None
    #: Where a browser shows it, if its source is a URL or `link_base` was given.
    link: str | None = None
    #: Survives edits elsewhere in the document, unlike `id`.
    key: str | None = None
    #: True for text that only points to other text: a heading with a body, a contents link, a header row, and
    #: a list's lead-in that says no more than its items' `lead`.
    pointer: bool = False
    #: True when `text` is HTML, so that the JSON needs `plain` beside it.
    html: bool = False
    #: For a sentence: its parent's id, its index there, and its position in the parent's text.
    block: str | None = None
    sentence: int | None = None
    sentence_offset: int | None = None
    #: The document's own metadata, such as front matter.
    metadata: Mapping[str, Any] | None = field(default=None, hash=False)
    #: Set for a block that the caller supplied: their other fields. Its positions are then not reported.
    fields: Mapping[str, Any] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        if self.start < 0 or self.end - self.start != len(self.text):
            raise ValueError(f"block {self.id} has {len(self.text)} characters, not {self.start} to {self.end}")
        if type(self.headings) is not tuple:
            object.__setattr__(self, "headings", tuple(self.headings))
        if joined_path(self.headings) != self.heading:
            object.__setattr__(self, "headings", parted_path(self.heading))
        if self.page is not None:
            # Readers add pages after splitting, and an index from an older release holds them without anchors.
            object.__setattr__(self, "anchor", f"page={self.page}")

    @property
    def offset(self) -> int:
        """Where the block starts; for a sentence, where its parent starts."""
        return self.start - (self.sentence_offset or 0)

    @property
    def context(self) -> str:
        """What BM25 and judges read, ready to embed: the title, the heading path, the lead-in and the plain text."""
        path = f"{self.title} > {self.heading}" if self.title and self.heading else self.title or self.heading
        if self.kind == "heading" and path and self.heading and self.heading.endswith(self.plain):
            return path
        first_line, _, body = self.plain.partition("\n")
        opens_section = self.kind in ("section", "passage") and first_line in (self.heading, *self.headings[-1:])
        return "\n".join(part for part in (path, self.lead, body if opens_section else self.plain) if part)

    @property
    def digest(self) -> str:
        """A hash of `context`, so that a stored vector is out of date exactly when this differs."""
        return blake2b(self.context.encode(errors="surrogatepass"), digest_size=8).hexdigest()

    def to_row(self) -> dict[str, Any]:
        """Return the block as `ranker split` writes it: its JSON form, with `context`."""
        row = self.to_dict()
        row.setdefault("context", self.context)
        return row

    def to_dict(self) -> dict[str, Any]:
        """Return the block's JSON form. Absent values are left out, and a caller's fields win over ours."""
        sentence = _present(self, "block", "sentence", "sentence_offset")
        if self.fields is not None:
            return _present(self, "id", "text", "source", "link") | sentence | dict(self.fields)
        values = _present(self, "id", "text", "plain") if self.html else _present(self, "id", "text")
        values |= _present(self, "heading", "url", "offset", "start", "end", "line", "end_line", "page", "place")
        values |= _present(self, "kind", "source", "anchor", "link", "pointer", "key", "digest")
        return values | ({"metadata": dict(self.metadata)} if self.metadata else {}) | sentence


def under(headings: tuple[str, ...], block: Block) -> Block:
    """Return the block with another heading path."""
    return replace(block, heading=joined_path(headings), headings=headings)


@dataclass(frozen=True, slots=True, kw_only=True)
class Skipped:
    """A span that was left out as machine data, and why. A caller's block has an id but no position."""

    id: str
    reason: str
    start: int | None = None
    end: int | None = None
    line: int | None = None
    end_line: int | None = None
    source: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the span's JSON form."""
        return _present(self, "id", "reason", "start", "end", "line", "end_line", "source")


@dataclass(frozen=True, slots=True)
class Unread:
    """A file, or a part of one, that may hold text and gave none. Silence about it is not "not here"."""

    source: str | None
    #: What went unread, why, and the remedy, as one sentence.
    reason: str

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {"source": self.source, "reason": self.reason}


@dataclass(frozen=True, slots=True)
class Document:
    """One text after splitting: its blocks in reading order, the spans left out, and what could not be read."""

    blocks: tuple[Block, ...]
    skipped: tuple[Skipped, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    unread: tuple[Unread, ...] = ()
