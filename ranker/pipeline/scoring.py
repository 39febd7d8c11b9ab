"""Score a collection's blocks for a question, and the sentences of the best blocks."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import splitters
from ranker.base.errors import ReplyError
from ranker.base.judgment import Candidate, Judge, Judgment
from ranker.pipeline.options import Settings
from ranker.retrieval.memory import Corpus
from ranker.retrieval.pointers import demote_pointers
from ranker.retrieval.shortlist import shortlist
from ranker.retrieval.store import Collection, Found, Match
from splitters.block import Block, Document

Pair = tuple[Match, float]
_Parent = tuple[str | None, str | None]

# Without a judge, a stored index is asked for at least this many matches, whatever `top` is.
_SEARCH_DEPTH = 500


@dataclass(frozen=True, slots=True)
class Scored:
    """Blocks and their judgment, in the order that breaks ties: by BM25 score, then by position."""

    matches: Sequence[Match]
    judgment: Judgment

    def best_first(self) -> list[Pair]:
        """Return each match with its score. Ties keep their order."""
        return sorted(zip(self.matches, self.judgment.scores, strict=True), key=lambda pair: -pair[1])


def search(question: str, collection: Collection, settings: Settings, judge: Judge | None) -> Found:
    """Run BM25, deep enough for the judge's shortlist or for the hits that are wanted."""
    options = settings.rank
    limit = options.shortlist
    if judge is None:
        limit = 0 if options.top == 0 else max(_SEARCH_DEPTH, 5 * (options.most_hits or 0))
    return collection.search(question, limit=limit, spare=judge is not None, where=options.conditions)


def score_blocks(
    question: str,
    found: Found,
    settings: Settings,
    judge: Judge | None,
    parent_scores: Mapping[_Parent, float] | None = None,
) -> Scored:
    """Score by BM25 alone, or let a judge read a shortlist."""
    if judge is None:
        matches = found.matches
        judgment = Judgment(scores=[match.bm25 for match in matches], answered=None, scale="relative", windows=0)
    elif matches := shortlist(question, found, settings.rank.shortlist, judge):
        limit, parents = settings.split.max_block_chars, parent_scores or {}
        judgment = judge.judge(question, [as_read(m, limit, parents.get(_parent(m.block))) for m in matches])
        if not isinstance(judgment, Judgment) or len(judgment.scores) != len(matches):
            raise ReplyError(f"{judge.name} must return a Judgment with one score for each of {len(matches)} blocks")
    else:
        answered = None if judge.scale == "relative" else 0.0
        judgment = Judgment(scores=(), answered=answered, scale=judge.scale, windows=0)
    scores = demote_pointers([match.block for match in matches], judgment.scores)
    return Scored(matches, dataclasses.replace(judgment, scores=scores))


def score_sentences(question: str, blocks: Scored, settings: Settings, judge: Judge | None) -> Scored:
    """Score the sentences of the best few blocks. `answered` stays that of the blocks."""
    if settings.split.granularity == "sentence" or not blocks.matches:
        return blocks
    best = blocks.best_first()[: settings.rank.locate_blocks]
    parent_scores: dict[_Parent, float] = {(match.block.source, match.block.id): score for match, score in best}
    parents = sorted((match.block for match, _ in best), key=lambda b: (b.source or "", b.line, b.start))
    language, segmenter = settings.split.language, settings.split.segmenter
    sentences = [s for block in parents for s in splitters.sentences(block, language=language, segmenter=segmenter)]
    corpus = Corpus([Document(tuple(sentences))], settings.split)
    found = corpus.search(question, limit=0, spare=judge is not None, where={})
    scored = score_blocks(question, found, settings, judge, parent_scores)
    first, second = blocks.judgment, scored.judgment
    judgment = dataclasses.replace(
        first,
        scores=second.scores if judge else _shares(scored, parent_scores),
        windows=first.windows + second.windows,
        usage=first.usage + second.usage,
    )
    return Scored(scored.matches, judgment)


def as_read(match: Match, max_block_chars: int, parent_score: float | None = None) -> Candidate:
    """Return a block as a judge reads it."""
    block = match.block
    plain = block.plain[:max_block_chars] if is_cut(block, max_block_chars) else block.plain
    return Candidate.of(block, bm25=match.bm25, plain=plain, parent_score=parent_score)


def is_cut(block: Block, max_block_chars: int) -> bool:
    """Say whether a judge reads only the start of a block. Only a caller's own block can be too long."""
    return block.fields is not None and len(block.plain) > max_block_chars


def _shares(sentences: Scored, parent_scores: Mapping[_Parent, float]) -> list[float]:
    # Term weights from a handful of sentences are too poor to overrule those from the whole text,
    # so a block's best sentence gets the block's score, and the others their share of it.
    best: dict[_Parent, float] = {}
    for match in sentences.matches:
        best.setdefault(_parent(match.block), match.bm25)
    return [parent_scores[_parent(m.block)] * (m.bm25 / best[_parent(m.block)]) for m in sentences.matches]


def _parent(sentence: Block) -> _Parent:
    return sentence.source, sentence.block
