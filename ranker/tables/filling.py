"""Fill in a table's row: ask each column's question of one document."""

from collections.abc import Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.base.ranking import Hit
from ranker.base.verdict import deciding_blocks
from ranker.models.cores import allowed_cores
from ranker.pipeline.claims import check_claim
from ranker.pipeline.opening import Source, open_store
from ranker.pipeline.options import RANKING_ONLY, View
from ranker.pipeline.ranker import Ranker
from ranker.providers.parallel import side_by_side
from ranker.retrieval.store import Store
from ranker.tables.columns import Column
from ranker.tables.layout import NOT_STATED

#: The options of a ranking that no cell depends on.
NO_PART_IN_A_TABLE = ("top", "threshold", "by", "per_source", "budget", "log", "where")

_VIEWS: dict[str, View] = {"verdict": "check", "answer": "locate"}

#: A row or a cell in its JSON form, which docs/verdicts.md describes.
Json = dict[str, Any]


class Table:
    """Columns, and the ranker that fills them. Making one checks both and loads no model. Threads may share it.

    An open question whose `answered` is below `min_answered` is not stated.
    """

    def __init__(self, ranker: Ranker, columns: Sequence[Column], *, min_answered: float = 0.5) -> None:
        self.columns, self._min_answered = tuple(columns), min_answered
        ranker = ranker.overridden({**RANKING_ONLY, "locate_blocks": ranker.settings.rank.locate_blocks, "top": 2})
        self._settings, provider = ranker.settings, ranker.settings.provider
        # A local model reads only a few blocks at a time, so one question alone leaves cores idle.
        cores = (provider.threads or allowed_cores()) if provider.provider == "local" else 1
        self._width = max(1, min(cores, len(columns) - 1))
        self._views: list[View] = [_VIEWS[kind] for kind in _VIEWS if kind in {column.kind for column in columns}]
        self._whole = ranker.shared() if len(self._views) > 1 else ranker
        self._shared = self._whole.overridden({"threads": cores // self._width} if cores > 1 else {})
        scorers = list(map(self._whole.scorer, self._views))
        #: The models, and what else decides their scores. A release can change both under the same options.
        self.model = " ".join(dict.fromkeys(filter(None, (scorer.model for scorer in scorers))))
        self.method = " ".join(dict.fromkeys(filter(None, (scorer.traits.method for scorer in scorers))))
        for scorer in scorers:
            if scorer.relative:
                raise InputError(f"{scorer.name} cannot tell when a document is silent; pass --provider local")
        for column in columns:
            if column.kind == "verdict":
                check_claim(column.question, self._settings)
            self._settings.check_question(column.question)

    def row(self, name: str, source: Source | Store) -> Json:
        """Return the row of one document, which is split and embedded once. Each cell is what a lone call gives."""
        store = open_store(source, self._settings)
        # The first question embeds the document, with every core.
        filled = [self._cell(self.columns[0], store, self._whole)]
        filled += side_by_side(lambda column: self._cell(column, store, self._shared), self.columns[1:], self._width)
        usage = sum((usage for _, usage in filled), Usage())
        return {"source": name, "cells": [cell for cell, _ in filled], "usage": usage.to_dict()}

    def _cell(self, column: Column, store: Store, ranker: Ranker) -> tuple[Json, Usage]:
        fill = self._verdict if column.kind == "verdict" else self._answer
        values, hits, usage = fill(column.question, store, ranker)
        quoted = {"quote": "\n\n".join(hit.plain if hit.html else hit.text for hit in hits) or None}
        head = {"name": column.name, "question": column.question, "type": column.kind}
        return head | values | quoted | {"blocks": [hit.to_dict() for hit in hits]}, usage

    def _verdict(self, claim: str, store: Store, ranker: Ranker) -> tuple[Json, Sequence[Hit], Usage]:
        result = ranker.check(claim, store)
        stated = result.verdict != "unstated"
        values = {
            "answer": result.verdict if stated else NOT_STATED,
            "stated": stated,
            "probability": result.probabilities[result.verdict],
            "scale": result.scale,
            "verdict": result.verdict,
            "probabilities": dict(result.probabilities),
            "conflict": result.conflict,
        }
        return values, deciding_blocks(result), result.usage

    def _answer(self, question: str, store: Store, ranker: Ranker) -> tuple[Json, Sequence[Hit], Usage]:
        asked = ranker.ask(question, store, "locate")
        # `answered` is known from the blocks, so a silent document's sentences are never read.
        judgment = asked.calibrated(asked.blocks.judgment)
        answered, usage, scale = judgment.answered or 0.0, judgment.usage, judgment.scale
        if answered >= self._min_answered:
            ranking = asked.ranking()
            usage = ranking.usage
            for best in ranking.blocks[:1]:
                answer = " ".join(best.plain.split())
                return {"answer": answer, "stated": True, "probability": best.score, "scale": scale}, [best], usage
        return {"answer": NOT_STATED, "stated": False, "probability": 1 - answered, "scale": scale}, (), usage
