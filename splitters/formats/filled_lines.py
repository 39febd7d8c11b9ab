"""The lines of a text that are not blank, for formats whose structure goes by lines."""

import re
from collections.abc import Callable

from splitters.lines import offsets

_LINE = re.compile(r"(?<![^\r\n\ufeff])([^\S\r\n]*+)(\S[^\r\n]*+)")


class FilledLines:
    """Indexing gives a line without the white space at its ends, and nothing past the last."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.starts, self.ends, self.indents = (offsets(text, ()) for _ in range(3))
        #: Whether a blank line comes before each. There is one more entry, for the end of the text.
        self.after_gap = bytearray()
        done = start
        for line in _LINE.finditer(text, start):
            self.after_gap.append(not self.starts or text[done : line.start()] not in ("\n", "\r\n", "\r"))
            self.starts.append(line.start(2))
            self.ends.append(line.start(2) + len(line[2].rstrip()))
            self.indents.append(len(line[1][:1000].expandtabs()))
            done = line.end()
        self.after_gap.append(True)
        self.indents.append(-1)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, number: int) -> str:
        return self.text[self.starts[number] : self.ends[number]] if number < len(self.starts) else ""

    def range(self, first: int, after: int) -> tuple[int, int]:
        """Return the offsets of the lines from `first` up to `after`."""
        return self.starts[first], self.ends[after - 1]

    def source(self, first: int, after: int) -> str:
        return self.text[self.starts[first] : self.ends[after - 1]] if first < after else ""

    def until(self, first: int, stops: Callable[[int], object]) -> int:
        """Return the first line from `first` that `stops`, or else the number of lines."""
        return next(filter(stops, range(first, len(self))), max(first, len(self)))
