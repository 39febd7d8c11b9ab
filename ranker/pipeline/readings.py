"""Have the chosen blocks read for a question, and the sentences of the best blocks."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import splitters
from ranker.base.errors import ReplyError
from ranker.base.judgment import Candidate, Chances, Judgment
from ranker.pipeline.finding import choose
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.providers.earlier import replayed
from ranker.retrieval import shortlist
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import Corpus
from ranker.retrieval.passages import passages_of
from ranker.retrieval.pointers import demote_pointers
from ranker.retrieval.reading import as_read
from ranker.retrieval.shortlist import Demand, Pick
from splitters.block import Block, Document

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_Parent = tuple[str | None, str | None]


class Reading(NamedTuple):
    """What a provider made of one block's passage for one question."""

    pick: Pick
    relevance: float
    #: Of yes, no and silence, where the provider can tell and read this far.
    chances: Chances | None = None


@dataclass(frozen=True, slots=True)
class Readings:
    """Blocks and their judgment, in the order that breaks ties: by BM25 score, then by position."""

    picks: Sequence[Pick]
    judgment: Judgment

    def best_first(self) -> list[Reading]:
        """Return each block's reading. Ties keep their order."""
        scores, chances = self.judgment.scores, self.judgment.chances
        readings = (Reading(pick, scores[at], chances.get(at)) for at, pick in enumerate(self.picks))
        return sorted(readings, key=lambda reading: -reading.relevance)


def read_blocks(
    question: str,
    picks: Sequence[Pick],
    settings: Settings,
    scorer: Scorer,
    embedder: "Embedder | None",
    parent_scores: Mapping[_Parent, float] | None = None,
) -> Readings:
    """Let a judge read the blocks, or else take their merit as it is. `embedder` gave their similarities."""
    judge, spec = scorer.judge, embedder.spec if embedder else None
    then = None
    if judge and picks and (earlier := scorer.traits.earlier_shortlists.get(question)):
        then = replayed(judge, question, [as_read(one.block, settings.split.max_block_chars) for one in picks], earlier)
    # A block that is wholly struck out has nothing left to read.
    picks = [pick for pick in picks if then or pick.block.plain or not pick.block.pointer]
    if then:
        judgment = then
    elif judge is None:
        judgment = Judgment(
            scores=[pick.merit for pick in picks],
            answered=None,
            scale="relative",
            model=spec.name if spec else None,
            revision=spec.revision if spec else None,
            windows=0,
        )
    elif picks:
        blocks = [as_read(pick.block, settings.split.max_block_chars) for pick in picks]
        candidates = [
            Candidate.of(
                block,
                read_with=passage,
                bm25=pick.match.bm25,
                # Cosines of two models are on different scales.
                similarity=pick.match.similarity if spec == scorer.traits.embedder else None,
                parent_score=(parent_scores or {}).get(_parent(pick.block)),
            )
            for pick, block, passage in zip(picks, blocks, passages_of(blocks), strict=True)
        ]
        judgment = judge.judge(question, candidates)
        if not isinstance(judgment, Judgment) or len(judgment.scores) != len(picks):
            raise ReplyError(f"{judge.name} must return a Judgment with one score for each of {len(picks)} blocks")
    else:
        answered = None if judge.scale == "relative" else 0.0
        judgment = Judgment(scores=(), answered=answered, scale=judge.scale, windows=0)
    scores = demote_pointers([pick.block for pick in picks], judgment.scores)
    return Readings(picks, dataclasses.replace(judgment, scores=scores))


def read_sentences(
    question: str, blocks: Readings, settings: Settings, scorer: Scorer, embedder: "Embedder | None"
) -> Readings:
    """Score the sentences of the best few blocks. `answered` stays that of the blocks."""
    if settings.split.granularity == "sentence" or not blocks.picks:
        return blocks
    best = blocks.best_first()[: settings.rank.locate_blocks]
    parent_scores: dict[_Parent, float] = {(pick.block.source, pick.block.id): score for pick, score, _ in best}
    parents = sorted((reading.pick.block for reading in best), key=lambda b: (b.source or "", b.line, b.start))
    language, segmenter = settings.split.language, settings.split.segmenter
    sentences = [s for block in parents for s in splitters.sentences(block, language=language, segmenter=segmenter)]
    # A judge reads all of these few sentences, so they need no vectors to be chosen by.
    embedder = None if scorer.judge else embedder
    search = Corpus([Document(tuple(sentences))], settings.split).query(question, Filter.of({}), embedder)
    if scorer.judge:
        picks = choose(question, search, settings, scorer, None)
    else:
        picks = shortlist.unjudged(search, Demand(None), embedder.stretch if embedder else 1.0)
    scored = read_blocks(question, picks, settings, scorer, embedder, parent_scores)
    first, second = blocks.judgment, scored.judgment
    judgment = dataclasses.replace(
        first,
        scores=second.scores if scorer.judge else _shares(scored.picks, parent_scores),
        chances=second.chances,
        windows=first.windows + second.windows,
        usage=first.usage + second.usage,
    )
    return Readings(scored.picks, judgment)


def _shares(sentences: Sequence[Pick], parent_scores: Mapping[_Parent, float]) -> list[float]:
    # Term weights from a handful of sentences are too poor to overrule those from the whole text,
    # so a block's best sentence gets the block's score, and the others their share of it.
    best: dict[_Parent, float] = {}
    for pick in sentences:
        best[_parent(pick.block)] = max(pick.merit, best.get(_parent(pick.block), pick.merit))

    def share(pick: Pick) -> float:
        whole, top = parent_scores[_parent(pick.block)], best[_parent(pick.block)]
        # A cosine may be 0 or less.
        return whole * (pick.merit / top) if min(whole, top) > 0 else whole + pick.merit - top

    return list(map(share, sentences))


def _parent(sentence: Block) -> _Parent:
    return sentence.source, sentence.block
