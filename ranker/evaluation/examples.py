"""States with typed questions and their right answers, read from rows or from a decision log."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ranker.base.errors import InputError
from ranker.calibration.cases import read_outcome
from ranker.calibration.log import is_log, labels_by_question
from ranker.decisions.documents import json_or_file
from ranker.decisions.questions import Choice, Noul, Question, Request, Score, as_text, read_questions
from ranker.evaluation.rows import DataFile, Row
from ranker.sources.tables import STATE_COLUMNS, find_column, no_state_column, plain_heading

_LOGGED = ("state", "questions", "outcome", "document")
_ONLY = "label"
_NOT_LABELS = ("state", "question", "questions", "document")
# Stands in until a row gives its own instructions.
_UNWORDED = "(each row's own question)"


class Example(NamedTuple):
    """A request and, by question, the outcomes that are known: see `DecisionCase.outcome`."""

    place: str
    request: Request
    outcomes: Mapping[str, str | None]
    document: str | None = None
    #: True where the rows word the question each in their own way.
    any_instructions: bool = False


def read_examples(data: DataFile, questions: str | None, column: str | None = None) -> list[Example]:
    """Return every row, labelled or not. `questions` is JSON or a file; by default `SET.labels.json` beside it."""
    if is_log(data.lines):
        decisions = ((place, entry) for place, entry in data.entries if entry.get("kind") == "decision")
        rows = [Row(place, {name: entry.get(name) for name in _LOGGED}) for place, entry in decisions]
    elif column is not None:
        rows = [Row(place, _with_state(row, column, place)) for place, row in data.rows({plain_heading(column): ()})]
    else:
        rows = list(data.rows({STATE_COLUMNS[0]: STATE_COLUMNS[1:]}))
    if not rows:
        raise InputError(f"{data.name} holds no states; add rows with a state and a label")
    own = questions is None and all("questions" in row for _, row in rows)
    shared, keyed = ({}, None) if own else _shared_questions(data, questions)
    varied = len(shared) == 1 and len({as_text(row.get("question")) for _, row in rows}) > 1
    return [_example(place, row, shared, keyed)._replace(any_instructions=varied) for place, row in rows]


def _with_state(row: Mapping[str, Any], column: str, place: str) -> Mapping[str, Any]:
    # A row of JSON has each field as it was typed and in lower case too.
    found = column if column in row else find_column(list(dict.fromkeys(n.strip().casefold() for n in row)), column)
    if found is None:
        raise no_state_column(place, list(row), column)
    # The column may be called "question", which otherwise holds a row's own instructions.
    others = {name: cell for name, cell in row.items() if plain_heading(name) != plain_heading(found)}
    return others | {"state": row[found]}


def _shared_questions(data: DataFile, given: str | None) -> tuple[dict[str, Question], Score | None]:
    """Return the questions and, where a label file gives a score's levels keys, that score over its keys."""
    if given is None:
        beside = Path(data.name).with_name(Path(data.name).name.partition(".")[0] + ".labels.json")
        if not beside.is_file():
            raise InputError(f"{data.name} holds states but no questions; pass --questions, or add {beside.name}")
        given = str(beside)
    form = json_or_file(given, "--questions", data.read_options)
    if not (isinstance(form, dict) and isinstance(form.get("type"), str)):
        return read_questions(form), None
    if "labels" not in form:
        return read_questions({_ONLY: form}), None
    labels, instructions = form["labels"], form.get("question") or _UNWORDED
    if not isinstance(labels, dict) or form["type"] not in ("choice", "score", "noul", "yes-no"):
        raise InputError(f'{given:.100} must have a "type" of choice, score or yes-no, and an object of "labels"')
    if form["type"] == "choice":
        return {_ONLY: Choice(instructions, labels)}, None
    if form["type"] == "score":
        return {_ONLY: Score(instructions, list(labels.values()))}, Score(instructions, list(labels))
    yes, no = labels.get("yes", labels.get("true")), labels.get("no", labels.get("false"))
    return {_ONLY: Noul(instructions, yes, no)}, None


def _example(place: str, row: Mapping[str, Any], shared: Mapping[str, Question], keyed: Score | None) -> Example:
    try:
        if len(shared) == 1 and row.get("question"):
            shared = {name: dataclasses.replace(q, instructions=row["question"]) for name, q in shared.items()}
        request = Request(row.get("state"), shared or row["questions"])
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    if any(question.instructions == _UNWORDED for question in request.questions.values()):
        raise InputError(f'{place} has no "question", and the label file gives none; add one')
    labels = _labels(row, list(request.questions), place)
    outcomes = {name: read_outcome(keyed or request.questions[name], label, place) for name, label in labels.items()}
    document = None if row.get("document") in (None, "") else str(row["document"])
    return Example(place=place, request=request, outcomes=outcomes, document=document)


def _labels(row: Mapping[str, Any], names: Sequence[str], place: str) -> dict[str, Any]:
    """Return a row's labels by question, from its `label` or from a column for each question."""
    given = next((row[name] for name in ("label", "labels", "outcome") if row.get(name) not in (None, "")), None)
    # A table's headings have lost their case and punctuation.
    cells = {_letters(column): cell for column, cell in row.items() if column not in _NOT_LABELS}
    own = {name: row.get(name, cells[_letters(name)]) for name in names if _letters(name) in cells}
    by_column = given is None or (own and len(names) > 1 and not isinstance(given, Mapping))
    return labels_by_question(own if by_column else given, names, place)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
