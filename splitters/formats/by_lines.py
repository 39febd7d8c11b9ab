"""The text formats that are read by line rules, and what their readers share."""

import re
from collections.abc import Callable, Iterator
from pkgutil import resolve_name

from splitters.lines import offsets
from splitters.span import InlineReader, Span, covering

#: Each format's suffixes, what gives a text's spans, and what reads its inline markup. These load on first use.
READERS = {
    "csv": (("csv",), "delimited:csv_spans", None),
    "tsv": (("tsv",), "delimited:tsv_spans", None),
    "rst": (("rst",), "rst:RstSpans", "rst:read_rst"),
    "asciidoc": (("adoc", "asciidoc"), "asciidoc:AsciiDocSpans", "asciidoc:read_asciidoc"),
}
_LINE = re.compile(r"(?<![^\r\n\ufeff])([^\S\r\n]*+)(\S[^\r\n]*+)")


def line_spans(name: str, text: str, start: int) -> tuple[list[Span], InlineReader | None]:
    """Return spans that cover the text from `start`, and the format's reader of inline markup."""
    _, spans, inline = READERS[name]
    found = resolve_name(f"splitters.formats.{spans}")(text, start)
    return covering(text, start, found, "text"), resolve_name(f"splitters.formats.{inline}") if inline else None


class LineSpans:
    """Numbers the lines of a text that are not blank, and reads them into spans when it is iterated."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.spans: list[Span] = []
        self.starts, self.ends, self.indents = (offsets(text, ()) for _ in range(3))
        #: Whether a blank line comes before each. There is one more entry, for the end of the text.
        self.after_gap = bytearray()
        for line in _LINE.finditer(text, start):
            self.after_gap.append(not self.starts or text[start : line.start()] not in ("\n", "\r\n", "\r"))
            self.starts.append(line.start(2))
            self.ends.append(line.start(2) + len(line[2].rstrip()))
            self.indents.append(len(line[1][:1000].expandtabs()))
            start = line.end()
        self.after_gap.append(True)
        self.indents.append(-1)

    def __iter__(self) -> Iterator[Span]:
        line = 0
        while line < len(self.starts):
            line = self.read(line)
        return iter(self.spans)

    def read(self, line: int) -> int:
        """Read from a line, and return the first line that is left. So does each method that this calls on."""
        raise NotImplementedError

    def words(self, line: int) -> str:
        """Return a line without the white space at its ends, and nothing past the last."""
        return self.text[self.starts[line] : self.ends[line]] if line < len(self.starts) else ""

    def extent(self, first: int, after: int) -> tuple[int, int]:
        """Return the offsets of the lines from `first` up to `after`."""
        return self.starts[first], self.ends[after - 1]

    def source(self, first: int, after: int) -> str:
        return self.text[self.starts[first] : self.ends[after - 1]] if first < after else ""

    def until(self, first: int, stops: Callable[[int], object]) -> int:
        """Return the first line from `first` that `stops`, or else the number of lines."""
        return next(filter(stops, range(first, len(self.starts))), max(first, len(self.starts)))

    def until_gap(self, line: int, stops: Callable[[int], object]) -> int:
        """Return the first line after this one that follows a blank line, or `stops`."""
        return self.until(line + 1, lambda n: self.after_gap[n] or stops(n))

    def comment(self, line: int, after: int) -> int:
        self.spans.append(Span(*self.extent(line, after), "data", "text", skip="comment"))
        return after
