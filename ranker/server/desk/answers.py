"""Answer a question on the page, in steps that can fail apart: the passages, then a verdict, then a sentence."""

import re
from collections.abc import Sequence
from typing import Any

from ranker.base.ranking import Hit, Ranking
from ranker.base.verdict import deciding_blocks
from ranker.retrieval.memory import Corpus
from ranker.server.desk.documents import Documents, Scope, referred
from ranker.server.desk.passages import passage, with_sentence
from ranker.server.desk.preparing import first_look
from ranker.server.desk.references import reference
from ranker.tables.columns import Column
from splitters.block import Document

#: Between these the page is in doubt. They are wording, not measurements.
UNANSWERED, ANSWERED = 0.35, 0.65
#: `answered` speaks of the whole text. The passage that is lit under a sure verdict must be likelier right than not.
LIKELY_PASSAGE = 0.5

_MOST_PASSAGES = 150
# Past the best passage, a score this low is noise, and is shown only when asked for.
_FAINTEST = 0.05
# The page lists and pages the blocks itself, whatever the operator's defaults are.
_PLAIN_BLOCKS = {"by": "block", "neighbours": 0, "budget": None, "threshold": None, "explain": False}


class Question(Scope):
    question: str


class AskRequest(Question):
    #: Rather than wait for a long document's vectors, take a first look by its words.
    early: bool = False


class SentenceRequest(Question):
    #: The reference of the block that is read by sentence.
    at: str


def ask(documents: Documents, body: AskRequest) -> dict[str, Any]:
    """Return the passages, best first. The first `lit` of them are worth showing unasked."""
    service = documents.service
    options, top = service.settings.rank, min(_MOST_PASSAGES, service.options.max_blocks)
    service.settings.check_question(body.question)
    store, asked = documents.store(body), {**_PLAIN_BLOCKS, "top": top}
    digest = documents.digest(body, store)
    # A served folder was embedded at the start.
    early = body.early and (bool(body.handles) or body.source is not None) and not documents.preparer.is_ready(store)
    if early:
        store, asked = first_look(body.question, store), {**asked, "log": None, "record": None}
    ranking = service.rank(body.question, store, asked)
    hits = [hit for hit in ranking.blocks if hit.plain and not hit.pointer] or ranking.blocks
    state, lit = _standing(ranking, hits, options.threshold)
    return {
        "digest": digest,
        "unread": documents.unread(body),
        "state": "early" if early else state,
        "answered": ranking.answered,
        "scale": ranking.scale,
        "threshold": options.threshold,
        "passages": [passage(hit, options.link_base) | {"stale": hit.stale} for hit in hits],
        "lit": lit,
        "claim": service.gives_verdicts and bool(hits) and Column.of(body.question).kind == "verdict",
        "candidates": ranking.candidates,
        "judged": ranking.judged,
        "skipped": ranking.skipped,
        "usage": ranking.usage.to_dict(),
    }


def prepared(documents: Documents, body: Scope) -> dict[str, Any]:
    """Say whether a question over the scope would get more than a first look."""
    return {"prepared": documents.preparer.is_ready(documents.store(body))}


def check(documents: Documents, body: Question) -> dict[str, Any]:
    """Return the verdict of `ranker check`, with the passages that decide it."""
    service = documents.service
    verdict = service.check(body.question, documents.store(body), {**_PLAIN_BLOCKS, "top": 2})
    link_base = service.settings.rank.link_base
    passages = [passage(b, link_base) | {"stale": b.stale, "says": b.verdict} for b in deciding_blocks(verdict)]
    if verdict.sentence and not verdict.conflict:
        quoted = {(one["source"], one["ref"]) for one in passages}
        passages += [passage(b, link_base) for b in verdict.rests_on if (b.source, reference(b)) not in quoted]
        passages = with_sentence(passages, verdict.sentence.plain)
    probability = verdict.probabilities[verdict.verdict]
    return {
        "verdict": verdict.verdict,
        "probability": probability,
        "scale": verdict.scale,
        "sure": probability >= ANSWERED and not verdict.conflict,
        "conflict": verdict.conflict,
        "usage": verdict.usage.to_dict(),
        "passages": passages,
    }


def sentence(documents: Documents, body: SentenceRequest) -> dict[str, Any]:
    """Return one block with the words that answer, and with its best sentence if it has several."""
    service, block = documents.service, referred(documents.opened(body), body.at)
    alone = Corpus([Document((block,))], service.settings.split if body.handles else documents.collection.split)
    found = service.rank(body.question, alone, {**_PLAIN_BLOCKS, "top": 1, "log": None}, locating=True)
    best = next((hit.plain for hit in found.blocks if hit.plain != block.plain), None)
    described = passage(block, service.settings.rank.link_base) | {"sentence": best}
    return {"passage": described | {"span": _span(found.blocks[:1])}, "usage": found.usage.to_dict()}


def _span(hits: Sequence[Hit]) -> str | None:
    """Return the words that answer as the page shows them, without any markup that lies among them."""
    for hit in hits:
        if hit.span:
            words = re.sub(r"<[^<>]*>|\]\([^()]*\)|[*_`\[]", "", hit.span.text)
            return next((one for one in (hit.span.text, " ".join(words.split())) if one in hit.plain), None)
    return None


def _standing(ranking: Ranking, hits: Sequence[Hit], threshold: float | None) -> tuple[str, int]:
    """Return how the page words the result, and how many passages it lights. A sure verdict always has one."""
    if not hits:
        return "nothing", 0
    if ranking.answered is None:
        return "ranked", len(hits)
    if ranking.answered < UNANSWERED:
        return "unanswered", 0
    if threshold is not None and hits[0].score < threshold:
        return "withheld", 0
    lit = max(1, sum(hit.score >= (_FAINTEST if threshold is None else threshold) for hit in hits))
    return "answered" if ranking.answered >= ANSWERED and hits[0].score >= LIKELY_PASSAGE else "unsure", lit
