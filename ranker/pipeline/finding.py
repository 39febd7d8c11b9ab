"""Search a store as a scorer needs it: by words, or by meaning too, and for a judge or for the result itself."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ranker.base.errors import InputError
from ranker.base.notices import say_once
from ranker.models.naming import name_of
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.providers.earlier import paired
from ranker.retrieval import shortlist
from ranker.retrieval.filters import Filter
from ranker.retrieval.reading import as_read
from ranker.retrieval.shortlist import Demand, Pick
from ranker.retrieval.store import Search, Store

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder


def begin_search(question: str, store: Store, settings: Settings, scorer: Scorer) -> "tuple[Search, Embedder | None]":
    """Return the search, and the embedder if it is by meaning too."""
    wanted = Filter.of(settings.rank.conditions)
    if scorer.traits.notice and store.count(wanted):
        say_once(scorer.traits.notice, logging.INFO)
    embedder = _embedder(store, wanted, settings, scorer)
    return store.query(question, wanted, embedder), embedder


def choose(
    question: str, search: Search, settings: Settings, scorer: Scorer, embedder: "Embedder | None"
) -> list[Pick]:
    """Return the blocks to be scored. For a judge they do not depend on how many are to be returned."""
    options, stretch = settings.rank, embedder.stretch if embedder and search.candidates else 1.0
    if scorer.judge is None:
        # A budget is spent on passages of any size, each of which takes at least a few tokens.
        hits = options.most_hits or (None if options.top == 0 else 500 + (options.budget or 0) // 8)
        return shortlist.unjudged(search, Demand(hits, options.per_document, options.by == "document"), stretch)
    picks = shortlist.for_judge(search, options.shortlist, options.per_document, stretch)
    if recorded := scorer.traits.shortlists.get(question):
        picks = shortlist.recorded(search, recorded, picks, settings.split.max_block_chars)
    earlier = [texts for texts in scorer.traits.earlier_shortlists.get(question, ()) if len(texts) == len(picks)]
    return _chosen_then(search, earlier, picks, settings) if earlier and len(picks) < search.candidates else picks


def _chosen_then(search: Search, earlier: Sequence[Sequence[str]], own: list[Pick], settings: Settings) -> list[Pick]:
    """Return the blocks of an earlier release's shortlist. No store can look them up by what it called them."""

    def whole(picks: list[Pick]) -> list[Pick] | None:
        blocks = [as_read(pick.block, settings.split.max_block_chars) for pick in picks]
        pairings = (paired(blocks, texts) for texts in earlier)
        return next(([picks[at] for at in sorted(found)] for found, rest in pairings if not rest), None)

    if whole(own):
        return own
    matches = [*search.matching(search.candidates), *search.unmatched(search.candidates)]
    matches.sort(key=lambda match: (-match.bm25, match.place))
    return whole([Pick(match, match.bm25, ("bm25",) * (match.bm25 > 0)) for match in matches]) or own


def _embedder(store: Store, wanted: Filter, settings: Settings, scorer: Scorer) -> "Embedder | None":
    traits = scorer.traits
    if scorer.name == "static" or (scorer.judge is None and traits.embedder is None):
        return None
    spec = store.embedder(traits.embedder, wanted)
    if spec is None:
        if scorer.judge is None:
            raise InputError(store.without_vectors())
        if traits.embedder:
            say_once(store.without_vectors())
        return None
    if settings.provider.embedder is not None and traits.embedder and spec != traits.embedder:
        raise InputError(
            f"the index holds the vectors of {name_of(spec)}, which cannot be compared with another model's; "
            f"leave out --embedder, or run: ranker index add INDEX --embed --embedder {name_of(traits.embedder)}"
        )
    chooses = scorer.judge is None or 0 < settings.rank.shortlist < store.count(wanted)
    if not chooses and not (traits.weighs_similarity and spec == traits.embedder):
        return None
    from ranker.models.embedder import Embedder
    from ranker.models.loader import ModelLoader

    # The device and precision of another kind of provider are not the embedder's.
    loader = settings.provider.model_loader() if traits.embedder else ModelLoader(threads=settings.provider.threads)
    return Embedder(spec, loader)
