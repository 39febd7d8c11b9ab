"""Keep a text that lies among its sources from confirming itself."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, cast

from ranker.retrieval.filters import Filter
from ranker.retrieval.store import EVERYWHERE, Among, Match, Search, Store
from splitters.block import Block

_LOOKED_AT = 20


def without_copies(store: Store, text: Sequence[Block]) -> Store:
    """Return the store without the text's own file, in any version, and without files that hold just that text."""
    whole, everything = _squeezed(text), Filter.of({})
    paths = {os.path.realpath(block.source) for block in text[:1] if block.source}
    copies: set[str | None] = set()
    seen: set[str | None] = {None}
    for block in text:
        for match in store.query(block.plain, everything).matching(_LOOKED_AT):
            if (source := match.block.source) is None or source in seen:
                continue
            # An index may name the file from another folder, and hold what it said before an edit.
            is_older = any(path.endswith(os.sep + os.path.normpath(source)) for path in paths) and store.is_stale(
                source
            )
            if is_older or (paths and "\0" not in source and os.path.realpath(source) in paths):
                copies.add(source)
            elif _squeezed([match.block]) in whole:
                before, after = store.around(match.block, len(whole) // 8 + len(text))
                copies |= {source} if _squeezed([*before, match.block, *after]) == whole else set()
            else:
                continue
            seen.add(source)
    return cast(Store, _Without(store, frozenset(copies))) if copies else store


def _squeezed(blocks: Iterable[Block]) -> str:
    return "".join("".join(block.text.split()) for block in blocks)


class _Without:
    """A store whose searches pass over some sources."""

    def __init__(self, store: Store, sources: frozenset[str | None]) -> None:
        self._store, self._sources = store, sources
        # Assigned, and not forwarded, since that is what `isinstance` looks for in a protocol.
        vars(self).update({name: getattr(store, name) for name in dir(Store) if name[0] != "_" and name != "query"})

    def query(self, *arguments: Any) -> Search:
        return cast(Search, _SearchWithout(self._store.query(*arguments), self._sources))


class _SearchWithout:
    def __init__(self, search: Search, sources: frozenset[str | None]) -> None:
        self._search, self._sources = search, sources
        self.matching, self.nearest, self.unmatched = map(
            self._narrowed, (search.matching, search.nearest, search.unmatched)
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self._search, name)

    def holding(self, contexts: Collection[str]) -> list[Match]:
        return [match for match in self._search.holding(contexts) if match.block.source not in self._sources]

    def _narrowed(self, best: Callable[[int, Among], list[Match]]) -> Callable[..., list[Match]]:
        def others(count: int, among: Among = EVERYWHERE) -> list[Match]:
            sources = among.sources - self._sources if among.inside else among.sources | self._sources
            return best(count, Among(sources, among.inside))

        return others
