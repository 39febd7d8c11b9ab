"""Gather each model's signal for a set of blocks, spending the costly models on the best blocks only."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ranker.base.context import follows
from ranker.base.judgment import Candidate, Passage
from ranker.base.wordings import wordings_of
from ranker.calibration.logistic import sigmoid
from ranker.models import cross_encoder, reader
from ranker.models.embedder import Embedder
from ranker.models.loader import ModelLoader
from ranker.models.runtime import Model
from ranker.providers.local.fusion import Flags, Numbers, Signals, Weights, best_first, weigh
from ranker.providers.local.presets import Preset, Stage
from ranker.retrieval.passages import joined, passage_of
from ranker.retrieval.vectors import VectorTable, encoded

# From these log-odds that it is not silent, the best passage needs no other.
_SURE = 1


def gather(
    question: str, blocks: Sequence[Candidate], stages: Sequence[Stage], merit: Sequence[Weights], loader: ModelLoader
) -> tuple[Signals, int]:
    """Return every signal for every block, and the tokens read.

    A block that a stage passes over gets that stage's lowest signal, since it looked worse than all that were read.
    A reader also gives `side`, its log-odds of yes against no, which is NaN for a block that it passed over.
    """
    signals, tokens = _given_signals(blocks), 0
    for depth, stage in enumerate(stages):
        chosen = np.arange(len(blocks))
        if stage.blocks is not None:
            so_far = weigh(merit[depth - 1], signals)
            chosen = best_first(so_far, pointers_of(blocks))[: stage.blocks]
            chosen = chosen[so_far[chosen] >= so_far[chosen[0]] - stage.margin]
        values: dict[int, float] = {}
        sides = np.full(len(blocks), np.nan)
        for batch in (
            [chosen.tolist()] if stage.ceiling is None else _rounds(chosen, stage, merit[depth], signals, values)
        ):
            some = [blocks[at] for at in batch]
            if stage.model.task == "read":
                texts = [passage_of(block).text for block in some]
                odds, read = reader.read(loader.load(stage.model), question, texts, loader.threads)
                found, sides[batch], signals["side"] = [o.stated for o in odds], [o.side for o in odds], sides
            else:
                found, read = _score(question, some, stage, loader)
            values.update(zip(batch, found, strict=True))
            tokens += read
        lowest = min(*values.values(), math.inf if stage.ceiling is None else stage.ceiling)
        signals[stage.signal] = np.array([values.get(at, lowest) for at in range(len(blocks))])
        if stage.signal == "relevance":
            signals |= _by_wording(signals)
    return signals, tokens


def read_together(
    question: str, blocks: Sequence[Candidate], signals: Signals, merit: Sequence[Weights], model: Model, threads: int
) -> tuple[Signals, int]:
    """Return the signals with `joint` and `joint_side`, and the tokens read.

    Those are `verdict` and `side`, but for two passages that the reader read as one, unless that says less.
    """
    if not (pair := _to_join(blocks, signals, merit)):
        return signals, 0
    verdict, side = signals["verdict"].copy(), signals["side"].copy()
    (first, second), both = pair
    unread = [passage_of(blocks[second]).text] if np.isnan(side[second]) else []
    (joint, *own), tokens = reader.read(model, question, [both.text, *unread], threads)
    for alone in own:
        verdict[second], side[second] = alone.stated, alone.side
    says = np.isin(np.arange(len(blocks)), [first, second]) & (joint.stated > min(verdict[[first, second]].max(), 0))
    together = {
        "joint": np.where(says, np.fmax(joint.stated, verdict), verdict),
        "joint_side": np.where(says, joint.side, side),
    }
    return {**signals, "verdict": verdict, "side": side, **together}, tokens


def _to_join(
    blocks: Sequence[Candidate], signals: Signals, merit: Sequence[Weights]
) -> tuple[list[int], Passage] | None:
    """Return the best two passages as one, if they may settle together what the best does not settle alone."""
    pointers, passages = pointers_of(blocks), [passage_of(block) for block in blocks]
    first, before = int(best_first(weigh(merit[-1], signals), pointers)[0]), weigh(merit[-2], signals)
    # By its merit before the reader, which calls a passage silent that holds half of a claim.
    others = (
        at for at in best_first(before, pointers).tolist() if passages[at] != passages[first] and not pointers[at]
    )
    second = next(others, None)
    if second is None:
        return None
    is_unsure = signals["verdict"][first] < _SURE and not np.isnan(signals["side"][second])
    # An exception comes after its rule, and by itself may not even look worth reading.
    rule, after = passages[first].blocks[-1], passages[second].blocks[0]
    if is_unsure or (rule.end <= after.start and follows(rule, after)):
        return ([first, second], both) if (both := joined(passages[first], passages[second])) else None
    return None


def _rounds(
    chosen: NDArray[np.intp], stage: Stage, merit: Weights, signals: Signals, values: Mapping[int, float]
) -> Iterator[list[int]]:
    """Yield the next blocks that could still come first, given the `values` that the caller has added meanwhile.

    Rounds double in size, so that there are few of them for threads to wait on, whatever their number. The
    first is of two, so that a rule's exception can be heard.
    """
    weight = merit[stage.signal]
    before = weigh({name: value for name, value in merit.items() if name != stage.signal}, signals)
    waiting, size = chosen.tolist(), 2
    while waiting:
        yield waiting[:size]
        leader = max(before[at] + weight * value for at, value in values.items())
        waiting = [at for at in waiting[size:] if before[at] + weight * (stage.ceiling or 0) >= leader]
        size *= 2


def _score(question: str, chosen: Sequence[Candidate], stage: Stage, loader: ModelLoader) -> tuple[list[float], int]:
    texts = [block.plain if stage.bare else block.context for block in chosen]
    if stage.model.task == "embed":
        given = [None if stage.bare else block.similarity for block in chosen]
        # Embedding is not counted as reading, since an index or a cache may have done it long before.
        embedder = Embedder(stage.model, loader)
        return [cosine * embedder.stretch for cosine in _similarities(embedder, question, texts, given)], 0
    model = loader.load(stage.model)
    each = [cross_encoder.relevance(model, wording, texts, loader.threads) for wording in wordings_of(question)]
    # The mean, since the best of several would make a text seem likelier to answer.
    return np.mean([logits for logits, _ in each], axis=0).tolist(), sum(tokens for _, tokens in each)


def unit_of(blocks: Sequence[Candidate], preset: Preset) -> str:
    """Return which of a preset's cascades suits these blocks."""
    if blocks[0].parent_score is not None:
        return "locate"
    if any(block.sentence is not None for block in blocks):
        return "sentence"
    return "collection" if "collection" in preset.stages and all(b.similarity is not None for b in blocks) else "block"


