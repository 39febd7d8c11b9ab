"""Show a claim's readings as the evidence for its verdict."""

import dataclasses
from collections.abc import Sequence

from ranker.base.judgment import Outcome
from ranker.base.ranking import Hit
from ranker.base.verdict import Evidence, likeliest
from ranker.pipeline.inquiry import Reading
from ranker.retrieval.passages import passages_of
from ranker.retrieval.store import Store
from splitters.block import Block

# Two blocks are in conflict when each is at least this sure of its own side.
_CONFIDENT = 0.6


def deciding_first(readings: Sequence[Reading], verdict: Outcome) -> tuple[list[Reading], bool]:
    """Return the readings that tell yes from no, the deciding one first, and whether confident ones disagree.

    They are given best first. In a conflict, one of each side comes first.
    """
    read = [(reading, reading.chances) for reading in readings if reading.chances]
    # Bare headings and contents links state nothing.
    read = [pair for pair in read if not pair[0].pick.block.pointer] or read

    def best_for(side: Outcome) -> tuple[Reading, float]:
        confident = (pair for pair in read if pair[1][side] >= _CONFIDENT)
        reading, chances = next(confident, None) or max(read, key=lambda pair: pair[1][side])
        return reading, chances[side]

    order: tuple[Outcome, Outcome] = ("no", "yes") if verdict == "no" else ("yes", "no")
    sides = [best_for(side) for side in order if read]
    conflict = bool(sides) and all(chance >= _CONFIDENT for _, chance in sides)
    first = [reading for reading, _ in sides[: 2 if conflict else int(verdict != "unstated")]]
    return [*first, *(reading for reading, _ in read if not any(reading is other for other in first))], conflict


def evidence(hits: Sequence[Hit], readings: Sequence[Reading], verdict: Outcome) -> tuple[Evidence, ...]:
    """Return the hits that were selected from the readings, each with what it says."""
    said = {(r.pick.block.source, r.pick.block.id, r.pick.block.text): r.chances for r in readings if r.chances}
    blocks: list[Evidence] = []
    for hit in hits:
        chances = said[hit.source, hit.id, hit.text]
        # Blocks can settle together what none does alone, and the one that does most is then said to.
        own = verdict if not blocks and likeliest(chances) == "unstated" else likeliest(chances)
        fields = {field.name: getattr(hit, field.name) for field in dataclasses.fields(Hit)}
        blocks.append(Evidence(**fields, verdict=own, probabilities=chances))
    return tuple(blocks)


def grounds(deciding: Sequence[Reading], readings: Sequence[Reading], store: Store) -> list[Block]:
    """Return the deciding blocks with those that were read with them, and a list's lead-in, in the document's order."""
    passages = passages_of([reading.pick.block for reading in readings])
    # Blocks that were read together have one reading.
    said = [(reading.pick.block.source, reading.chances) for reading in deciding]
    found: list[Block] = []
    for reading, passage in zip(readings, passages, strict=True):
        if (reading.pick.block.source, reading.chances) in said:
            first = passage.blocks[0]
            above = store.around(first, 1)[0] if first.kind == "item" and first.lead else ()
            found += [*(block for block in above if block.plain.endswith(first.lead or "")), *passage.blocks]
    return sorted(dict.fromkeys(found), key=lambda block: (block.source or "", block.line, block.start))
