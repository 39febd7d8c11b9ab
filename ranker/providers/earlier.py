"""Replay what an earlier release recorded, which read the same blocks in other words.

A recording holds each block's context. One that differs from today's is still that of the same block if it says
only what the block's source says, in that order, and all that is read of the source today.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ranker.base.judgment import Candidate, Judge, Judgment
from splitters.block import Block
from splitters.clauses import number_of
from splitters.formats.tags import decoded
from splitters.structure import GROUPS

_WORD = re.compile(r"[^\W_]++")
_MARKS = re.compile(r"~~|[*`\\]|</?(?:del|ins|s|strike|span|b|i|em|strong|u|a|code|sub)\b[^<>]*+>", re.I)
_COLUMN = re.compile(r"(?:^|(?<=; ))[^;:\n]{1,80}+: ", re.M)


def paired(blocks: Sequence[Block], texts: Sequence[str]) -> tuple[dict[int, str], list[str]]:
    """Return the recorded text of each block that has one, by its position, and the texts that no block has."""
    left, found = Counter(texts), {}
    for at, block in enumerate(blocks):
        if text := next((one.context for one in (block, replace(block, title=None)) if left[one.context]), None):
            found[at] = text
            left[text] -= 1
    for at, block in enumerate(blocks):
        source = _words(decoded(_MARKS.sub("", block.text))) if at not in found and left.total() else None
        if source and (text := next((text for text in +left if _was_read_as(block, source, text)), None)):
            found[at] = text
            left[text] -= 1
    return found, list(left.elements())


def replayed(judge: Judge, question: str, blocks: Sequence[Block], earlier: Sequence[Sequence[str]]) -> Judgment | None:
    """Return the judgment of the earlier shortlist that holds just these blocks, if there is one."""
    for texts in earlier:
        found, rest = paired(blocks, texts)
        # A title that now opens its clause was a sentence of its own.
        sentences = [block.plain for block in blocks if block.sentence == 0]
        if len(found) == len(blocks) and all(any(text.rpartition("\n")[2] in s for s in sentences) for text in rest):
            pairs = [*((block, found[at]) for at, block in enumerate(blocks)), *((blocks[0], text) for text in rest)]
            judgment = judge.judge(question, [_as_then(block, text) for block, text in pairs])
            chances = {at: one for at, one in judgment.chances.items() if at < len(blocks)}
            return replace(judgment, scores=judgment.scores[: len(blocks)], chances=chances)
    return None


def _as_then(block: Block, text: str) -> Candidate:
    # What has become a pointer since, such as a section's row or a struck clause, was read as text.
    is_new = not block.plain or (block.kind == "row" and not text.endswith(f"\n{block.plain}") and text != block.plain)
    was_pointer = block.pointer and not is_new
    return Candidate.of(block, kind="paragraph", plain=text, heading=None, title=None, lead=None, pointer=was_pointer)


def _was_read_as(block: Block, source: list[str], text: str) -> bool:
    if not all(word in text for word in _words(block.heading or "")):
        return False
    lines, plain = text.split("\n"), block.plain.split("\n")
    if block.kind in GROUPS:
        above = bool(block.heading or block.title) + len((block.lead or "").splitlines())
        owns, plain = [lines[above:]], block.context.split("\n")[above:]
    elif block.kind == "heading":
        owns = [[text.rpartition(" > ")[2]]]
    else:
        owns = [lines[-len(plain) :], *([lines[-2:]] if block.sentence == 0 else [])]
    today = "\n".join(line.removeprefix(number_of(line)) for line in plain)
    for then in map("\n".join, owns):
        now = today
        if block.kind in ("row", *GROUPS):
            if not block.pointer and not {*_words(" ".join(_COLUMN.findall(then)))} <= {*_words(block.context)}:
                continue
            then, now = _COLUMN.sub("", then), _COLUMN.sub("", now)
        said, rest = _words(then), iter(source)
        if said and all(word in rest for word in said) and Counter(_words(now)) & Counter(source) <= Counter(said):
            return True
    return False


def _words(text: str) -> list[str]:
    return _WORD.findall(text)
