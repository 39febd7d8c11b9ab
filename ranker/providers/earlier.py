"""Replay what an earlier release recorded, which read the same blocks in other words.

A recording holds each block's context. One that differs from today's is still that of the same block if it says
only what the block's source says, in that order, and all that is read of the source today.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ranker.base.judgment import Candidate, Judge, Judgment
from ranker.base.notices import say_once
from ranker.providers.traits import Traits
from splitters.block import Block
from splitters.clauses import number_of
from splitters.formats.tags import decoded
from splitters.structure import GROUPS

_WORD = re.compile(r"[^\W_]++")
_MARKS = re.compile(r"~~|[*`\\]|</?(?:del|ins|s|strike|span|b|i|em|strong|u|a|code|sub)\b[^<>]*+>", re.I)
_COLUMN = re.compile(r"(?:^|(?<=; ))[^;:\n]{1,80}+: ", re.M)
_ATTACHED = re.compile(r"(?:^|, )attachment ")


def still_earlier(traits: Traits, question: str, blocks: Sequence[Block]) -> Sequence[Sequence[str]]:
    """Return a question's earlier shortlists, unless these blocks have been recorded again since."""
    earlier = traits.earlier_shortlists[question]
    since = [sorted(texts) for texts in traits.shortlists[question] if texts not in earlier]
    return () if sorted(block.context for block in blocks) in since else earlier


def holds_all(blocks: Sequence[Block], texts: Sequence[str], shortlist: int) -> bool:
    """Tell whether an earlier shortlist holds just these blocks."""
    return len({at for at, _ in _paired(blocks, texts, shortlist)}) == len(blocks)


def chosen_then(
    blocks: Sequence[Block], earlier: Sequence[Sequence[str]], shortlist: int, chosen_now: int
) -> list[int]:
    """Return which of all a store's blocks an earlier shortlist holds, or none if each holds other text too."""
    read_then = {at for at, block in enumerate(blocks) if not _ATTACHED.search(block.place or "")}
    for texts in earlier:
        chosen = {at for at, _ in _paired(blocks, texts, shortlist)}
        was_full = len(texts) == shortlist or len(texts) == chosen_now < len(blocks)
        if chosen and (was_full or read_then <= chosen):
            if len(read_then) < len(blocks):
                say_once("attachments are left out, since they were not read when the recording was made")
            return sorted(chosen)
    return []


def replayed(
    judge: Judge, question: str, blocks: Sequence[Block], earlier: Sequence[Sequence[str]], shortlist: int
) -> Judgment | None:
    """Return the judgment of the earlier shortlist that holds just these blocks, if there is one."""
    for texts in earlier:
        pairs = _paired(blocks, texts, shortlist)
        if len({at for at, _ in pairs}) < len(blocks):
            continue
        # The recorded order breaks ties as it did then, and so decides which blocks a verdict was asked about.
        judgment = judge.judge(question, [_as_then(blocks[at], text) for at, text in pairs])
        scores = [0.0] * len(blocks)
        chances = {}
        # A sentence that was recorded in two parts gets what the better one got.
        for part in sorted(range(len(pairs)), key=lambda part: judgment.scores[part]):
            at, _ = pairs[part]
            scores[at] = judgment.scores[part]
            if part in judgment.chances:
                chances[at] = judgment.chances[part]
        return replace(judgment, scores=scores, chances=chances)
    return None


def _paired(blocks: Sequence[Block], texts: Sequence[str], shortlist: int) -> list[tuple[int, str]]:
    """Return each recorded text in its order, after the position of its block. Return nothing if one has no block."""
    left = Counter(texts)
    found: dict[int, str] = {}
    for at, block in enumerate(blocks):
        if text := next((one.context for one in (block, replace(block, title=None)) if left[one.context]), None):
            found[at] = text
            left[text] -= 1
    for at, block in enumerate(blocks):
        source = _words(decoded(_MARKS.sub("", block.text))) if at not in found and left.total() else None
        if source and (text := next((text for text in +left if _was_read_as(block, source, text)), None)):
            found[at] = text
            left[text] -= 1
    owners: dict[str, list[int]] = {text: [] for text in texts}
    for at, text in found.items():
        owners[text].append(at)
    # Only a full shortlist can hold a title without the sentence after it.
    others = [at for at in range(len(blocks)) if at not in found and len(texts) == shortlist]
    for at in [*found, *others]:
        if text := next((text for text in +left if _was_title_of(blocks[at], text)), None):
            owners[text].append(at)
            left[text] -= 1
    return [] if left.total() else [(owners[text].pop(0), text) for text in texts]


def _was_title_of(block: Block, text: str) -> bool:
    """A title that now opens its clause was a sentence of its own."""
    if block.sentence is None or (block.heading and f"{block.heading}\n" not in text):
        return False
    title = text.rpartition("\n")[2]
    unnumbered = block.plain.removeprefix(number_of(block.plain))
    return title.endswith(".") and any(plain.startswith(f"{title} ") for plain in (block.plain, unnumbered))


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
