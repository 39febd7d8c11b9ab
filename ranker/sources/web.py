"""Read what a URL holds into a document, choosing the reader by its content type."""

import contextlib
import dataclasses
import io
import logging
import re
from typing import TYPE_CHECKING, NamedTuple

from ranker.sources.formats import Format, format_by_suffix, format_of
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_from, read_bytes, unpacked
from ranker.sources.signed import link_of, public_url, shown
from splitters.assemble import suffix
from splitters.block import Block, Document, Unread
from splitters.links import linked
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.sources.fetching import Fetched

# Servers send text/plain or application/octet-stream for whatever they do not know, so there the path decides.
# Zipped formats are known by their content.
_SUFFIXES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/x-rst": "rst",
    "text/asciidoc": "adoc",
    "application/pdf": "pdf",
    "application/jsonl": "jsonl",
    "application/x-ndjson": "jsonl",
    "application/x-ipynb+json": "ipynb",
    "message/rfc822": "eml",
    "application/mbox": "mbox",
}
# An application's shell says no more than "Loading" or "You need to enable JavaScript to run this app."
_LEAST_CHARS, _FILLED_LATER = 100, re.compile(rb"<(?:script|i?frame)\s[^<>]{0,500}?\bsrc\s*=", re.I)
_WESTERN = re.compile("iso[-_]?8859-1|latin-?1|(?:us-)?ascii", re.I)


class WebPage(NamedTuple):
    """Fetched content with the options that read it rightly."""

    url: str
    called: str
    fetched: "Fetched"
    format: Format
    split: SplitOptions
    read: ReadOptions

    @classmethod
    def of(cls, url: str, fetched: "Fetched", split: SplitOptions, read: ReadOptions) -> "WebPage":
        saved_as, path = map(suffix, fetched.names)
        # Scripts that send a download often leave the type at its default, text/html.
        is_known = format_by_suffix(fetched.names[0]).name != "auto"
        claimed = saved_as if is_known else _SUFFIXES.get(fetched.media_type) or saved_as or path
        found = format_of(io.BytesIO(fetched.data), shown(url), split.input_format, claimed=claimed)
        read = dataclasses.replace(read, encoding=read.encoding or _declared(fetched))
        return cls(public_url(url), shown(url), fetched, found, split, read)

    def document(self) -> Document:
        """Return the blocks, with the URL, less its keys, as their `source`, and a `link` to their place in it."""
        read = read_bytes(self.fetched.data, self.url, self.split, self.read, called=self.called, found=self.format)
        unread = read.unread
        is_bare = sum(len(block.plain) for block in read.blocks) < _LEAST_CHARS
        if is_bare and self.format.name in ("html", "auto") and _FILLED_LATER.search(self.fetched.data):
            reason = f"{self.called} leaves its text to scripts or frames; save it from a browser, and name the file"
            logging.getLogger("ranker").warning("%s", reason)
            unread = (*unread, Unread(self.url, reason))
        return dataclasses.replace(read, blocks=tuple(cited(block, self.url) for block in read.blocks), unread=unread)

    def text(self) -> str:
        """Return the text that the blocks' offsets refer to."""
        data = unpacked(self.fetched.data, self.called, self.read)
        return extracted_from(self.format, data, self.called, self.read).text


def open_url(url: str, split: SplitOptions, read: ReadOptions) -> WebPage:
    """Fetch a URL, or raise InputError."""
    # httpx takes as long to import as a small ranking takes.
    from ranker.sources.fetching import fetch

    return WebPage.of(url, fetch(url, read), split, read)


def cited(block: Block, url: str) -> Block:
    """Return a page's block with its link. A caller's own block, in a file of them, may name another source."""
    if block.source is None or public_url(block.source) != url:
        return linked(block, None)
    return dataclasses.replace(linked(dataclasses.replace(block, source=link_of(url)), None), source=url)


def _declared(fetched: "Fetched") -> str | None:
    """Return the server's charset, unless the bytes say otherwise. Many name one by default, whatever the file."""
    data, charset = fetched.data, fetched.charset
    if not charset or data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return None
    # Browsers read these as Windows-1252.
    for encoding in ("utf-8", "cp1252" if _WESTERN.fullmatch(charset) else charset):
        with contextlib.suppress(LookupError, ValueError):
            data.decode(encoding)
            return None if encoding == "utf-8" else encoding
    return None
