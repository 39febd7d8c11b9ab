"""Give levels to a document's headings, including those that were made by hand, with bold or larger type."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ranker.sources.docx.markdown import Look, Part, labelled

_LONGEST_HEADING = 120
#: Contracts end a numbered heading with a full stop: "7. Late payment."
_MOST_WORDS_WITH_STOP = 6
_LINK_TARGET = re.compile(r"\]\([^()]*+\)|\[\^\w++\]")
# A sentence, a lead-in, a field to fill in, a caption and a line of the contents are often bold too.
_NO_HEADING = re.compile(r"[.,;:!。：][\"'”’)]?\Z|_{3}|\\_|\.{4}|…{2}|\A(?:Fig(?:ure|\.)|Table) \d|\A\[[^\[\]]*+\Z")
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER = re.compile(r"(?:\w++ )?(\d++(?:\.\d++)*+)\b")
_BARE_NUMBER = re.compile(r"(?:[^\W\d]++|§) ?(?:\d++|[IVXLC]++|[A-Z])\.?")

#: A look, then a lower number for a deeper clause. The greater of two ranks heads the lesser.
Rank = tuple[Look, int]


def with_levels(parts: Sequence[Part]) -> list[Part]:
    """Return the parts with each heading at its final level, below the title if there is one."""
    ranks = _hand_made(parts)
    largest_styled = max((part.look.half_points for part in parts if part.level), default=0)
    kept: list[Part] = []
    # The level of each open heading, with its rank.
    path: list[tuple[int, Rank]] = []
    is_titled = False
    for index, part in enumerate(parts):
        rank = ranks.get(index)
        if rank and ranks.get(index - 1) == rank and _BARE_NUMBER.fullmatch(labelled(kept[-1])):
            # "Article 4", and its name on the next line.
            kept[-1].text += f" {labelled(part)}"
            continue
        if part.level:
            part.level += is_titled and not part.is_title
            path = [one for one in path if one[0] < part.level]
            # Only larger type puts a hand-made heading above or beside a styled one, and nothing beside a title.
            rank = Look(part.look.half_points or 28, True, True, True), 0
            path.append((part.level, (Look(10**9), 0) if part.is_title else rank))
            is_titled = is_titled or part.is_title
        elif rank:
            is_titled = is_titled or (not path and 0 < largest_styled < part.look.half_points)
            while path and _closes(rank, path[-1][1]):
                path.pop()
            part.level = path[-1][0] + 1 if path else 1
            path.append((part.level, rank))
        kept.append(part)
    # Markdown has six levels and Word nine, so unused ones are closed up where that is needed.
    used = sorted({0, *(part.level for part in kept)})
    for part in kept if used[-1] > 6 else ():
        part.level = bisect_left(used, part.level)
    return kept


def _closes(rank: Rank, other: Rank) -> bool:
    is_styled = other[1] == 0
    return rank[0].half_points >= other[0].half_points + (not rank[0].is_bold) if is_styled else rank >= other


def _hand_made(parts: Sequence[Part]) -> dict[int, Rank]:
    """Return the rank of each paragraph that is a heading only by its look."""
    usual = _usual_size(parts)
    ranks: dict[int, Rank] = {}
    plain_bold: set[int] = set()
    # From the end, since a heading is known by what it heads.
    size_below = None
    for index in reversed(range(len(parts))):
        part = parts[index]
        if size_below is not None and _may_head(part, parts[index + 1]):
            larger_by = part.look.half_points - max(usual, size_below)
            if larger_by >= (0 if part.look.is_bold else 4):
                ranks[index] = _rank(part)
                if larger_by < 2:
                    plain_bold.add(index)
                continue
        size_below = 0 if part.level else part.look.half_points
    _drop_displays(parts, ranks)
    # Bold at the size of the text is mere emphasis, unless the document divides itself that way and no other.
    has_styles = sum(part.level > 0 and not part.is_title for part in parts) > 1
    uses = Counter(ranks[index][0] for index in plain_bold if index in ranks)
    for index in plain_bold & ranks.keys():
        if has_styles or uses[ranks[index][0]] < 2:
            del ranks[index]
    return ranks


def _usual_size(parts: Sequence[Part]) -> int:
    sizes: Counter[int] = Counter()
    for part in parts:
        if part.look.half_points and not part.level:
            is_like_heading = part.look.is_bold and len(part.text) <= _LONGEST_HEADING
            sizes[part.look.half_points] += 1 if is_like_heading else len(part.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _may_head(part: Part, following: Part) -> bool:
    if not part.may_head or part.level or len(part.text) > 3 * _LONGEST_HEADING or not part.look.half_points:
        return False
    if part.number:
        is_list_going_on = following.number and following.number.label and following.number.depth <= part.number.depth
        if not part.number.label or is_list_going_on:
            return False
    words = _LINK_TARGET.sub("", part.text)
    if (part.number or words[:1].isdecimal()) and words.count(" ") < _MOST_WORDS_WITH_STOP:
        words = words.removesuffix(".")
    is_short = len(words) <= _LONGEST_HEADING and words.count("\n") < 2
    return is_short and bool(_LETTER.search(words) and (_BARE_NUMBER.fullmatch(words) or not _NO_HEADING.search(words)))


def _rank(part: Part) -> Rank:
    if part.number:
        return part.look, -1 - part.number.depth
    typed = _NUMBER.match(part.text)
    return part.look, -1 - (typed[1].count(".") if typed else 0)


def _drop_displays(parts: Sequence[Part], ranks: dict[int, Rank]) -> None:
    """Drop the lines that only stand out: an address or a verse, and the lesser lines of a cover page."""
    for rank, run in groupby(range(len(parts)), key=ranks.get):
        if rank and len(lines := list(run)) > 2:
            for index in lines:
                del ranks[index]
    uses = Counter(look for look, _ in ranks.values())
    greatest = max((*uses, *(part.look for part in parts if part.is_title)), default=Look())
    for index, (look, _) in list(ranks.items()):
        heads_heading = index + 1 in ranks or parts[index + 1].level
        if heads_heading and uses[look] == 1 and look != greatest and (look.is_centred or not look.is_bold):
            del ranks[index]
