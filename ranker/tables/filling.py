"""Fill in a table's row: ask each column's question of one document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ranker.base.background import side_by_side
from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.base.ranking import Hit
from ranker.base.verdict import deciding_blocks
from ranker.models.cores import allowed_cores
from ranker.pipeline.claims import check_claim
from ranker.pipeline.opening import Source, open_store
from ranker.pipeline.options import RANKING_ONLY, View
from ranker.pipeline.ranker import Ranker
from ranker.pipeline.selection import select
from ranker.retrieval.filters import Filter
from ranker.retrieval.store import Store
from ranker.tables import layout, values
from ranker.tables.columns import Column
from ranker.tables.layout import NOT_STATED
from splitters.block import Block
from splitters.clauses import is_clause, number_of

#: A cell that is less likely than this to be right needs review. If probabilities hold and are spread evenly from
#: here to 1, nine in ten of the other cells are right.
SURE = 0.8

_OF_A_VERDICT = ("scale", "verdict", "probabilities", "conflict", "restsOn", "sentence")

#: A row or a cell in its JSON form, which docs/verdicts.md describes.
Json = dict[str, Any]


class _Filled(NamedTuple):
    fields: Json
    #: The deciding one first, or else the nearest miss.
    hits: Sequence[Hit]
    usage: Usage
    #: What is quoted, where that is more than the hits.
    quoted: Sequence[Block] = ()


class Table:
    """Columns, and the ranker that fills them. Making one checks both and loads no model. Threads may share it.

    An open question whose `answered` is below `min_answered` is not stated.
    """

    def __init__(self, ranker: Ranker, columns: Sequence[Column], *, min_answered: float = 0.5) -> None:
        self.columns, self._min_answered = tuple(columns), min_answered
        ranker = ranker.overridden({**RANKING_ONLY, "locate_blocks": ranker.settings.rank.locate_blocks, "top": 3})
        self._settings, provider = ranker.settings, ranker.settings.provider
        # A local model reads only a few blocks at a time, so one question alone leaves cores idle.
        cores = (provider.threads or allowed_cores()) if provider.provider == "local" else 1
        self._width = max(1, min(cores, len(columns) - 1))
        self._views: list[View] = sorted({"check" if column.kind == "verdict" else "locate" for column in columns})
        self._whole = ranker.shared() if len(self._views) > 1 else ranker
        self._shared = self._whole.overridden({"threads": cores // self._width} if cores > 1 else {})
        scorers = list(map(self._whole.scorer, self._views))
        #: The models, and what else decides their scores. A release can change both under the same options.
        self.model = " ".join(dict.fromkeys(filter(None, (scorer.model for scorer in scorers))))
        self.method = " ".join(dict.fromkeys(filter(None, (scorer.traits.method for scorer in scorers))))
        self._title = f"{scorers[0].name} {self.model}".strip()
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
        unread = [one.to_dict() for one in store.unread(Filter.of({}))]

        def cell(column: Column, ranker: Ranker = self._shared) -> tuple[Json, Usage]:
            fill = self._verdict if column.kind == "verdict" else self._answer
            filled = fill(column, store, ranker)
            return _cell(column, filled, is_whole=not unread), filled.usage

        # The first question embeds the document, with every core.
        filled = [cell(self.columns[0], self._whole), *side_by_side(cell, self.columns[1:], self._width)]
        usage = sum((usage for _, usage in filled), Usage())
        row = {"source": name, "cells": [cell for cell, _ in filled], "model": self._title, "usage": usage.to_dict()}
        return row | ({"unread": unread} if unread else {})

    def _verdict(self, column: Column, store: Store, ranker: Ranker) -> _Filled:
        result = ranker.check(column.question, store)
        stated, whole = result.verdict != "unstated", result.to_dict()
        fields: Json = {
            "answer": result.verdict if stated else NOT_STATED,
            "stated": stated,
            "probability": result.probabilities[result.verdict],
            **{name: whole[name] for name in _OF_A_VERDICT if name in whole},
        }
        # The sides of a conflict are quoted in the order of their places.
        quoted = () if result.conflict else result.rests_on
        return _Filled(fields, deciding_blocks(result) or result.blocks[:1], result.usage, quoted)

    def _answer(self, column: Column, store: Store, ranker: Ranker) -> _Filled:
        assert column.kind != "verdict"
        asked = ranker.ask(column.question, store, "locate")
        # `answered` is known from the blocks, so a silent document's sentences are never read.
        judgment = asked.calibrated(asked.blocks.judgment)
        answered, usage, scale = judgment.stated or 0.0, judgment.usage, judgment.scale
        if answered >= self._min_answered:
            ranking = asked.ranking()
            usage = ranking.usage
            if found := values.answer(ranker, asked, ranking.blocks, column.kind, column.options):
                chance = found.hit.score
                # Sentences that were ranked directly have not yet been weighed against their rivals.
                if asked.sentences is asked.blocks and judgment.uncalibrated is None:
                    chance *= judgment.best_share
                # No sentence is likelier to be the answer than the document is to hold one.
                chance = answered if scale == "relative" else min(answered, chance)
                fields = {"doubt" if key == "note" else key: value for key, value in found.fields.items()}
                return _Filled(
                    fields | {"stated": True, "probability": chance, "scale": scale}, [found.hit], usage + found.usage
                )
        fields = {"answer": NOT_STATED, "stated": False, "probability": 1 - answered, "scale": scale}
        nearest = select(column.question, asked.blocks.best_first(), store, asked.settings, judged=True)[0][:1]
        return _Filled(fields | ({} if column.kind == "answer" else {"value": None}), nearest, usage)


def _cell(column: Column, filled: _Filled, *, is_whole: bool) -> Json:
    fields, quoted = filled.fields, filled.quoted or filled.hits
    # Where only an order is known, there is no probability to be sure by.
    is_sure = fields["scale"] != "relative" and (layout.probability(fields) or 0) >= SURE
    return {
        "name": column.name,
        "question": column.question,
        "type": column.kind,
        **fields,
        "review": bool(
            not is_sure or fields.get("conflict") or "doubt" in fields or not (fields["stated"] or is_whole)
        ),
        "quote": "\n\n".join(block.plain if block.html else block.text for block in quoted) or None,
        "plain": "\n\n".join(" ".join(block.plain.split()) for block in quoted) or None,
        "clause": "; ".join(filter(None, map(clause_of, filled.hits))) or None,
        "blocks": [hit.to_dict() for hit in filled.hits],
    }


def clause_of(hit: Hit) -> str:
    """Return the number that a block is cited by: its own, or else that of its headings."""
    if is_clause(hit.place) and not str(hit.place).startswith("item "):
        return str(hit.place)
    cited = ""
    for number in filter(None, (number_of(heading).strip(" .()") for heading in hit.headings)):
        cited = number if "." in number or not cited else f"{cited}.{number}"
    return cited
