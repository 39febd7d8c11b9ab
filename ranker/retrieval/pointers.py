"""Keep a pointer, such as a bare heading or a contents link, below the text that it points to."""

from collections.abc import Sequence

from splitters.block import Block


def demote_pointers(blocks: Sequence[Block], scores: Sequence[float]) -> list[float]:
    """Return the scores, with each pointer's at most half that of the best text in its section.

    A link may lead anywhere, so the best text of all stands for its section.
    """
    best: dict[tuple[str | None, ...], float] = {}
    for block, score in zip(blocks, scores, strict=True):
        if not block.pointer:
            for section in _sections(block):
                best[section] = max(score, best.get(section, score))
    demoted = list(scores)
    for index, block in enumerate(blocks):
        if block.pointer:
            target = next((best[section] for section in reversed(_sections(block)) if section in best), None)
            if target is not None:
                capped = min(scores[index], target)
                demoted[index] = capped - abs(capped) / 2
    return demoted


def _sections(block: Block) -> list[tuple[str | None, ...]]:
    path = (block.source, *block.headings)
    linking = block.pointer and block.kind != "heading" and block.url is not None
    return [path[:depth] for depth in range(2 if linking else len(path) + 1)]
