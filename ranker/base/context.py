"""Write blocks as numbered, cited passages for a language model's prompt."""

from collections.abc import Iterable

from splitters.block import Block, Unread
from splitters.clauses import is_clause, number_of

#: Under this, "no" is the likelier answer to whether the text answers.
LEAST_ANSWERED = 0.5


def not_here(answered: float) -> str:
    """Return what a prompt gets in place of passages that probably do not answer."""
    return f"[not here] The text does not seem to answer the question (answered {answered:.2f})."


def unread_lines(unread: Iterable[Unread]) -> list[str]:
    """Return a line for each thing that went unread, to follow the passages or `not_here`."""
    return [f"[unread] {' '.join(one.reason.splitlines())}" for one in unread]


def render_context(blocks: Iterable[Block]) -> str:
    """Return the blocks in document order, each once. Neighbours of one section share a citation."""
    distinct = {(block.source or "", block.line, block.start, block.id): block for block in blocks}
    passages: list[list[Block]] = []
    for _, block in sorted(distinct.items(), key=lambda item: item[0]):
        if passages and follows(passages[-1][-1], block):
            passages[-1].append(block)
        else:
            passages.append([block])
    return "\n\n".join(_passage(number, passage) for number, passage in enumerate(passages, 1))


def prompt_text(block: Block) -> str:
    """Return a block's text, unless tags would waste a prompt's tokens, or a row lack its column names."""
    return block.plain if block.html or block.kind == "row" else block.text


def lead_in(block: Block, shown: Iterable[Block] = ()) -> str:
    """Return what leads a list's item or a clause's part, and is not among the blocks that are `shown` with it.

    "Keep a dog" says the opposite of its text without "The tenant must not:".
    """
    if block.sentence or not (block.kind == "item" or number_of(block.plain)):
        return ""
    said = " ".join(" ".join(one.plain for one in (block, *shown)).split())
    lines = (" ".join(line.split()) for line in (block.lead or "").splitlines())
    return " ".join(line for line in lines if line not in said)


def place(first: Block, last: Block) -> str:
    """Return where a run of blocks stands, such as `terms.md:19-21`. A caller's block is named by its id."""
    if first.fields is not None:
        return " ".join(str(part) for part in (first.source or first.fields.get("source"), first.id) if part)
    if sheet := _sheet(first):
        return f"{first.source or 'input'} {sheet}"
    lines = f"{first.line}" if first.line == last.end_line else f"{first.line}-{last.end_line}"
    where = f":{lines}" if first.page is None else f" page {first.page}"
    return f"{first.source or 'input'}{where}{f' {first.place}' if first.place else ''}"


def _sheet(block: Block) -> str | None:
    """Return the place that stands instead of a line or a page, as a clause's number does not."""
    return None if block.place and is_clause(block.place) else block.place


def follows(previous: Block, block: Block) -> bool:
    """Say whether a block comes straight after another in the same section."""
    before, now = ((one.source, one.heading, one.page, _sheet(one)) for one in (previous, block))
    return before == now and block.fields is None and _next_id(previous.id) == block.id


def _next_id(block_id: str) -> str:
    stem = block_id.rstrip("0123456789")
    return stem + str(int(block_id[len(stem) :] or 0) + 1)


def _passage(number: int, blocks: list[Block]) -> str:
    heading = f" ({blocks[0].heading})" if blocks[0].heading else ""
    link = f" {blocks[0].link}" if blocks[0].link else ""
    return "\n".join([f"[{number}] {place(blocks[0], blocks[-1])}{heading}{link}", *map(prompt_text, blocks)])
