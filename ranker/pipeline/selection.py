"""Choose which scored blocks are returned. Nothing here changes a block's score."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ranker.base.context import render_context
from ranker.base.errors import InputError
from ranker.base.ranking import DocumentHit, Explanation, Hit
from ranker.pipeline.options import Settings
from ranker.pipeline.scoring import Pair, Scored, as_read, is_cut
from ranker.retrieval.store import Collection, Match
from ranker.retrieval.terms import matched_terms
from splitters.errors import SplitError
from splitters.tokens import counter

_EVIDENCE_BLOCKS = 3
# After this many passages in a row do not fit, the budget counts as spent.
_MISFITS = 50


def select(
    question: str, scored: Scored, collection: Collection, settings: Settings, *, judged: bool
) -> tuple[tuple[Hit, ...], tuple[DocumentHit, ...] | None]:
    """Return the hits, best first, and when ranking by document, the documents that they are evidence for."""
    options, limit = settings.rank, settings.split.max_block_chars

    def hit(pair: Pair) -> Hit:
        match, score = pair
        explain = None
        if options.explain:
            terms = matched_terms(question, match.block.context, settings.split.language)
            explain = Explanation(terms=tuple(terms), read=(as_read(match, limit) if judged else match.block).context)
        before, after = collection.around(match.block, options.neighbours) if options.neighbours else ((), ())
        return Hit.of(
            match.block,
            score=score,
            bm25=match.bm25,
            truncated=judged and is_cut(match.block, limit),
            explain=explain,
            before=tuple(before),
            after=tuple(after),
        )

    if options.by == "document":
        evidence = _by_source(_passing(scored, options.threshold, options.per_source or _EVIDENCE_BLOCKS))
        # A document has its best block's score, so that length alone earns nothing.
        documents = tuple(
            DocumentHit(source=source, score=pairs[0][1], blocks=tuple(map(hit, pairs)))
            for source, pairs in islice(evidence.items(), options.most_hits)
        )
        return tuple(block for document in documents for block in document.blocks), documents
    hits = map(hit, islice(_passing(scored, options.threshold, options.per_source), options.most_hits))
    return tuple(_within_budget(hits, options.budget, _counter(settings)) if options.budget else hits), None


def _passing(scored: Scored, threshold: float | None, per_source: int | None) -> Iterator[Pair]:
    taken: Counter[str | None] = Counter()
    for match, score in scored.best_first():
        if threshold is not None and score < threshold:
            return
        taken[_source(match)] += 1
        if per_source is None or taken[_source(match)] <= per_source:
            yield match, score


def _by_source(pairs: Iterable[Pair]) -> dict[str | None, list[Pair]]:
    grouped: dict[str | None, list[Pair]] = {}
    for pair in pairs:
        grouped.setdefault(_source(pair[0]), []).append(pair)
    return grouped


def _counter(settings: Settings) -> Callable[[str], int]:
    try:
        return counter(settings.split.tokenizer)
    except SplitError as error:
        raise InputError(str(error)) from error


def _within_budget(hits: Iterable[Hit], budget: int, count_tokens: Callable[[str], int]) -> list[Hit]:
    """Return the best hits whose passages, with their citations, fit `budget` tokens together."""
    chosen: list[Hit] = []
    seen: set[tuple[str | None, str]] = set()
    spent = misfits = 0

    def cost(hit: Hit) -> int:
        new = [block for block in hit.passage if (block.source, block.id) not in seen]
        return count_tokens(render_context(new) + "\n\n") if new else 0

    for hit in hits:
        if (tokens := cost(hit)) > budget - spent and (hit.before or hit.after):
            # A hit is worth more without its neighbours than a weaker one is with them.
            hit = dataclasses.replace(hit, before=(), after=())
            tokens = cost(hit)
        if spent + tokens <= budget:
            chosen.append(hit)
            seen.update((block.source, block.id) for block in hit.passage)
            spent, misfits = spent + tokens, 0
        elif (misfits := misfits + 1) == _MISFITS:
            break
    # Token counts do not quite add up across joins, so the whole is checked too.
    while chosen and count_tokens(render_context(block for hit in chosen for block in hit.passage)) > budget:
        chosen.pop()
    return chosen


def _source(match: Match) -> str | None:
    """Return the document that a block belongs to. A caller's own `source` field wins."""
    given = (match.block.fields or {}).get("source")
    return match.block.source if given is None else str(given)
