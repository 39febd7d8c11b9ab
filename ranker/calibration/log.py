"""Append rankings and decisions to a JSON Lines log, to which outcomes can be added later."""

import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ranker.calibration.cases import Origin
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question
from ranker.errors import InputError, StorageError
from ranker.judgment import Judgment
from ranker.ranking import Ranking
from ranker.sources.json_text import dumps

FORMAT = "noulrank-log"
VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibratedJudgment(Judgment):
    """Remembers the provider's own numbers, since the next calibration must be fitted on those."""

    uncalibrated: Judgment


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibratedDecision(Decision):
    """Remembers the provider's own answers, since the next calibration must be fitted on those."""

    uncalibrated: Decision


def append_ranking(
    path: str | os.PathLike[str],
    ranking: Ranking,
    *,
    granularity: str,
    judgment: Judgment,
    requested_model: str | None,
) -> None:
    """Add the returned blocks and their scores. `judgment` is the final one, after any calibration."""
    origin = Origin(
        provider=ranking.provider,
        model=ranking.model,
        requested_model=requested_model,
        revision=ranking.revision,
        granularity=granularity,
    )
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
    if isinstance(judgment, CalibratedJudgment):
        own = judgment.uncalibrated
        before = dict(zip(judgment.scores, own.scores, strict=True))
        entry["uncalibrated"] = {
            "answered": own.answered,
            "best": max(own.scores, default=0.0),
            "scores": [before[hit.score] for hit in ranking.blocks],
        }
    _append(path, "ranking", origin, entry)


def append_decision(
    path: str | os.PathLike[str],
    state: Any,
    questions: Mapping[str, Question],
    decision: Decision,
    *,
    requested_model: str | None,
) -> None:
    """Add a state, its questions, and every alternative's probability."""
    entry = {
        "state": state,
        "questions": {name: question.to_dict() for name, question in questions.items()},
        "scale": decision.scale,
        "answers": _answers(decision),
    }
    if isinstance(decision, CalibratedDecision):
        entry["uncalibrated"] = _answers(decision.uncalibrated)
    _append(path, "decision", Origin.of(decision, requested_model), entry)


def _answers(decision: Decision) -> dict[str, Any]:
    return {name: answer.to_dict() for name, answer in decision.answers.items()}


def _append(path: str | os.PathLike[str], kind: str, origin: Origin, entry: Mapping[str, Any]) -> None:
    name, now = os.fspath(path), datetime.now(UTC).isoformat(timespec="seconds")
    head = {"format": FORMAT, "version": VERSION, "kind": kind, "id": uuid.uuid4().hex[:16], "time": now}
    line = dumps({**head, "outcome": None, **origin.to_dict(), **entry}) + b"\n"
    try:
        # Only its owner may read a new log, since it holds users' text.
        with open(name, "ab", buffering=0, opener=lambda file, flags: os.open(file, flags, 0o600)) as log:
            line = _line_break(name) + line
            # One write in append mode, so that the lines of several processes never mix.
            whole = log.write(line) == len(line)
    except OSError as error:
        raise StorageError(f"cannot add to the log {name} ({error.strerror}); check --log and the disk") from error
    if not whole:
        raise StorageError(f"only part of an entry reached the log {name}; check the disk")


def _line_break(name: str) -> bytes:
    """Return the line break that a killed writer or an editor left off the log's end."""
    if not os.path.isfile(name):
        return b""
    with open(name, "rb") as log:
        head = log.read(64)
        if not head:
            return b""
        if head.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] not in (b"{", b""):
            raise InputError(f"{name} holds something other than a log; give --log a new file, or an earlier log")
        log.seek(-1, os.SEEK_END)
        return b"" if log.read(1) == b"\n" else b"\n"
