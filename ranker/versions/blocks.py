"""Compare two versions' blocks. No model is needed."""

from collections import defaultdict
from collections.abc import Iterable

from ranker.versions.changes import Change, Comparison
from ranker.versions.pairing import Pairing
from ranker.versions.sides import Side
from ranker.versions.wording import Words, marked
from splitters.block import Block


def compare_blocks(old_blocks: Iterable[Block], new_blocks: Iterable[Block]) -> Comparison:
    """Return what differs. Blocks are given in reading order, and those with one `source` are a document."""
    old, new = Side(old_blocks), Side(new_blocks)
    pairing = Pairing(old, new)
    unmoved: dict[int, int] = {}
    backward = {j: i for i, j in pairing.forward.items()}
    # A removed block is shown where it would stand in the new version, and a removed document last.
    removed: dict[int, list[Change]] = defaultdict(list)
    for document, places in enumerate(old.documents):
        j = len(new.blocks)
        if document in pairing.documents:
            theirs = new.documents[pairing.documents[document]]
            unmoved.update(pairing.unmoved(places, theirs))
            j = theirs.start
        for i in places:
            j = unmoved.get(i, j - 1) + 1
            if i in pairing.free[0]:
                removed[j].append(Change(old=old.blocks[i], new=None, words=(Words("removed", old.blocks[i].plain),)))
    changes: list[Change] = []
    for j, block in enumerate(new.blocks):
        changes += removed.pop(j, ())
        if (was := backward.get(j)) is not None:
            changes += _change(old, was, new, j, moved=was not in unmoved, recut=j in pairing.recut)
        elif j in pairing.free[1]:
            changes.append(Change(old=None, new=block, words=(Words("added", block.plain),)))
    origins = {other: old.sources[one] for one, other in pairing.documents.items()}
    gone = [(source, None) for at, source in enumerate(old.sources) if at not in pairing.documents]
    return Comparison(
        changes=(*changes, *removed[len(new.blocks)]),
        documents=(*((origins.get(at), source) for at, source in enumerate(new.sources)), *gone),
        unchanged=len(new.blocks) - sum(change.new is not None for change in changes),
    )


def _change(old: Side, i: int, new: Side, j: int, *, moved: bool, recut: bool) -> list[Change]:
    one, other = old.blocks[i], new.blocks[j]
    # A row is read with its columns' names, and a change of those is the header's.
    is_same = recut or old.whole(i) == new.whole(j) or (one.kind == "row" and one.text == other.text)
    # A format may drop links, and a link within the page changes with its heading.
    links = {block.url for block in (one, other) if block.url and not block.url.startswith("#")}
    reworded = (not is_same and old.keys[i] != new.keys[j]) or (len(links) > 1 and not recut)
    renumbered = not is_same and old.numbers[i] != new.numbers[j]
    if not (reworded or renumbered or moved):
        return []
    words = (Words("same", other.plain),) if is_same else marked(one.plain, other.plain)
    return [Change(old=one, new=other, reworded=reworded, renumbered=renumbered, moved=moved, words=words)]
