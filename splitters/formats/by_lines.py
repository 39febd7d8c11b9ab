"""The text formats that are read by line rules, each loaded only when a text is in it."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from splitters.span import Reading, Span, covering


class LineReader(NamedTuple):
    suffixes: tuple[str, ...]
    #: The function of this package that gives a text's spans.
    spans: str
    #: The function that reads a part of a span, if the format has inline markup.
    inline: str | None = None


READERS = {
    "csv": LineReader(("csv",), "delimited:csv_spans"),
    "tsv": LineReader(("tsv",), "delimited:tsv_spans"),
    "rst": LineReader(("rst",), "rst:rst_spans", "rst:read_rst"),
    "asciidoc": LineReader(("adoc", "asciidoc"), "asciidoc:asciidoc_spans", "asciidoc:read_asciidoc"),
}


def line_spans(name: str, text: str, start: int) -> tuple[list[Span], Callable[[str], Reading] | None]:
    """Return spans that cover the text from `start`, and the format's reader of inline markup."""
    _, spans, inline = READERS[name]
    found = resolve_name(f"splitters.formats.{spans}")(text, start)
    return covering(text, start, found, "text"), resolve_name(f"splitters.formats.{inline}") if inline else None
