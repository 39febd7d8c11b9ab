"""Choose the blocks that a judge reads."""

import heapq
import zlib
from collections.abc import Sequence

from ranker.base.judgment import Judge, Scout
from ranker.retrieval.pointers import demote_pointers
from ranker.retrieval.store import Found, Match
from splitters.block import Block

# A scout looks at no more than this many blocks for each place on the shortlist, which bounds its cost.
_SCOUTED_PER_PLACE = 6


def shortlist(question: str, found: Found, places: int, judge: Judge) -> list[Match]:
    """Return up to `places` blocks (0 means all), by BM25 score and then in document order.

    BM25 chooses first. Spare places go to blocks with no shared term, since paraphrases are what a judge is
    for. Which blocks are chosen depends on their text alone, never on their position.
    """
    matches, others = found.matches, found.others
    if places and len(matches) + len(others) > places:
        blocks = [match.block for match in matches]
        merit = demote_pointers(blocks, [match.bm25 for match in matches])
        matches = [matches[index] for index in _best(blocks, merit, places)]
        others = _spare(question, others, places - len(matches), _SCOUTED_PER_PLACE * places, judge)
    return [*matches, *(Match(block, 0.0) for block in others)]


def _spare(question: str, blocks: Sequence[Block], places: int, scouted: int, judge: Judge) -> list[Block]:
    if not places:
        return []
    blocks = [blocks[index] for index in _best(blocks, _substance(blocks), scouted)]
    promise = judge.promise(question, blocks) if isinstance(judge, Scout) else None
    merit = _substance(blocks) if promise is None else demote_pointers(blocks, promise)
    return [blocks[index] for index in _best(blocks, merit, places)]


def _substance(blocks: Sequence[Block]) -> list[float]:
    # With nothing else to go on, a longer text is likelier to hold an answer.
    return [0 if block.pointer else len(block.plain) for block in blocks]


def _best(blocks: Sequence[Block], merit: Sequence[float], count: int) -> list[int]:
    def rank(index: int) -> tuple[float, int]:
        return -merit[index], zlib.crc32(blocks[index].context.encode(errors="surrogatepass"))

    return sorted(heapq.nsmallest(count, range(len(blocks)), key=rank))
