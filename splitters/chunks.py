"""Cut a span that is too long: at sentence ends, code at line ends, failing those at words, then anywhere."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from splitters.formats.rows import cell_starts
from splitters.lines import LINE_END, offsets
from splitters.options import SplitOptions
from splitters.sentence.boundaries import sentence_ends
from splitters.sentence.prose import Prose
from splitters.span import Range, Span

_LAST_SPACE = re.compile(r".*\s", re.S)
_HTML_LINE_END = re.compile(rf"{LINE_END.pattern}|<br ?/?>")
_NOT_SPACE = re.compile(r"\S")


def cut(text: str, start: int, end: int, span: Span, options: SplitOptions) -> Iterator[Range]:
    """Yield the pieces of a range that lies within `span`. Only the white space between them is left out."""
    source, most = text[start:end], options.max_block_chars
    is_prose = span.kind not in ("code", "data", "markup")
    prose = Prose(source, span.syntax) if is_prose or (span.syntax, span.kind) == ("html", "code") else None
    ends: Sequence[int]
    if prose and is_prose:
        ends = sentence_ends(source, prose, options.language, options.segmenter)
        if span.kind == "row":
            ends = sorted([*ends, *cell_starts(source, span)])
    else:
        line_ends = map(re.Match.start, (_HTML_LINE_END if prose else LINE_END).finditer(source))
        ends = offsets(source, (end for end in line_ends if not (prose and prose.mark_at(end))))
    done = 0
    while found := _NOT_SPACE.search(source, done):
        first = found.start()
        limit, index = first + most, bisect_right(ends, first + most) - 1
        if limit >= len(source):
            done = len(source)
        elif index >= 0 and ends[index] > first:
            done = ends[index]
        else:
            done = _word_end(source, first, limit, prose)
        yield start + first, start + first + len(source[first:done].rstrip())


def _word_end(source: str, first: int, limit: int, prose: Prose | None) -> int:
    """Return the last place up to `limit` that breaks no word and no markup, or else the least harmful."""
    end = limit
    while space := _LAST_SPACE.match(source, first, end + 1):
        mark = prose.mark_at(space.end() - 1) if prose else None
        if not mark:
            return space.end() - 1
        end = mark[0]
    mark = prose.mark_at(limit) if prose else None
    if mark and mark[0] > first:
        return mark[0]
    if space := _LAST_SPACE.match(source, first, limit + 1):
        return space.end() - 1
    for end in range(limit, max(first, limit - 16), -1):
        joined = unicodedata.category(source[end])[0] == "M" or "\u200d" in source[end - 1 : end + 1]
        if not joined:
            return end
    return limit
