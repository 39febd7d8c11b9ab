"""A copy of marked-up text that a sentence segmenter can read, with the way back to the source."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from splitters.formats.inline import COMMENT
from splitters.formats.tags import BLOCK_TAGS, decoded, tokens
from splitters.in_force import STRUCK
from splitters.span import Range, Syntax

_CITATION = r"\[(?:\^[^\s\[\]]++|\d[\d, –-]*+)\](?![(\[:][^\d^])"
_ADDRESS = r"(?P<address><?https?://[!-;=?-~]*[A-Za-z0-9/]>?)"
_TARGET = r"(?:\((?:[^()]++|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
_MARKS = {
    "text": re.compile(rf"{_CITATION}|{_ADDRESS}|(?P<struck>{STRUCK})"),
    "html": re.compile(rf"{_CITATION}|{_ADDRESS}|(?P<entity>&#?\w{{1,32}};)"),
    "markdown": re.compile(
        r"\A(?:[ \t]*+(?:>|(?:[-*+]|#{1,6})[ \t]))++"
        r"|(?P<code>`(?<!``)(?P<ticks>`{0,3}+)(?:[^`]++|(?!`(?P=ticks)(?!`))`++){1,20}+`(?P=ticks))"
        rf"|!?\[(?P<label>(?:[^\[\]]++|\[[^\[\]]*+\])*+)\]{_TARGET}|{_CITATION}"
        rf"|(?P<space>[\r\n][ \t]*+>[ \t>]*+|<br ?/?>)|{_ADDRESS}"
        rf"|{COMMENT}|(?P<struck>{STRUCK})"
        r"|</?[A-Za-z][^<>]*+>|<!--[^<>]*+>|(?P<entity>&#?\w{1,32};)|\*++|~~|_(?<!\w_)_*+|_(?<!__)_*+(?!\w)"
    ),
}
_INNER_STOP = re.compile(r"[.!?。！？](?=.)", re.S)
_NESTED_MARKS = re.compile(rf"\]{_TARGET}|[*_`\[\]]|!(?=\[)")
#: Stands for code and addresses. The capital lets a sentence start with one.
_WORD = "Xxxxx"


class Prose:
    """`text` has the source's words and stops, without its markup, link targets, code and citations."""

    def __init__(self, source: str, syntax: Syntax) -> None:
        parts: list[str] = []
        #: The ranges of the source that were replaced. A cut inside one would break the markup.
        self.marks: list[Range] = []
        self._copies: list[Range] = []
        done = length = 0
        for start, end, shown in _html_marks(source) if syntax == "html" else _marks(source, syntax, 0):
            length += start - done
            parts += source[done:start], shown
            self.marks.append((start, end))
            self._copies.append((length, length + len(shown)))
            done, length = end, length + len(shown)
        self.text = "".join(parts) + source[done:]

    def after(self, position: int) -> int:
        """Return the source offset just after the character before `position` in the copy."""
        index = bisect_right(self._copies, (position - 1, len(self.text) + 1)) - 1
        if index < 0:
            return position
        return self.marks[index][1] + max(0, position - self._copies[index][1])

    def mark_at(self, offset: int) -> Range | None:
        """Return the mark that a cut at this source offset would break."""
        index = bisect_right(self.marks, (offset, 0)) - 1
        return self.marks[index] if index >= 0 and offset < self.marks[index][1] else None


def _marks(source: str, syntax: Syntax, base: int) -> Iterator[tuple[int, int, str]]:
    for found in _MARKS[syntax].finditer(source):
        form, shown = found.lastgroup, ""
        if form in ("code", "address"):
            shown = _WORD
        elif form == "label" and not found["label"].lstrip("^").isdigit():
            shown = _INNER_STOP.sub(",", _NESTED_MARKS.sub("", found["label"]))
        elif form == "struck":
            # No sentence ends inside struck words, or its second half would be read as standing.
            shown = _INNER_STOP.sub(",", _NESTED_MARKS.sub("", found[0][2:-2]))
        elif form in ("space", "entity"):
            shown = " " if form == "space" else decoded(found[0])
        yield base + found.start(), base + found.end(), shown


def _html_marks(source: str) -> Iterator[tuple[int, int, str]]:
    # Code and footnote marks are each one word or none, as long as they are closed soon.
    held: tuple[str, int] | None = None
    waiting: list[tuple[int, int, str]] = []
    for kind, start, end, name, _ in tokens(source):
        if held and kind == "close" and name == held[0]:
            yield held[1], end, _WORD if name == "code" else ""
            held, waiting = None, []
            continue
        if not held and kind == "open" and name in ("code", "sup"):
            held = name, start
        if kind == "text":
            waiting += _marks(source[start:end], "html", start)
        else:
            waiting.append((start, end, " " if name == "br" or name in BLOCK_TAGS else ""))
        if not held or end - held[1] > 600:
            yield from waiting
            held, waiting = None, []
    yield from waiting
