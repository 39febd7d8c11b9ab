"""markdown-it's parsing state, made to record spans instead of tokens."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise, repeat
from operator import sub
from typing import Literal, cast

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from splitters.lines import line_starts, offsets, with_line_feeds
from splitters.span import Span, trimmed

#: Deeper marks are read as text, which keeps recursion and the cost of a line bounded.
_MOST_DEPTH = 32
_CONTAINER_TAGS = {"li": "item", "blockquote": "quote"}
_INDENT = re.compile(r"\n([ \t]++)")


@dataclass(slots=True)
class Container:
    """An open item, quote, footnote, admonition or component."""

    kind: str
    #: The parent of the spans inside. For an item, that is its own first span, once there is one.
    parent: Span | None
    empty: bool = True
    #: True for a Quarto callout or tabset, in which a heading is the title of the box or of a tab.
    is_box: bool = False
    #: For an item of an ordered list, the token in which markdown-it puts its number.
    token: Token | None = None
    #: The box's open titles, each with the level of its heading.
    titles: list[tuple[int, Span]] = field(default_factory=list)


class MarkdownState(StateBlock):
    """The parser sees LF line ends and no front matter; spans refer to the text as it was given."""

    def __init__(self, text: str, start: int, parser: MarkdownIt, *, mdx: bool, as_typed: bool = False) -> None:
        super().__init__("", parser, {"references": {}}, [])
        self.text = text
        self.starts = line_starts(text, start)
        self._mark_lines(with_line_feeds(text[start:]))
        self.starts.append(len(text))
        self.mdx = mdx
        self.as_typed = as_typed
        self.spans: list[Span] = []
        self.containers = [Container("paragraph", None)]
        #: For each span whose words are read once all link definitions are known: its inline source.
        self.contents: dict[Span, str] = {}
        #: For each item of an ordered list, what is shown before it; and by level, the open list's last number.
        self.numbers: dict[Span, str] = {}
        self._counts: dict[int, int] = {}
        #: For each row, its table's header row.
        self.headers: dict[Span, Span] = {}
        #: For each end mark that was sought in vain, the line that the search reached, so that it is not repeated.
        self.missing: dict[str, int] = {}
        #: The token that a rule filled in last.
        self.last = Token("", "", 0)

    def _mark_lines(self, source: str) -> None:
        """Fill in markdown-it's five tables of lines as arrays. Its own lists take over 100 bytes a line."""
        begins = self.starts[:] if len(source) == len(self.text) else line_starts(source)
        # The tables end with an entry for the end of the text, which replaces a last line that is blank.
        ends = offsets(source, map(sub, islice(begins, 1, None), repeat(1)))
        if source[begins[-1] :].strip(" \t"):
            begins.append(len(source))
            ends.append(len(source))
        begins[-1] = len(source)
        ends.append(len(source))
        shifts, columns, hidden_columns = (offsets(source, [0]) * len(begins) for _ in range(3))
        for indent in _INDENT.finditer(f"\n{source}"):
            if begins[line := bisect_left(begins, indent.start())] == indent.start():
                shifts[line] = len(indent[1])
                columns[line] = len(indent[1].expandtabs(4))
        tables = cast("list[list[int]]", [begins, ends, shifts, columns, hidden_columns])
        self.bMarks, self.eMarks, self.tShift, self.sCount, self.bsCount = tables
        self.src, self.lineMax = source, len(begins) - 1

    def getLines(self, begin: int, end: int, indent: int, keepLastLF: bool) -> str:
        """Take a long block's lines in batches, since markdown-it keeps a string for each."""
        lines, step = super().getLines, 4096
        batches = pairwise([*range(begin, end, step), end])
        return "".join(lines(first, after, indent, keepLastLF or after < end) for first, after in batches)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        """Follow items and quotes, and keep no tokens: they take a hundred times the text's memory."""
        self.level += nesting
        if ttype == "ordered_list_open":
            self._counts[self.level + 1] = -1
        elif ttype == "ordered_list_close":
            del self._counts[self.level + 2]
        elif tag in _CONTAINER_TAGS and nesting < 0:
            self.close(_CONTAINER_TAGS[tag])
        elif tag in _CONTAINER_TAGS:
            container = self.open(_CONTAINER_TAGS[tag])
            if self.level in self._counts:
                container.token = Token(ttype, tag, nesting, level=self.level)
                return container.token
        return self.last

    def is_code_block(self, line: int) -> bool:
        """In MDX and inside components, indentation is only layout."""
        if self.sCount[line] - self.blkIndent < 4 or self.mdx:
            return False
        return not any(one.kind[0] in "<:" and one.kind != "<details" for one in self.containers)

    @property
    def has_room(self) -> bool:
        """Whether another container may be opened."""
        return len(self.containers) <= _MOST_DEPTH

    def open(self, kind: str, label: Span | None = None) -> Container:
        """Enter a container, whose spans will be read after its label."""
        self.containers.append(Container(kind, label or self.containers[-1].parent))
        return self.containers[-1]

    def close(self, kind: str) -> None:
        """Leave the innermost container of this kind, and any left open inside it."""
        while self.containers.pop().kind != kind:
            pass

    def end(self, kind: str) -> None:
        """Leave a container at its end mark, which may stand inside an item or quote that goes on."""
        for index in range(len(self.containers) - 1, 0, -1):
            if self.containers[index].kind == kind:
                still_open = [one for one in self.containers[index + 1 :] if one.kind[0] not in "<:"]
                self.containers[index:] = still_open
                return

    def line_text(self, line: int) -> str:
        """Return a line without its indentation and the marks of its containers."""
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]

    def add(self, kind: str, first: int, after: int, content: str | None = None) -> Span:
        """Record the lines from `first` up to `after` as a span, and move past them."""
        start, end = trimmed(self.text, self.starts[first], self.starts[after] - (after < len(self.starts) - 1))
        container = self.containers[-1]
        span = Span(start, end, kind, "markdown", parent=container.parent)
        if kind == "paragraph" and container.kind in ("quote", "footnote"):
            span.kind = container.kind
        elif kind == "paragraph" and container.kind == "item" and container.empty:
            span.kind, container.parent = "item", span
            if token := container.token:
                self._counts[token.level] = max(int(token.info), 0 if self.as_typed else self._counts[token.level] + 1)
                self.numbers[span] = f"{self._counts[token.level]}{token.markup} "
        container.empty = False
        if start < end:
            self.spans.append(span)
            if content is not None:
                self.contents[span] = content
        self.line = after
        return span

    def add_heading(self, level: int, first: int, after: int, content: str) -> None:
        """Record a heading. Inside a box it is a label, which leads the rest of the box and nothing after it."""
        container = self.containers[-1]
        if not any(one.is_box for one in self.containers):
            self.add("heading", first, after, content).level = level
            return
        while container.titles and container.titles[-1][0] >= level:
            container.parent = container.titles.pop()[1].parent
        container.parent = self.add("label", first, after, content)
        container.titles.append((level, container.parent))

    @cached_property
    def last_fence_end(self) -> int:
        """Where the last bare `:::` or `///` is. An admonition that opens after it has no end."""
        return max((found.start() for found in re.finditer(r"(?::::|///)[ \t]*+$", self.src, re.M)), default=-1)

    @cached_property
    def closed_components(self) -> set[str]:
        """The names that have an end tag somewhere."""
        return set(re.findall(r"</([A-Za-z][\w.]*+)", self.src))
