"""Check every sentence of a text, such as a generated answer, against its sources."""

import re
from collections.abc import Sequence
from typing import Any

import splitters
from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES, SCALES, Usage
from ranker.base.verdict import Verdict
from ranker.pipeline.options import Settings
from ranker.pipeline.pleasantries import is_pleasantry
from splitters.block import Block, Document

# A citation mark, such as [2], [1, 3] or [^note], is no part of what a sentence claims.
_CITATION = re.compile(r"\s*\[(?:\d+(?:\s*[-–,]\s*\d+)*|\^\w+)\]")


def claims_in(document: Document, settings: Settings) -> tuple[list[tuple[Block, str]], list[dict[str, Any]]]:
    """Return each sentence that claims something, with its claim, and those that do not, with the reason."""
    claims, left_out, split = [], [span.to_dict() for span in document.skipped], settings.split
    for block in document.blocks:
        whole = block.sentence is not None or block.kind in ("heading", "code", "row")
        for unit in (
            [block] if whole else splitters.sentences(block, language=split.language, segmenter=split.segmenter)
        ):
            claim = " ".join(_CITATION.sub("", unit.plain).split())
            if reason := _why_no_claim(block, claim):
                left_out.append(
                    {"id": unit.id, "text": unit.text, "start": unit.start, "end": unit.end, "reason": reason}
                )
            else:
                settings.check_question(claim)
                claims.append((unit, claim))
    if not claims:
        raise InputError("the text for --each has no sentence that claims anything; give one with statements")
    return claims, left_out


def support_report(checked: Sequence[tuple[Block, Verdict]], left_out: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return the JSON of `ranker check --each`. `supported` is the share of the claims whose verdict is yes."""
    verdicts = [verdict for _, verdict in checked]
    counts = {outcome: sum(verdict.verdict == outcome for verdict in verdicts) for outcome in OUTCOMES}
    return {
        "provider": verdicts[0].provider,
        "model": verdicts[0].model,
        "scale": min((verdict.scale for verdict in verdicts), key=SCALES.index),
        "supported": counts["yes"] / len(verdicts),
        "counts": counts,
        "claims": [
            {"text": unit.text, "start": unit.start, "end": unit.end, "line": unit.line, **verdict.to_dict()}
            for unit, verdict in checked
        ],
        "skippedSpans": list(left_out),
        "usage": sum((verdict.usage for verdict in verdicts), Usage()).to_dict(),
    }


def _why_no_claim(block: Block, claim: str) -> str | None:
    if block.kind in ("heading", "code") or block.pointer:
        return "pointer" if block.kind not in ("heading", "code") else block.kind
    if claim.rstrip("\"'”’)").endswith(("?", "？")):
        return "question"
    if claim.endswith((":", "：")):
        return "lead-in"
    if is_pleasantry(claim):
        return "pleasantry"
    return None if any(map(str.isalnum, claim)) else "no words"
