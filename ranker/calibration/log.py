"""Append rankings and decisions to a JSON Lines log, to which outcomes can be added later."""

import os
import re
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ranker.base.journal import Journal
from ranker.base.json_values import dumps
from ranker.base.judgment import Judgment
from ranker.base.ranking import Ranking
from ranker.calibration.cases import Origin
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request

_FORMAT = "noulrank-log"
VERSION = 1
LOG = Journal("log", "--log", re.compile(rf'"format"\s*:\s*"{_FORMAT}"'))


def append_ranking(path: str | os.PathLike[str], ranking: Ranking, origin: Origin, judgment: Judgment) -> None:
    """Add the returned blocks and their scores. `judgment` is the final one, after any calibration."""
    blocks = [
        {"id": hit.id, "source": hit.source, "score": hit.score, "text": hit.text, "outcome": None}
        for hit in ranking.blocks
    ]
    entry: dict[str, Any] = {
        "question": ranking.question,
        "document": ranking.blocks[0].source if ranking.blocks else None,
        "scale": ranking.scale,
        "answered": ranking.answered,
        "candidates": ranking.candidates,
        "blocks": blocks,
    }
    if own := judgment.uncalibrated:
        before = dict(zip(judgment.scores, own.scores, strict=True))
        scores, best = [before[hit.score] for hit in ranking.blocks], max(own.scores, default=0.0)
        entry["uncalibrated"] = {"answered": own.answered, "best": best, "scores": scores}
    _append(path, "ranking", origin, entry)


def append_decision(
    path: str | os.PathLike[str], request: Request, decision: Decision, *, requested_model: str | None
) -> None:
    """Add a state, its questions, and every alternative's probability."""
    entry = {
        "state": request.state,
        "questions": {name: question.to_dict() for name, question in request.questions.items()},
        "scale": decision.scale,
        "answers": {name: answer.to_dict() for name, answer in decision.answers.items()},
    }
    if decision.uncalibrated:
        entry["uncalibrated"] = {name: answer.to_dict() for name, answer in decision.uncalibrated.items()}
    _append(path, "decision", Origin.of(decision, requested_model), entry)


def _append(path: str | os.PathLike[str], kind: str, origin: Origin, entry: Mapping[str, Any]) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    head = {"format": _FORMAT, "version": VERSION, "kind": kind, "id": uuid.uuid4().hex[:16], "time": now}
    LOG.append(path, dumps({**head, "outcome": None, **origin.to_dict(), **entry}) + b"\n")
