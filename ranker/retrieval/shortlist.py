"""Choose the blocks that go on to be judged or returned. Only here are BM25 and vectors weighed together."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ranker.retrieval.passages import recorded_as
from ranker.retrieval.pointers import demote_pointers
from ranker.retrieval.store import EVERYWHERE, Among, Match, Search, substance
from splitters.block import Block

#: Raised whenever other blocks would be chosen, since a calibration holds for the blocks that it was fitted on.
SHORTLIST_VERSION = 3

# What the best BM25 score counts for beside a cosine: the ratio of the two in the first stage of `balanced`,
# fitted on single documents. Reciprocal rank fusion did worse than the vectors alone.
_WORDS_WEIGHT = 0.16
# One place in this many is kept for BM25's best, since a rare name or code means little to an embedder.
_KEPT_FOR_WORDS = 5
# A pointer is placed by the text of its section, so some blocks beyond those returned are looked at.
_LEAST_DEPTH = 150


class Pick(NamedTuple):
    """A chosen block, and how it came to be chosen."""

    match: Match
    #: Its BM25 score, or in a search by meaning its fused one.
    merit: float
    #: Which of "bm25" and "vectors" had it among their best. Neither, if it fills a spare place.
    signals: tuple[str, ...]

    @property
    def block(self) -> Block:
        return self.match.block


class Demand(NamedTuple):
    """What a ranking is to return."""

    #: How many blocks or documents. None means all.
    hits: int | None
    #: The most blocks from one document.
    per_document: int | None = None
    by_document: bool = False


def for_judge(search: Search, places: int, per_document: int | None, stretch: float = 1.0) -> list[Pick]:
    """Return up to `places` blocks (0 means all) for a judge to read.

    Without vectors, spare places go to blocks with no shared term, since paraphrases are what a judge is for.
    With `per_document`, half the places go first to documents that have fewer.
    A block's position settles only a tie of equal texts.
    """
    pool = _Pool(search, stretch, fills=True)
    if not places or search.candidates <= places:
        pool.deepen(0)
        return pool.picks(pool.matches.values())
    # Somewhat deeper, so that pointers can give way to text.
    pool.deepen(places + places // 3)
    chosen = {match.place: match for match in pool.by_words()[: places // _KEPT_FOR_WORDS]}

    def take(matches: Iterable[Match], most: int) -> None:
        for match in matches:
            if len(chosen) < most:
                chosen.setdefault(match.place, match)

    if per_document:
        take(pool.best_first(), places // 2)

        def wanted(ranked: Sequence[Match]) -> list[Match]:
            rest = [match for match in ranked if match.place not in chosen and not match.block.pointer]
            return _capped(rest, per_document, already=chosen.values())

        pool.deepen_until(lambda ranked: len(chosen) + len(wanted(ranked)) >= places, places, per_document)
        take(wanted(pool.best_first()), places)
    take(pool.best_first(), places)
    return pool.picks(chosen.values())


def unjudged(search: Search, demand: Demand, stretch: float = 1.0) -> list[Pick]:
    """Return enough of the best blocks to meet a demand by their merit alone."""
    pool, hits, cap = _Pool(search, stretch, fills=False), demand.hits, demand.per_document
    if hits is None:
        pool.deepen(0)
        return pool.picks(pool.matches.values())

    def documents(ranked: Sequence[Match]) -> list[str | None]:
        return list(dict.fromkeys(document_of(match.block) for match in ranked))

    def is_met(ranked: Sequence[Match]) -> bool:
        return len(documents(ranked) if demand.by_document else _capped(ranked, cap)) >= hits

    depth = max(_LEAST_DEPTH, hits)
    pool.deepen(depth)
    # Where the two signals disagree, proving that no block beyond the best of each could be among the last hits
    # reads ten times as many. So a plain fused ranking is of those alone.
    if cap or demand.by_document or not pool.found_by["vectors"]:
        pool.deepen_until(is_met, depth, cap, settled=True)
    if demand.by_document and cap and cap > 1 and not pool.is_whole:
        # Each chosen document's own best blocks are its evidence, however far down they are.
        chosen = set(documents(pool.best_first())[:hits])
        sources = frozenset(m.block.source for m in pool.matches.values() if document_of(m.block) in chosen)
        pool.deepen_until(lambda ranked: False, depth, cap, within=sources)
    return pool.picks(pool.matches.values())


def recorded(search: Search, shortlists: Sequence[Sequence[str]], own: list[Pick], max_block_chars: int) -> list[Pick]:
    """Return the blocks of the recorded shortlist that is likest `own`, or `own` if none is wholly there.

    A replay loads no model, so it cannot choose by meaning as the recorded run did.
    """
    known = {text for texts in shortlists for text in texts}
    ours = Counter(recorded_as(pick.block, max_block_chars, known) for pick in own)
    alike = [Counter(texts) for texts in shortlists if len(texts) == len(own) < search.candidates]
    for wanted in [] if ours in alike else sorted(alike, key=lambda texts: -(texts & ours).total()):
        found = []
        for match in sorted(search.holding(wanted), key=lambda match: match.place):
            text = recorded_as(match.block, max_block_chars, known)
            if wanted[text] > 0:
                wanted[text] -= 1
                found.append(Pick(match, match.bm25, ("bm25",) * (match.bm25 > 0)))
        if not wanted.total():
            return sorted(found, key=lambda pick: -pick.match.bm25)
    return own


def document_of(block: Block) -> str | None:
    """Return the document that a block belongs to. A caller's own `source` field wins."""
    given = (block.fields or {}).get("source")
    return block.source if given is None else str(given)


