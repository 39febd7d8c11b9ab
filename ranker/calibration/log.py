"""A JSON Lines log of rankings and decisions: add to it, and read the entries that were later given outcomes."""

import dataclasses
import logging
import os
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from ranker.base.checks import chance, finite
from ranker.base.errors import InputError, ReplyError
from ranker.base.journal import Journal
from ranker.base.json_values import JsonError, dumps, loads
from ranker.base.judgment import Judgment
from ranker.base.ranking import Ranking
from ranker.calibration.cases import DecisionCase, Origin, RankingCase, digest, read_outcome, read_truth
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, read_questions
from ranker.decisions.reading import read_answer

_FORMAT = "noulrank-log"
VERSION = 1
LOG = Journal("log", "--log", re.compile(rf'"format"\s*:\s*"{_FORMAT}"'), VERSION)

_Entry = dict[str, Any]
_Lines = Sequence[tuple[int, str]]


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
        scores = [before[hit.score] for hit in ranking.blocks]
        best = max(own.scores, default=0.0)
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


def is_log(lines: _Lines) -> bool:
    """Tell from the first of a file's numbered lines whether `--log` wrote it."""
    return bool(lines) and bool(LOG.mark.search(lines[0][1]))


def read_log(entries: Sequence[tuple[str, _Entry]], name: str) -> tuple[list[RankingCase], list[DecisionCase]]:
    """Return the labelled rankings and decisions, with the providers' own numbers. A repeat counts once."""
    rankings: dict[object, RankingCase] = {}
    decisions: dict[object, DecisionCase] = {}
    for place, entry in entries:
        try:
            if entry["kind"] == "ranking":
                for ranking in _ranking_cases(entry, place):
                    rankings[ranking.origin, ranking.document, ranking.question, ranking.score] = ranking
            else:
                for case in _decision_cases(entry, place):
                    decisions[case.origin, digest([case.state, case.question.to_dict()])] = case
        except InputError:
            raise
        except (AttributeError, LookupError, ReplyError, TypeError, ValueError) as error:
            raise InputError(f"{place} is a damaged log entry; change only its outcomes, or remove it") from error
    if not rankings and not decisions:
        raise InputError(
            f'none of the {len(entries)} entries in {name} is labelled; set each one\'s "outcome" '
            "to true or false for a ranking, or to the right answer for a decision"
        )
    return _balanced(list(rankings.values())), list(decisions.values())


def read_entries(lines: _Lines, name: str, max_depth: int) -> list[tuple[str, _Entry]]:
    """Return each entry with its place, after applying the later lines that give an `id` its outcome."""
    entries: dict[str, tuple[str, _Entry]] = {}
    for number, line in lines:
        place = f"{name}, line {number}"
        try:
            entry = loads(line, max_depth=max_depth + 5)
        except InputError as error:
            if isinstance(error, JsonError) and error.cut_short:
                logging.getLogger("ranker").warning("%s is cut short, and is passed over", place)
                continue
            raise InputError(f"{place}: {error}") from error
        if not isinstance(entry, dict) or not isinstance(entry.get("id"), str):
            raise InputError(f'{place} is not a log entry, since it has no "id"; remove it')
        if "version" in entry:
            if entry["version"] not in range(1, VERSION + 1):
                raise InputError(f"{place} has the newer format version {entry['version']!r:.20}; upgrade noulrank")
            entries[entry["id"]] = place, entry
        elif entry["id"] in entries:
            labels = {field: entry[field] for field in ("outcome", "document") if field in entry}
            entries[entry["id"]] = place, entries[entry["id"]][1] | labels
        else:
            raise InputError(f"{place}: no earlier entry has the id {entry['id']!r:.40}; correct the id")
    return list(entries.values())


def _ranking_cases(entry: _Entry, place: str) -> Iterator[RankingCase]:
    marks = [None if b.get("outcome") is None else read_truth(b["outcome"], place) for b in entry["blocks"]]
    if (entry.get("outcome") is None and not any(marks)) or not entry["candidates"]:
        return
    answerable = entry.get("outcome") is None or read_truth(entry["outcome"], place)
    if any(marks) and not answerable:
        raise InputError(f"{place}: a block is marked right, but the entry's outcome is false; correct one of them")
    scores = [block["score"] for block in entry["blocks"]]
    own = entry.get("uncalibrated") or {"answered": entry["answered"], "best": max(scores, default=0), "scores": scores}
    relative = own["answered"] is None
    number = finite if relative else chance
    blocks = tuple((number(score, "a score"), bool(mark)) for score, mark in zip(own["scores"], marks, strict=True))
    yield RankingCase(
        origin=Origin.from_dict(entry),
        document=_document(entry),
        question=str(entry["question"]),
        relative=relative,
        score=number(own["best" if relative else "answered"], "a score"),
        answerable=answerable,
        blocks=None if answerable and set(marks) == {None} else blocks,
    )


def _balanced(cases: Sequence[RankingCase]) -> list[RankingCase]:
    """Keep block labels for as large a share of unanswered questions as of answered ones.

    An unanswered question's blocks are all wrong without anybody marking them, so they would outweigh the rest.
    """
    marked = [case.blocks is not None for case in cases if case.answerable]
    unanswered = [place for place, case in enumerate(cases) if not case.answerable]
    unanswered.sort(key=lambda place: digest(cases[place].question))
    dropped = set(unanswered[round(len(unanswered) * sum(marked) / max(1, len(marked))) :])
    return [dataclasses.replace(case, blocks=None) if place in dropped else case for place, case in enumerate(cases)]


def _decision_cases(entry: _Entry, place: str) -> Iterator[DecisionCase]:
    if entry.get("outcome") is None:
        return
    questions, answers = read_questions(entry["questions"]), entry.get("uncalibrated") or entry["answers"]
    for name, label in labels_by_question(entry["outcome"], list(questions), place).items():
        yield DecisionCase(
            origin=Origin.from_dict(entry),
            document=_document(entry),
            state=entry["state"],
            question=questions[name],
            answer=read_answer(questions[name], answers[name]),
            outcome=read_outcome(questions[name], label, place),
        )


def labels_by_question(given: Any, names: Sequence[str], place: str) -> dict[str, Any]:
    """Return the labels that were given, by question. A bare label will do where there is one question."""
    labels = given if isinstance(given, Mapping) else {names[0]: given}
    if labels.keys() - set(names) or (labels is not given and len(names) > 1):
        raise InputError(f"{place}: give the labels as an object by question, whose names are {', '.join(names):.200}")
    return {name: label for name, label in labels.items() if label not in (None, "")}


def _document(entry: _Entry) -> str | None:
    return None if entry.get("document") is None else str(entry["document"])
