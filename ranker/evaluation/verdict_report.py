"""Check labelled claims, and sum up how the verdicts fared."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES
from ranker.calibration.cases import VerdictCase
from ranker.evaluation.claims import LabelledClaim
from ranker.evaluation.quotes import Span, evidence_of, overlaps, text_of
from ranker.evaluation.reports import Run, excerpt, guess_figures, mean, report, resampling_groups
from ranker.pipeline.claims import check_claim
from ranker.pipeline.opening import open_store
from ranker.pipeline.ranker import Ranker
from ranker.pipeline.stages import Asked


class CheckedClaim:
    """A labelled claim and its verdict."""

    def __init__(self, labelled: LabelledClaim, document: str, evidence: Sequence[Span], asked: Asked) -> None:
        self.labelled = labelled
        self.document = document
        self.verdict = asked.verdict()
        self.run = Run(asked.origin(), self.verdict.usage, self.verdict.scale, bool(self.verdict.blocks))
        #: The shortlist, best first, and whether each of its blocks overlaps the evidence, if that was given.
        self.blocks = tuple(reading.pick.block for reading in asked.blocks.best_first())
        self.holding = tuple(overlaps(evidence, one.start, one.end) for one in self.blocks) if evidence else None
        #: Whether the verdict's block overlaps the evidence.
        self.found = any(overlaps(evidence, one.start, one.end) for one in self.verdict.blocks)

    def to_case(self) -> VerdictCase:
        return VerdictCase(
            origin=self.run.origin,
            document=self.document,
            claim=self.labelled.claim,
            chances=self.verdict.probabilities,
            outcome=self.labelled.verdict,
        )


def check_claims(claims: Sequence[LabelledClaim], ranker: Ranker) -> Iterator[CheckedClaim]:
    """Yield each claim's result, document by document. Claims and quotes are checked before any model loads."""
    settings = ranker.settings
    ranker = ranker.overridden({"top": 1})
    ranker.scorer("check")
    text = functools.cache(lambda document: text_of(document, settings.split, settings.read))
    by_document: dict[Path | str, list[tuple[LabelledClaim, tuple[Span, ...]]]] = {}
    for one in claims:
        try:
            check_claim(one.claim, settings)
            whole = text(one.document) if one.quotes else ""
        except InputError as error:
            raise InputError(f"{one.place}: {error}") from error
        evidence = one.spans or evidence_of(one.quotes, whole, one.place, "the document")
        by_document.setdefault(one.document, []).append((one, evidence))
    for number, (document, asked) in enumerate(by_document.items(), 1):
        name = document.as_posix() if isinstance(document, Path) else f"text {number}"
        store = open_store(document, settings)
        for one, evidence in asked:
            yield CheckedClaim(one, name, evidence, ranker.ask(one.claim, store, "check"))


def verdict_report(results: Sequence[CheckedClaim], *, misses: int = 5) -> dict[str, Any]:
    """Return the JSON of `ranker eval` for verdict labels."""

    def groups(some: Sequence[CheckedClaim]) -> list[str]:
        return resampling_groups([result.document for result in some])

    pairs = [(result.labelled.verdict, result.verdict.verdict) for result in results]
    stated = [result for result in results if result.labelled.verdict != "unstated"]
    quoted = [result for result in stated if result.holding is not None]
    figures = {
        "claims": len(results),
        "documents": len({result.document for result in results}),
        "hit@1": mean(groups(quoted), [result.found for result in quoted]),
        **guess_figures(groups(results), list(map(_guess, results)), misses),
        "opposite": mean(groups(stated), [{r.labelled.verdict, r.verdict.verdict} == {"yes", "no"} for r in stated]),
        "confusion": {wanted: {got: pairs.count((wanted, got)) for got in OUTCOMES} for wanted in OUTCOMES},
    }
    return report("verdict", [result.run for result in results], figures)


def _guess(result: CheckedClaim) -> dict[str, Any]:
    return {
        "place": result.labelled.place,
        "claim": result.labelled.claim,
        "expected": result.labelled.verdict,
        "got": result.verdict.verdict,
        "score": result.verdict.probabilities[result.verdict.verdict],
        "quote": excerpt(result.verdict.blocks[0].text) if result.verdict.blocks else None,
    }
