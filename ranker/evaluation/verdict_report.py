"""Check labelled claims, and sum up how the verdicts fared."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES, SCALES, Usage
from ranker.base.verdict import Verdict
from ranker.calibration.cases import Origin, VerdictCase, one_origin
from ranker.evaluation.claims import LabelledClaim
from ranker.evaluation.intervals import mean, resampling_groups, score_figures
from ranker.evaluation.question_report import excerpt
from ranker.evaluation.quotes import Span, find_quote
from ranker.pipeline.claims import check_claim
from ranker.pipeline.opening import open_store
from ranker.pipeline.ranker import Ranker
from ranker.sources.reading import extracted_text, file_bytes
from splitters.block import Block


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckedClaim:
    """A labelled claim and its verdict."""

    labelled: LabelledClaim
    document: str
    origin: Origin
    verdict: Verdict
    #: Whether the first block overlaps the evidence. None where none was given.
    found: bool | None
    #: The shortlist, best first, and whether each of its blocks overlaps the evidence, if that was given.
    blocks: tuple[Block, ...]
    holding: tuple[bool, ...] | None

    def to_case(self) -> VerdictCase:
        return VerdictCase(
            origin=self.origin,
            document=self.document,
            claim=self.labelled.claim,
            chances=self.verdict.probabilities,
            outcome=self.labelled.verdict,
        )


def check_claims(claims: Sequence[LabelledClaim], ranker: Ranker) -> Iterator[CheckedClaim]:
    """Yield each claim's result, document by document. Claims and quotes are checked before any model loads."""
    ranker, split, read = ranker.overridden({"top": 1}), ranker.settings.split, ranker.settings.read
    ranker.scorer("check")
    text_of = functools.cache(lambda path: extracted_text(file_bytes(path, read), path.as_posix(), split, read))
    by_document: dict[Path | str, list[tuple[LabelledClaim, list[Span]]]] = {}
    for labelled in claims:
        try:
            check_claim(labelled.claim, ranker.settings)
            by_document.setdefault(labelled.document, []).append((labelled, _evidence(labelled, text_of)))
        except InputError as error:
            raise InputError(f"{labelled.place}: {error}") from error
    for number, (document, asked) in enumerate(by_document.items(), 1):
        store = open_store(document, ranker.settings)
        for labelled, spans in asked:
            checked = ranker.ask(labelled.claim, store, "check")
            verdict = checked.verdict()
            blocks = tuple(reading.pick.block for reading in checked.blocks.best_first())
            yield CheckedClaim(
                labelled=labelled,
                document=document.as_posix() if isinstance(document, Path) else f"text {number}",
                origin=checked.origin(),
                verdict=verdict,
                found=any(_holding(verdict.blocks, spans)) if spans and labelled.verdict != "unstated" else None,
                blocks=blocks,
                holding=_holding(blocks, spans) if spans else None,
            )


def verdict_report(results: Sequence[CheckedClaim], *, misses: int = 5) -> dict[str, Any]:
    """Return the JSON of `ranker eval` for verdict labels."""

    def share(some: Sequence[CheckedClaim], values: Sequence[bool | None]) -> Any:
        return mean(resampling_groups([result.document for result in some]), [bool(value) for value in values])

    pairs = [(result.labelled.verdict, result.verdict.verdict) for result in results]
    right, sure = [wanted == got for wanted, got in pairs], list(map(_sureness, results))
    stated = [result for result in results if result.labelled.verdict != "unstated"]
    quoted = [result for result in results if result.found is not None]
    wrong = sorted((r for r, good in zip(results, right, strict=True) if not good), key=lambda r: -_sureness(r))
    return {
        "kind": "verdict",
        **one_origin([r.origin for r in results if r.verdict.blocks] or [results[0].origin]).to_dict(),
        "scale": min((result.verdict.scale for result in results), key=SCALES.index),
        "claims": len(results),
        "documents": len({result.document for result in results}),
        "accuracy": share(results, right),
        "opposite": share(stated, [{r.labelled.verdict, r.verdict.verdict} == {"yes", "no"} for r in stated]),
        "hit@1": share(quoted, [result.found for result in quoted]),
        "confusion": {wanted: {got: pairs.count((wanted, got)) for got in OUTCOMES} for wanted in OUTCOMES},
        "scores": score_figures(resampling_groups([r.document for r in results]), sure, right, relative=False),
        "misses": [
            {
                "place": result.labelled.place,
                "claim": result.labelled.claim,
                "expected": result.labelled.verdict,
                "got": result.verdict.verdict,
                "score": _sureness(result),
                "quote": excerpt(result.verdict.blocks[0].text) if result.verdict.blocks else None,
            }
            for result in wrong[:misses]
        ],
        "usage": sum((result.verdict.usage for result in results), Usage()).to_dict(),
    }


def _holding(blocks: Sequence[Block], spans: Sequence[Span]) -> tuple[bool, ...]:
    return tuple(any(block.start < end and start < block.end for start, end in spans) for block in blocks)


def _sureness(result: CheckedClaim) -> float:
    return result.verdict.probabilities[result.verdict.verdict]


def _evidence(labelled: LabelledClaim, text_of: Callable[[Path], str]) -> list[Span]:
    spans, document = list(labelled.spans), labelled.document
    for quote in labelled.quotes:
        if not (found := find_quote(quote, text_of(document) if isinstance(document, Path) else document)):
            raise InputError(f"the quote {quote!r:.80} is not in the document; copy it from there, or leave it empty")
        spans += found
    return spans
