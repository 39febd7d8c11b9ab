"""Gather each model's signal for a set of blocks, spending the costly models on the best blocks only."""

from collections.abc import Sequence

import numpy as np

from ranker.base.judgment import Candidate
from ranker.calibration.logistic import sigmoid
from ranker.models import cross_encoder, reader
from ranker.models.embedder import Embedder
from ranker.models.loader import ModelLoader
from ranker.providers.local.fusion import Flags, Numbers, Signals, Weights, best_first, weigh
from ranker.providers.local.presets import Stage
from ranker.retrieval.vectors import VectorTable, encoded

_READERS = {"score": cross_encoder.relevance, "read": reader.verdicts}


def gather(
    question: str, blocks: Sequence[Candidate], stages: Sequence[Stage], merit: Sequence[Weights], loader: ModelLoader
) -> tuple[Signals, int]:
    """Return every signal for every block, and the tokens read.

    A block that a stage passes over gets that stage's lowest signal, since it looked worse than all that were read.
    """
    signals, tokens = _given_signals(blocks), 0
    for depth, stage in enumerate(stages):
        chosen = np.arange(len(blocks))
        if stage.blocks is not None:
            so_far = weigh(merit[depth - 1], signals)
            chosen = best_first(so_far, pointers_of(blocks))[: stage.blocks]
            chosen = chosen[so_far[chosen] >= so_far[chosen[0]] - stage.margin]
        texts = [blocks[index].plain if stage.bare else blocks[index].context for index in chosen.tolist()]
        if stage.model.task == "embed":
            given = [None if stage.bare else blocks[index].similarity for index in chosen.tolist()]
            # Embedding is not counted as reading, since an index or a cache may have done it long before.
            embedder, read = Embedder(stage.model, loader), 0
            values = np.multiply(_similarities(embedder, question, texts, given), embedder.stretch).tolist()
        else:
            values, read = _READERS[stage.model.task](loader.load(stage.model), question, texts, loader.threads)
        signal = signals[stage.signal] = np.full(len(blocks), min(values))
        signal[chosen] = values
        if stage.signal == "relevance":
            signals |= _by_wording(signals)
        tokens += read
    return signals, tokens


def unit_of(blocks: Sequence[Candidate]) -> str:
    """Return which of a preset's cascades suits these blocks."""
    if blocks[0].parent_score is not None:
        return "locate"
    return "block" if all(block.sentence is None for block in blocks) else "sentence"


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
