"""Pack neighbouring blocks into passages of a given size, with each heading joined to what follows it."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from splitters.limits import Limit
from splitters.modes import capped
from splitters.options import SplitOptions
from splitters.span import Span
from splitters.structure import Structure

_BARE_HEADING = "bare heading"


@dataclass(frozen=True, slots=True)
class Passages:
    """The stretches of one text, measured against one limit."""

    structure: Structure
    options: SplitOptions
    limit: Limit

    def merged(self, units: Iterable[Span]) -> list[Span]:
        """Return passages that fit the limit. One in characters leaves a block that is larger by itself as it is."""
        packed = [span for run in _sections(self._with_headings(units)) for span in self._packed(run)]
        if sum(not span.skip for span in packed) < 2:
            return packed
        # A heading with nothing under it, for which the passage before had no room.
        return [replace(one, skip=_BARE_HEADING) if one.kind == "heading" and not one.skip else one for one in packed]

    def _with_headings(self, units: Iterable[Span]) -> Iterator[Span]:
        """Yield the units. Only a heading that has no text to join is still of the kind `heading`."""
        waiting = deque(piece for unit in units for piece in self._embeddable(unit))
        headings: list[Span] = []
        while waiting:
            unit = waiting.popleft()
            if headings and not self._may_follow(headings[0], unit):
                yield from self._left_alone(headings)
                headings = []
            if self._is_bare(unit) or (headings and (unit.skip or not unit.plain)):
                headings.append(unit)
            elif headings and self._may_join(headings[0], unit):
                yield self._joined(headings[0], unit)
                headings = []
            elif headings and len(self.structure.text[unit.start : unit.end].split(maxsplit=1)) > 1:
                length = unit.end - unit.start
                chars = max(length // 2, min(length * 9 // 10, length - (unit.start - headings[0].start)))
                waiting.extendleft(reversed(self._cut(unit, chars)))
            else:
                yield from (*self._left_alone(headings), unit)
                headings = []
        yield from self._left_alone(headings)

    def _is_bare(self, unit: Span) -> bool:
        """Tell whether a unit holds a heading and no other words."""
        spans = self.structure.within(unit.start, unit.end)
        return not unit.skip and all(map(_says_nothing, spans)) and any(span.kind == "heading" for span in spans)

    def _may_follow(self, heading: Span, unit: Span) -> bool:
        # Bare tags may stay inside a passage, unlike machine data.
        if unit.skip:
            return unit.skip == "markup"
        is_crowded = self._is_bare(unit) and 2 * self._size(heading, unit) > self.limit.room
        return unit.furniture == heading.furniture and not is_crowded

    def _may_join(self, heading: Span, unit: Span) -> bool:
        # What is too long as written, even without the heading, is not cut for the heading's sake.
        if self._size(unit, unit) <= self.limit.room:
            return self._fits(heading, unit)
        if self.limit.is_strict:
            return self.limit.share(self._joined(heading, unit)) >= 1
        return unit.end - heading.start <= self.options.max_block_chars

    def _left_alone(self, headings: list[Span]) -> Iterator[Span]:
        """Headings with text under them are said in that text's path. The others are words that no block has yet."""
        last = max((at for at, unit in enumerate(headings) if not unit.pointer and self._is_bare(unit)), default=-1)
        for at, unit in enumerate(headings):
            if self._is_bare(unit):
                unit = replace(unit, kind="heading") if at <= last else replace(unit, skip=_BARE_HEADING)
            yield unit

    def _embeddable(self, unit: Span) -> list[Span]:
        """Return the unit, cut if a limit in tokens cannot hold it."""
        length = unit.end - unit.start
        if unit.skip or length == 1 or not self.limit.is_strict or (share := self.limit.share(unit)) >= 1:
            return [unit]
        pieces = self._cut(unit, max(1, int(length * min(share, 0.9))))
        return [part for piece in pieces for part in self._embeddable(piece)]

    def _cut(self, unit: Span, chars: int) -> list[Span]:
        pieces = capped(self.structure, unit.start, unit.end, replace(self.options, max_block_chars=chars))
        return list(filter(self.structure.shows, pieces))

    def _packed(self, run: list[Span]) -> Iterator[Span]:
        # Bare tags stay in a passage's text when they fall inside one.
        skipped = deque(unit for unit in run if unit.skip)
        groups = list(self._kept_together([unit for unit in run if not unit.skip]))
        first = 0
        while first < len(groups):
            last = self._last_that_fits(groups, first)
            left, right = groups[first][0], groups[last][-1]
            while skipped and skipped[0].start < right.end:
                if (tag := skipped.popleft()).start < left.start:
                    yield tag
            yield left if left is right else self._joined(left, right)
            first = last + 1
        yield from skipped

    def _kept_together(self, run: list[Span]) -> Iterator[list[Span]]:
        """Yield each lead-in with all that it leads if they fit, and otherwise with the first thing it leads."""
        starts = [at for at, unit in enumerate(run) if not at or not (unit.follows or unit.kind == "heading")]
        for cluster in (run[start:end] for start, end in pairwise([*starts, len(run)])):
            is_whole = len(cluster) > 1 and self._fits(cluster[0], cluster[-1])
            group = cluster[:1]
            for previous, unit in pairwise(cluster):
                is_led = unit.kind == "heading" or (unit.lead != previous.lead and previous.kind not in ("code", "row"))
                if not is_whole and not (is_led and self._fits(group[0], unit)):
                    yield group
                    group = []
                group.append(unit)
            yield group

    def _last_that_fits(self, groups: list[list[Span]], first: int) -> int:
        """Tokens do not add up across a join, so whole slices are measured: doubling, then halving."""
        last = first
        step = 1
        growing = True
        while step:
            if last + step < len(groups) and self._fits(groups[first][0], groups[last + step][-1]):
                last += step
                step = step * 2 if growing else step // 2
            else:
                step, growing = step // 2, False
        return last

    def _joined(self, first: Span, last: Span) -> Span:
        """Return a span from one unit to another. One that opens with several headings stands under the last."""
        spans = self.structure.within(first.start, last.end)
        opening = list(takewhile(_says_nothing, spans))
        *others, own = [span for span in opening if span.level] or [spans[0]]
        if not others or len(opening) == len(spans):
            return self.structure.describe(first.start, last.end)
        empty = [span.plain for span in others if own.headings[: len(span.headings)] != span.headings]
        return replace(self.structure.describe(own.start, last.end), start=first.start, lead="\n".join(empty) or None)

    def _fits(self, first: Span, last: Span) -> bool:
        """Tell whether a stretch is within the limit, both as it is written and as it is embedded."""
        is_short = self._size(first, last) <= self.limit.room
        return is_short and (not self.limit.is_strict or self.limit.share(self._joined(first, last)) >= 1)

    def _size(self, first: Span, last: Span) -> int:
        return self.limit.size(self.structure.text[first.start : last.end])


def _sections(units: Iterable[Span]) -> list[list[Span]]:
    """Return stretches of one section. Machine data starts a new one, so that no passage holds it.

    A heading that is still by itself has no section, and stays with the one before.
    """
    runs: list[list[Span]] = [[]]
    section: tuple[tuple[str, ...], bool] | None = None
    for unit in units:
        is_empty_heading = unit.kind == "heading" and not unit.skip and section and section[1] == unit.furniture
        if unit.skip != "markup" and not is_empty_heading:
            if unit.skip or unit.level or (unit.headings, unit.furniture) != section:
                runs.append([])
            section = unit.headings, unit.furniture
        runs[-1].append(unit)
    return runs


def _says_nothing(span: Span) -> bool:
    return span.kind == "heading" or bool(span.skip) or not span.plain
