"""How large a passage may be: in characters of its text, or in tokens of all that an embedder is given."""

from collections.abc import Iterator
from dataclasses import replace

from splitters import tokens
from splitters.block import Block, under
from splitters.errors import SplitError
from splitters.formats.outline import head, tail
from splitters.options import SplitOptions
from splitters.span import Span


class Limit:
    """The size that `merge` names. Only one in tokens is strict, and holds for a block's `context`."""

    def __init__(self, options: SplitOptions, title: str | None = None) -> None:
        self.is_strict = options.tokenizer is not None
        self.size = len if options.tokenizer is None else tokens.counter(options.tokenizer)
        special = 0 if options.tokenizer is None else tokens.special_count(options.tokenizer)
        #: What is left for the text itself.
        self.room = options.merge - special
        if self.room < 1:
            raise SplitError(f"--merge {options.merge} leaves no room beside {special} special tokens; raise it")
        self._blank = Block(id="", text="", start=0, end=0, line=0, end_line=0, kind="", plain="", title=title)

    def share(self, span: Span) -> float:
        """Return how much of a span a strict limit can hold, which is 1 or more if all of it can.

        Its title, headings and lead come first, but are sure of only half the room.
        """
        block = under(span.headings, replace(self._blank, kind=span.kind, plain=span.plain, lead=span.lead))
        if (whole := self.size(block.context)) <= self.room:
            return 1.0
        body = self.size(_body(block))
        return max(self.room - (whole - body), (self.room + 1) // 2) / max(body, 1)

    def held(self, block: Block) -> Block:
        """Return the block, with as much of what surrounds its text as fits."""
        return next(one for one in _ever_shorter(block) if not self.is_strict or self.size(one.context) <= self.room)


def _body(block: Block) -> str:
    """Return the plain text, less a first line that the heading path says already."""
    path = block.heading or ""
    return replace(block, title=None, lead=None).context.removeprefix(path).removeprefix("\n" if path else "")


def _ever_shorter(block: Block) -> Iterator[Block]:
    """Yield the block, and then with less and less: of its lead, its title, its outer headings and its own."""
    yield block
    while block.lead:
        yield (block := replace(block, lead=_shorter(block.lead, keep_end=True) or None))
    yield (block := replace(block, title=None))
    while len(block.headings) > 1:
        yield (block := under(block.headings[1:], block))
    block = replace(block, plain=_body(block) or block.plain)
    while block.heading:
        yield (block := under(tuple(filter(None, [_shorter(block.heading)])), block))
    # One character may take several tokens, and a cell comes with its column's name.
    while block.plain:
        yield (block := replace(block, plain=_shorter(block.plain, keep_end=True)))


def _shorter(text: str, *, keep_end: bool = False) -> str:
    chars = len(text) * 3 // 4
    return (tail if keep_end else head)(text, chars) if chars else ""