class _Pool:
    """The blocks that a search has given so far. With `fills`, blocks that no signal finds make up a shortfall."""

    def __init__(self, search: Search, stretch: float, *, fills: bool) -> None:
        self._search, self._fills = search, fills
        # Beside an embedder whose cosines lie close together, words must count for as much less.
        self._words_weight = _WORDS_WEIGHT / stretch
        self.matches: dict[Any, Match] = {}
        self.found_by: dict[str, set[Any]] = {"bm25": set(), "vectors": set()}
        self._best_bm25 = 0.0
        #: The highest merit that a block which is still to be found could have.
        self._ceiling = math.inf
        self._has_more = True
        self.is_whole = False

    def deepen(self, depth: int, among: Among = EVERYWHERE) -> None:
        """Add each signal's best `depth` blocks."""
        lexical, near = self._search.matching(depth, among), self._search.nearest(depth, among)
        spare = []
        if self._fills and not near and (not depth or len(lexical) < depth):
            spare = self._search.unmatched(depth and depth - len(lexical), among)
        self.matches |= {match.place: match for match in (*lexical, *near, *spare)}
        for signal, matches in (("bm25", lexical), ("vectors", near)):
            self.found_by[signal].update(match.place for match in matches)
        self._best_bm25 = max([self._best_bm25, *(match.bm25 for match in lexical)])
        self._has_more = 0 < depth <= len(near or lexical + spare)
        self.is_whole |= among == EVERYWHERE and not self._has_more
        bm25 = min(match.bm25 for match in lexical) if 0 < depth <= len(lexical) else 0.0
        cosine = min((match.similarity or 0.0 for match in near), default=None)
        self._ceiling = self._merit(bm25, cosine) if self._has_more else -math.inf

    def deepen_until(
        self,
        is_met: Callable[[Sequence[Match]], bool],
        depth: int,
        per_document: int | None,
        *,
        settled: bool = False,
        within: frozenset[str | None] | None = None,
    ) -> None:
        """Search on until the blocks, best first, meet a demand, or there are no more.

        With `settled`, only blocks that no unseen one can beat count. A document that has its share is left out
        of further searches, so that one large document costs no more than a small one.
        """
        asked = EVERYWHERE
        while self._has_more or (within is not None and asked == EVERYWHERE):
            ranked = self.best_first(self._ceiling if settled else -math.inf)
            if is_met(ranked):
                return
            # A caller's own blocks may name other documents than their file.
            shares = Counter(m.block.source for m in ranked if m.block.fields is None and not m.block.pointer)
            full = frozenset(source for source, count in shares.items() if per_document and count >= per_document)
            among = Among(full) if within is None else Among(within - full, inside=True)
            depth *= 2 if among == asked else 1
            self.deepen(depth, asked := among)

    def best_first(self, least: float = -math.inf) -> list[Match]:
        """Return the blocks by merit, with pointers below their text."""
        return self._ranked([self._merit(m.bm25, m.similarity) for m in self.matches.values()], least)

    def by_words(self) -> list[Match]:
        """Return the blocks that share a term, by BM25 alone."""
        return self._ranked([match.bm25 for match in self.matches.values()], math.ulp(0))

    def picks(self, matches: Iterable[Match]) -> list[Pick]:
        """Return blocks in the order that breaks ties later: by BM25 score, then in document order."""
        picks = []
        for match in sorted(matches, key=lambda match: (-match.bm25, match.place)):
            signals = tuple(signal for signal, places in self.found_by.items() if match.place in places)
            picks.append(Pick(match, self._merit(match.bm25, match.similarity), signals))
        return picks

    def _merit(self, bm25: float, cosine: float | None) -> float:
        # BM25's own size grows with the collection and the question, so its share of the best is used.
        return bm25 if cosine is None else cosine + self._words_weight * bm25 / (self._best_bm25 or 1)

    def _ranked(self, merits: Sequence[float], least: float) -> list[Match]:
        matches = self.matches.values()
        pairs = zip(demote_pointers([match.block for match in matches], merits), merits, matches, strict=True)

        def order(pair: tuple[float, float, Match]) -> tuple[Any, ...]:
            demoted, merit, match = pair
            spare = substance(match.block) if not merit else math.inf
            return -demoted, -spare, zlib.crc32(match.block.context.encode(errors="surrogatepass")), match.place

        return [match for demoted, _, match in sorted(pairs, key=order) if demoted >= least]


def _capped(matches: Iterable[Match], per_document: int | None, already: Iterable[Match] = ()) -> list[Match]:
    taken, kept = Counter(document_of(match.block) for match in already), []
    for match in matches:
        taken[document_of(match.block)] += 1
        if per_document is None or taken[document_of(match.block)] <= per_document:
            kept.append(match)
    return kept
