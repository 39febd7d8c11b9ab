"""Get blocks ready to be merged: cut those that a token limit cannot hold, and join each heading to what follows."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from splitters.limits import Limit
from splitters.modes import pieces
from splitters.options import SplitOptions
from splitters.span import Span
from splitters.structure import Structure

BARE_HEADING = "bare heading"


class Passages:
    """The stretches of one text, measured against one limit."""

    def __init__(self, structure: Structure, options: SplitOptions, limit: Limit) -> None:
        self._structure, self._options, self._limit = structure, options, limit

    def between(self, start: int, end: int) -> Span:
        """Return a span for a range. One that opens with several headings stands under the last of them."""
        spans = self._structure.within(start, end)
        opening = list(takewhile(_says_nothing, spans))
        *others, last = [span for span in opening if span.level] or [spans[0]]
        if not others or len(opening) == len(spans):
            return self._structure.describe(start, end)
        empty = [span.plain for span in others if last.headings[: len(span.headings)] != span.headings]
        return replace(self._structure.describe(last.start, end), start=start, lead="\n".join(empty) or None)

    def fits(self, start: int, end: int) -> bool:
        """Tell whether a range is within the limit, both as it is written and as it is embedded."""
        return self._size(start, end) <= self._limit.room and self._can_be_embedded(start, end)

    def is_bare(self, unit: Span) -> bool:
        """Tell whether a unit holds a heading and no other words."""
        spans = self._structure.within(unit.start, unit.end)
        return not unit.skip and all(map(_says_nothing, spans)) and any(span.kind == "heading" for span in spans)

    def prepared(self, units: Iterable[Span]) -> Iterator[Span]:
        """Yield the units. Only a heading that has no text to join is still of the kind `heading`."""
        waiting = deque(piece for unit in units for piece in self._embeddable(unit))
        headings: list[Span] = []
        while waiting:
            unit = waiting.popleft()
            if headings and not self._may_follow(headings, unit):
                yield from self._left_alone(headings)
                headings = []
            if self.is_bare(unit) or (headings and (unit.skip or not unit.plain)):
                headings.append(unit)
            elif not headings:
                yield unit
            elif self._may_join(headings[0].start, unit):
                yield self.between(headings[0].start, unit.end)
                headings = []
            elif len(self._structure.text[unit.start : unit.end].split(maxsplit=1)) > 1:
                length = unit.end - unit.start
                chars = max(length // 2, min(length * 9 // 10, length - (unit.start - headings[0].start)))
                waiting.extendleft(reversed(self._cut(unit, chars)))
            else:
                yield from (*self._left_alone(headings), unit)
                headings = []
        yield from self._left_alone(headings)

    def _may_follow(self, headings: list[Span], unit: Span) -> bool:
        # Bare tags may stay inside a passage, unlike machine data.
        if unit.skip:
            return unit.skip == "markup"
        is_crowded = self.is_bare(unit) and 2 * self._size(headings[0].start, unit.end) > self._limit.room
        return unit.furniture == headings[0].furniture and not is_crowded

    def _may_join(self, start: int, unit: Span) -> bool:
        # What is too long as written, even without the heading, is not cut for the heading's sake.
        if self._size(unit.start, unit.end) <= self._limit.room:
            return self.fits(start, unit.end)
        within_cap = self._limit.is_strict or unit.end - start <= self._options.max_block_chars
        return within_cap and self._can_be_embedded(start, unit.end)

    def _left_alone(self, headings: list[Span]) -> Iterator[Span]:
        """Headings with text under them are said in that text's path. The others are words that no block has yet."""
        said = [not unit.pointer and self.is_bare(unit) for unit in headings]
        kept = len(said) - said[::-1].index(True) if any(said) else 0
        for number, unit in enumerate(headings):
            if not self.is_bare(unit):
                yield unit
            else:
                yield replace(unit, kind="heading") if number < kept else replace(unit, skip=BARE_HEADING)

    def _embeddable(self, unit: Span) -> Iterator[Span]:
        length = unit.end - unit.start
        if unit.skip or length == 1 or not self._limit.is_strict or (share := self._limit.share(unit)) >= 1:
            yield unit
        else:
            for piece in self._cut(unit, max(1, int(length * min(share, 0.9)))):
                yield from self._embeddable(piece)

    def _cut(self, unit: Span, chars: int) -> list[Span]:
        return list(pieces(self._structure, unit, replace(self._options, max_block_chars=chars)))

    def _can_be_embedded(self, start: int, end: int) -> bool:
        return not self._limit.is_strict or self._limit.share(self.between(start, end)) >= 1

    def _size(self, start: int, end: int) -> int:
        return self._limit.size(self._structure.text[start:end])


def _says_nothing(span: Span) -> bool:
    return span.kind == "heading" or bool(span.skip) or not span.plain
