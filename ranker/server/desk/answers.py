"""Answer a question on the page, in steps that can fail apart: the passages, then a verdict, then a sentence."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from ranker.base.errors import InputError
from ranker.base.ranking import Hit
from ranker.base.verdict import deciding_blocks
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import Corpus
from ranker.server.desk.documents import Scope
from ranker.server.desk.passages import position, reference, with_sentence
from ranker.server.service import PLAIN_BLOCKS
from ranker.tables import findings, sheets
from ranker.tables.columns import Column
from splitters.block import Document

#: Between these the page is in doubt. They are wording, not measurements.
UNANSWERED, ANSWERED = 0.35, 0.65
#: `answered` speaks of the whole text. The passage that is lit under a sure verdict must be likelier right than not.
LIKELY_PASSAGE = 0.5

_MOST_PASSAGES = 150
# Past the best passage, a score this low is noise, and is shown only when asked for.
_FAINTEST = 0.05


def ask(scope: Scope, question: str, early: bool = False) -> dict[str, Any]:
    """Return the passages, best first, of which the first `lit` are worth showing unasked.

    With `early`, rather than wait for a long document's vectors, look at the blocks that share most words.
    """
    service = scope.service
    threshold = scope.service.settings.rank.threshold
    service.settings.check_question(question)
    store = scope.store
    options = PLAIN_BLOCKS | {"top": min(_MOST_PASSAGES, service.options.max_blocks)}
    # A served folder was embedded at the start.
    is_narrowed = bool(scope.handles) or scope.source is not None
    early = early and is_narrowed and not scope.desk.preparer.is_ready(store)
    if early:
        matches = store.query(question, Filter.of({}), None).matching(_MOST_PASSAGES)
        best = sorted(matches, key=lambda match: -match.bm25)[:_MOST_PASSAGES]
        store = Corpus([Document(tuple(match.block for match in best))], store.split_options)
        options |= {"log": None, "record": None}
    ranking = service.rank(question, store, options)
    hits = [hit for hit in ranking.blocks if hit.plain and not hit.pointer] or ranking.blocks
    state, lit = _standing(ranking.answered, hits, threshold)
    return {
        **scope.searched(),
        **{name: getattr(ranking, name) for name in ("answered", "scale", "candidates", "judged", "skipped")},
        "state": "early" if early else state,
        "threshold": threshold,
        "passages": [scope.passage(hit, stale=hit.stale) for hit in hits],
        "lit": lit,
        "claim": service.gives_verdicts and bool(hits) and Column.of(question).kind == "verdict",
        "usage": ranking.usage.to_dict(),
    }


def prepared(scope: Scope) -> dict[str, Any]:
    """Say whether a question over the scope would get more than a first look."""
    return {"prepared": scope.desk.preparer.is_ready(scope.store)}


def check(scope: Scope, question: str) -> dict[str, Any]:
    """Return the verdict of `ranker check`, with the passages that decide it."""
    verdict = scope.service.check(question, scope.store, PLAIN_BLOCKS | {"top": 2})
    passages = [scope.passage(block, stale=block.stale, says=block.verdict) for block in deciding_blocks(verdict)]
    if verdict.sentence and not verdict.conflict:
        quoted = {(one["source"], one["ref"]) for one in passages}
        passages += [scope.passage(one) for one in verdict.rests_on if (one.source, reference(one)) not in quoted]
        passages = with_sentence(passages, verdict.sentence.plain)
    probability = verdict.probabilities[verdict.verdict]
    return {
        **{name: getattr(verdict, name) for name in ("verdict", "scale", "conflict")},
        "probability": probability,
        "sure": probability >= ANSWERED and not verdict.conflict,
        "usage": verdict.usage.to_dict(),
        "passages": passages,
    }


def sentence(scope: Scope, question: str, at: str) -> dict[str, Any]:
    """Return the block with the reference `at`, with the words that answer, and its best sentence if it has several."""
    if (place := position(scope.blocks, at)) is None:
        raise InputError(f"{scope.name} has changed, and no longer holds that passage; ask again")
    block = scope.blocks[place]
    alone = Corpus([Document((block,))], scope.service.settings.split if scope.handles else scope.collection.split)
    found = scope.service.rank(question, alone, PLAIN_BLOCKS | {"top": 1, "log": None}, "locate")
    best = next((hit.plain for hit in found.blocks if hit.plain != block.plain), None)
    span = _span(found.blocks[0]) if found.blocks else None
    return {"passage": scope.passage(block, sentence=best, span=span), "usage": found.usage.to_dict()}


def find(scope: Scope, question: str) -> dict[str, Any]:
    """Return the passages of `ranker find`, a document's together and in its order, each with its own chance."""
    found = scope.desk.findings(question, scope.store)
    hits = [hit for document in found.documents or () for hit in document.blocks]
    passages = [scope.passage(hit, stale=hit.stale, chance=hit.score) for hit in hits]
    about = {"state": "found", "scale": found.scale, "summary": found.summary, "usage": found.usage.to_dict()}
    return scope.searched() | about | {"passages": passages, "lit": len(hits)}


def found(scope: Scope, question: str, format: Literal["csv", "xlsx"]) -> bytes:
    """Return the file that `ranker find --output` writes."""
    name = f"found.{format}"
    sheets.check_format(name)
    return findings.encoded(name, scope.desk.findings(question, scope.store))


def _span(hit: Hit) -> str | None:
    """Return the words that answer as the page shows them, without any markup that lies among them."""
    if not hit.span:
        return None
    words = re.sub(r"<[^<>]*>|\]\([^()]*\)|[*_`\[]", "", hit.span.text)
    return next((one for one in (hit.span.text, " ".join(words.split())) if one in hit.plain), None)


def _standing(answered: float | None, hits: Sequence[Hit], threshold: float | None) -> tuple[str, int]:
    """Return how the page words the result, and how many passages it lights. A sure verdict always has one."""
    if not hits:
        return "nothing", 0
    if answered is None:
        return "ranked", len(hits)
    if answered < UNANSWERED:
        return "unanswered", 0
    if threshold is not None and hits[0].score < threshold:
        return "withheld", 0
    lit = max(1, sum(hit.score >= (_FAINTEST if threshold is None else threshold) for hit in hits))
    return "answered" if answered >= ANSWERED and hits[0].score >= LIKELY_PASSAGE else "unsure", lit
