"""Choose which scored blocks are returned. Nothing here changes a block's score."""

import dataclasses
import functools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ranker.base.context import render_context
from ranker.base.errors import as_input_error
from ranker.base.ranking import DocumentHit, Explanation, Hit
from ranker.pipeline.inquiry import Reading
from ranker.pipeline.options import Settings
from ranker.retrieval.passages import as_read, is_cut
from ranker.retrieval.shortlist import document_of
from ranker.retrieval.store import Store
from ranker.retrieval.terms import matched_terms
from splitters.links import linked
from splitters.tokens import counter

# After this many passages in a row do not fit, the budget counts as spent.
_MISFITS = 50

_log = logging.getLogger("ranker")


def select(
    question: str, readings: Iterable[Reading], store: Store, settings: Settings, *, judged: bool
) -> tuple[tuple[Hit, ...], tuple[DocumentHit, ...] | None]:
    """Return the hits in the readings' order, and when ranking by document, the documents that they are for."""
    options, limit, is_stale = settings.rank, settings.split.max_block_chars, functools.cache(store.is_stale)

    def hit(reading: Reading) -> Hit:
        pick, score, _ = reading
        block, explain = pick.block, None
        if options.explain:
            explain = Explanation(
                terms=tuple(matched_terms(question, block.context, settings.split.language)),
                read=(as_read(block, limit) if judged else block).context,
                signals=pick.signals,
            )
        before, after = store.around(block, options.neighbours) if options.neighbours else ((), ())
        return Hit.of(
            linked(block, options.link_base),
            score=score,
            bm25=pick.match.bm25,
            similarity=pick.match.similarity,
            truncated=judged and is_cut(block, limit),
            stale=is_stale(block.source),
            explain=explain,
            before=tuple(linked(one, options.link_base) for one in before),
            after=tuple(linked(one, options.link_base) for one in after),
        )

    passing, documents = _passing(readings, options.threshold, options.per_document), None
    if options.by == "document":
        # A document has its best block's score, so that length alone earns nothing.
        documents = tuple(
            DocumentHit(source=source, score=own[0].relevance, blocks=tuple(map(hit, own)))
            for source, own in islice(_by_source(passing).items(), options.most_hits)
        )
        hits = tuple(block for document in documents for block in document.blocks)
    else:
        best = map(hit, islice(passing, options.most_hits))
        hits = tuple(_within_budget(best, options.budget, _counter(settings)) if options.budget else best)
    if stale := list(dict.fromkeys(str(hit.source) for hit in hits if hit.stale)):
        _log.warning(
            "%.300s changed after the index read it, so its text and offsets may be out of date; "
            "run: ranker index add INDEX",
            ", ".join(stale),
        )
    return hits, documents


def _passing(readings: Iterable[Reading], threshold: float | None, per_document: int | None) -> Iterator[Reading]:
    taken: Counter[str | None] = Counter()
    for reading in readings:
        if threshold is not None and reading.relevance < threshold:
            return
        taken[document := document_of(reading.pick.block)] += 1
        if per_document is None or taken[document] <= per_document:
            yield reading


def _by_source(readings: Iterable[Reading]) -> dict[str | None, list[Reading]]:
    grouped: dict[str | None, list[Reading]] = {}
    for reading in readings:
        grouped.setdefault(document_of(reading.pick.block), []).append(reading)
    return grouped


def _counter(settings: Settings) -> Callable[[str], int]:
    with as_input_error():
        return counter(settings.split.tokenizer)


def _within_budget(hits: Iterable[Hit], budget: int, count_tokens: Callable[[str], int]) -> list[Hit]:
    """Return the best hits whose passages, with their citations, fit `budget` tokens together."""
    chosen: list[Hit] = []
    seen: set[tuple[str | None, str]] = set()
    spent = misfits = 0
    costs = []

    def cost(hit: Hit) -> int:
        new = [block for block in hit.passage if (block.source, block.id) not in seen]
        return count_tokens(render_context(new) + "\n\n") if new else 0

    for hit in hits:
        if (tokens := cost(hit)) > budget - spent and (hit.before or hit.after):
            # A hit is worth more without its neighbours than a weaker one is with them.
            hit = dataclasses.replace(hit, before=(), after=())
            tokens = cost(hit)
        costs.append(tokens)
        if spent + tokens <= budget:
            chosen.append(hit)
            seen.update((block.source, block.id) for block in hit.passage)
            spent, misfits = spent + tokens, 0
        elif (misfits := misfits + 1) == _MISFITS:
            break
    # Token counts do not quite add up across joins, so the whole is checked too.
    while chosen and count_tokens(render_context(block for hit in chosen for block in hit.passage)) > budget:
        chosen.pop()
    if costs and not chosen:
        _log.warning("no passage fits --budget %d; the best one needs about %d tokens", budget, costs[0])
    return chosen
