"""What the local models are given to read for a block."""

import re
from collections.abc import Sequence

from splitters.block import Block

# Five words, so that a run of abbreviations is left alone. Short words in lower case, such as "(a)", may lie between.
_FEWEST_WORDS = 5
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_OPENING = re.compile(r"(?:\A|[.!?]\W*\s|\n)\W*\w")
_LIST_CHARS = 600


def in_ordinary_case(text: str) -> str:
    """Return the text with each long run of capitals in sentence case. A cased model reads those letter by letter."""
    runs: list[list[re.Match[str]]] = [[]]
    for word in _WORD.finditer(text):
        if word[0].isupper():
            runs[-1].append(word)
        elif len(word[0]) > 1 and runs[-1]:
            runs.append([])
    parts, done = [], 0
    for run in runs:
        if len(run) >= _FEWEST_WORDS:
            start, end = run[0].start(), run[-1].end()
            parts += [text[done:start], _SENTENCE_OPENING.sub(lambda found: found[0].upper(), text[start:end].lower())]
            done = end
    return "".join([*parts, text[done:]])


def with_its_list(block: Block, blocks: Sequence[Block]) -> str:
    """Return an item's context with the other items of its list that are among `blocks`, if they are short."""
    if block.kind != "item" or block.sentence is not None:
        return block.context
    place = block.kind, block.source, block.heading, block.lead
    items = [one for one in blocks if (one.kind, one.source, one.heading, one.lead) == place]
    if sum(len(item.plain) for item in items) > _LIST_CHARS:
        return block.context
    items.sort(key=lambda item: (item.line, item.start))
    return block.context.removesuffix(block.plain) + "; ".join(item.plain for item in items)