def pointers_of(blocks: Sequence[Candidate]) -> Flags:
    """Return which blocks only point to other text."""
    return np.array([block.pointer for block in blocks])


def _similarities(
    embedder: Embedder, question: str, texts: Sequence[str], given: Sequence[float | None]
) -> list[float]:
    if len(known := [value for value in given if value is not None]) == len(texts):
        return known
    # Through bytes, so that a block scores the same with stored vectors as without.
    table = VectorTable.of(range(len(texts)), list(map(encoded, embedder.passages(texts))))
    return table.similarities(encoded(embedder.question(question)), range(len(texts)))


def _by_wording(signals: Signals) -> dict[str, Numbers]:
    # When no block gets a high logit, the question is a paraphrase or unanswered, and shared words are chance.
    literal = sigmoid(signals["relevance"].max() / 3)
    weighted = {"literal_lexical": literal * signals["lexical"]}
    if "similarity" in signals:
        weighted["paraphrase_similarity"] = (1 - literal) * signals["similarity"]
    return weighted


def _given_signals(blocks: Sequence[Candidate]) -> dict[str, Numbers]:
    bm25 = np.array([block.bm25 for block in blocks])
    return {
        # BM25's own size grows with the collection and the question, so only its share of the best is used.
        "lexical": bm25 / (bm25.max() or 1),
        "parent": np.log([max(block.parent_score or 0, 1e-9) for block in blocks]),
    }
