"""Turn a claim's ranking into a verdict: a checker reads the best blocks, and the deciding one is put first."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ranker.base.errors import InputError
from ranker.base.judgment import Candidate
from ranker.base.ranking import Hit
from ranker.base.verdict import Checker, Evidence, Findings, Outcome, Verdict, likeliest
from ranker.models.claims import asks_openly
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.scoring import Scored
from ranker.pipeline.selection import select
from ranker.pipeline.stages import Asked
from ranker.retrieval.reading import as_read
from ranker.retrieval.store import Store

if TYPE_CHECKING:
    from ranker.calibration.artifact import Calibration
    from ranker.calibration.cases import Origin

#: The options of a ranking that play no part in a verdict, each with the value that turns it off.
RANKING_ONLY = {"threshold": None, "by": "block", "budget": None, "log": None, "locate_blocks": 3}

# Two blocks are in conflict when each is at least this sure of its own side.
_CONFIDENT = 0.6


def refuse_ranking_options(keywords: Mapping[str, Any]) -> None:
    """Raise InputError if one of a call's options could have no effect on a verdict."""
    for name, off in RANKING_ONLY.items():
        if keywords.get(name, off) != off:
            raise InputError(f"{name} is an option of a ranking, and plays no part in a verdict; leave it out")


def check_claim(claim: object, settings: Settings) -> None:
    """Refuse a claim that is empty, too long, or a question that yes or no cannot answer."""
    if not isinstance(claim, str) or not claim.strip():
        raise InputError('the claim is empty or not text; give one, such as "Refunds are given for unused months."')
    settings.check_question(claim)
    if asks_openly(claim):
        raise InputError(
            f"{claim.strip()!r:.80} cannot be answered with yes or no; put it as a statement, or use locate or rank"
        )


class Checked:
    """A claim whose best blocks have been found and read."""

    def __init__(
        self,
        claim: str,
        store: Store,
        settings: Settings,
        scorer: Scorer,
        checker: Checker,
        calibration: "Calibration | None",
    ) -> None:
        self._claim, self._checker, self._calibration = claim, checker, calibration
        self._most = settings.rank.most_hits
        settings = settings.overridden(RANKING_ONLY | {"top": checker.blocks})
        scored = Asked(claim, store, settings, scorer).blocks
        self._hits, _ = select(claim, _without_pointers(scored), store, settings, judged=True)
        limit = settings.split.max_block_chars
        read = [Candidate.of(as_read(hit, limit), bm25=hit.bm25, similarity=hit.similarity) for hit in self._hits]
        nothing = Findings(together={"yes": 0.0, "no": 0.0, "unstated": 1.0}, each=(), scale=checker.scale)
        findings = checker.check(claim, read) if read else nothing
        self._findings = dataclasses.replace(
            findings, model=findings.model or checker.model, usage=findings.usage + scored.judgment.usage
        )

    @property
    def origin(self) -> "Origin":
        """Who gave the numbers, as a calibration records it."""
        from ranker.calibration.cases import Origin

        checker, findings = self._checker, self._findings
        return Origin(
            provider=checker.name,
            model=findings.model,
            requested_model=checker.model,
            revision=findings.revision,
            granularity="verdict",
            method=checker.method,
        )

    def verdict(self) -> Verdict:
        """Return the result."""
        findings = self._findings
        if self._calibration:
            findings = self._calibration.apply_to_findings(findings, method=self._checker.method)
        verdict = likeliest(findings.together)
        blocks = [
            Evidence(**_fields(hit), verdict=likeliest(chances), probabilities=chances)
            for hit, chances in zip(self._hits, findings.each, strict=True)
        ]
        sides = [_surest(blocks, side) for side in (("no", "yes") if verdict == "no" else ("yes", "no")) if blocks]
        conflict = {b.verdict for b in sides if b.probabilities[b.verdict] >= _CONFIDENT} >= {"yes", "no"}
        first = sides if conflict else [] if verdict == "unstated" else sides[:1]
        blocks = [*first, *(block for block in blocks if not any(block is other for other in first))]
        if verdict != "unstated" and blocks[0].verdict == "unstated":
            # Blocks can settle together what none does alone, and the one that does most is then said to.
            blocks[0] = dataclasses.replace(blocks[0], verdict=verdict)
        return Verdict(
            provider=self._checker.name,
            model=findings.model,
            revision=findings.revision,
            scale=findings.scale,
            claim=self._claim,
            verdict=verdict,
            probabilities=findings.together,
            conflict=conflict,
            blocks=tuple(blocks[: self._most]),
            usage=findings.usage,
        )


def _surest(blocks: Sequence[Evidence], side: Outcome) -> Evidence:
    return max(blocks, key=lambda block: block.probabilities[side])


def _without_pointers(scored: Scored) -> Scored:
    """Leave out bare headings and contents links, which state nothing, unless there is nothing else."""
    kept = [pair for pair in zip(scored.picks, scored.judgment.scores, strict=True) if not pair[0].block.pointer]
    if not kept:
        return scored
    return Scored([pick for pick, _ in kept], dataclasses.replace(scored.judgment, scores=[score for _, score in kept]))


def _fields(hit: Hit) -> dict[str, Any]:
    return {field.name: getattr(hit, field.name) for field in dataclasses.fields(Hit)}
