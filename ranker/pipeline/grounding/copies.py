"""Keep a text that lies among its sources from confirming itself."""

import functools
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, cast

from ranker.retrieval.filters import Filter
from ranker.retrieval.store import EVERYWHERE, Among, Match, Store
from splitters.block import Block

_LOOKED_AT = 20


def without_copies(store: Store, text: Sequence[Block]) -> Store:
    """Return the store without the text's own file, in any version, and without files that hold just that text."""
    whole = _squeezed(text)
    paths = {os.path.realpath(block.source) for block in text[:1] if block.source}
    is_copy: dict[str, bool] = {}
    for match in (match for block in text for match in store.query(block.plain, Filter.of({})).matching(_LOOKED_AT)):
        if (source := match.block.source) is None or source in is_copy:
            continue
        # An index may name the file from another folder, and hold what it said before an edit.
        is_named = any(path.endswith(os.sep + os.path.normpath(source)) for path in paths)
        if (is_named and store.is_stale(source)) or ("\0" not in source and os.path.realpath(source) in paths):
            is_copy[source] = True
        elif _squeezed([match.block]) in whole:
            before, after = store.around(match.block, len(whole) // 8 + len(text))
            is_copy[source] = _squeezed([*before, match.block, *after]) == whole
    copies = frozenset(filter(is_copy.get, is_copy))
    return cast(Store, _Without(store, copies)) if copies else store


def _squeezed(blocks: Iterable[Block]) -> str:
    return "".join("".join(block.text.split()) for block in blocks)


class _Without:
    """A store, or one of its searches, that passes over some sources."""

    def __init__(self, inner: Any, sources: frozenset[str | None]) -> None:
        self._inner = inner
        self._sources = sources
        # Assigned, and not forwarded, since that is what `isinstance` looks for in a protocol.
        for name in (name for name in dir(Store) if name[0] != "_" and name != "query" and hasattr(inner, name)):
            setattr(self, name, getattr(inner, name))

    def __getattr__(self, name: str) -> Any:
        own = getattr(self._inner, name)
        return functools.partial(self._narrowed, own) if name in ("matching", "nearest", "unmatched") else own

    def query(self, *arguments: Any) -> "_Without":
        return _Without(self._inner.query(*arguments), self._sources)

    def holding(self, contexts: Collection[str]) -> list[Match]:
        return [match for match in self._inner.holding(contexts) if match.block.source not in self._sources]

    def _narrowed(self, best: Callable[..., list[Match]], count: int, among: Among = EVERYWHERE) -> list[Match]:
        sources = among.sources - self._sources if among.inside else among.sources | self._sources
        return best(count, Among(sources, among.inside))
