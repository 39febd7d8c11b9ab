"""States with typed questions and their right answers, read from rows or from a decision log."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ranker.calibration.cases import read_outcome
from ranker.calibration.outcomes import is_log, labels_by_question, read_entries
from ranker.decisions.documents import read_json
from ranker.decisions.questions import Choice, Noul, Question, Request, Score, as_text, read_questions
from ranker.errors import InputError
from ranker.evaluation.rows import DataFile
from ranker.sources.decoding import decode
from ranker.sources.reading import file_bytes

COLUMNS = {"state": ("text", "input")}

_ONLY = "label"
# Stands in until a row gives its own instructions.
_UNWORDED = "(each row's own question)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """A request and, by question, the outcomes that are known: see `DecisionCase.outcome`."""

    place: str
    request: Request
    outcomes: Mapping[str, str | None]
    document: str | None = None
    #: True where the rows word the question each in their own way.
    any_instructions: bool = False


def read_examples(data: DataFile, questions: str | None) -> list[Example]:
    """Return every row, labelled or not. `questions` is JSON or a file; by default `SET.labels.json` beside it."""
    if is_log(data.lines):
        entries = read_entries(data.lines, data.name, data.read_options.max_json_depth)
        rows: list[tuple[str, Mapping[str, Any]]] = [pair for pair in entries if pair[1].get("kind") == "decision"]
    else:
        rows = list(data.rows(COLUMNS))
    if not rows:
        raise InputError(f"{data.name} holds no states; add rows with a state and a label")
    own = questions is None and all("questions" in row for _, row in rows)
    shared, level_keys = ({}, {}) if own else _shared_questions(data, questions)
    examples = [_example(place, row, shared, level_keys) for place, row in rows]
    wordings = {as_text(row.get("question")) for _, row in rows}
    varied = len(shared) == 1 and len(wordings) > 1
    return [dataclasses.replace(example, any_instructions=varied) for example in examples]


def _shared_questions(data: DataFile, given: str | None) -> tuple[dict[str, Question], dict[str, int]]:
    """Return the questions and, where a label file names a score's levels, each name's place."""
    if given is None:
        beside = Path(data.name).with_name(Path(data.name).name.partition(".")[0] + ".labels.json")
        if not beside.is_file():
            raise InputError(f"{data.name} holds states but no questions; pass --questions, or add {beside.name}")
        given = str(beside)
    if given.lstrip().startswith("{"):
        form = read_json(given, "--questions")
    else:
        form = read_json(decode(file_bytes(given, data.read_options), given), given)
    if not (isinstance(form, dict) and isinstance(form.get("type"), str)):
        return read_questions(form), {}
    if "labels" not in form:
        return read_questions({_ONLY: form}), {}
    labels, instructions = form["labels"], form.get("question") or _UNWORDED
    if not isinstance(labels, dict) or form["type"] not in ("choice", "score", "noul", "yes-no"):
        raise InputError(f'{given:.100} must have a "type" of choice, score or yes-no, and an object of "labels"')
    if form["type"] == "choice":
        return {_ONLY: Choice(instructions, labels)}, {}
    if form["type"] == "score":
        return {_ONLY: Score(instructions, list(labels.values()))}, {key: n for n, key in enumerate(labels)}
    yes, no = labels.get("yes", labels.get("true")), labels.get("no", labels.get("false"))
    return {_ONLY: Noul(instructions, yes, no)}, {}


def _example(
    place: str, row: Mapping[str, Any], shared: Mapping[str, Question], level_keys: Mapping[str, int]
) -> Example:
    worded = len(shared) == 1 and bool(row.get("question"))
    try:
        questions = {name: _reworded(q, row["question"]) for name, q in shared.items()} if worded else shared
        request = Request(row.get("state"), questions or row["questions"])
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    if any(question.instructions == _UNWORDED for question in request.questions.values()):
        raise InputError(f'{place} has no "question", and the label file gives none; add one')
    given = next((row[name] for name in ("label", "labels", "outcome") if name in row), None)
    if given is None:
        # A table has a column for each question.
        given = {name: row.get(name, row.get(name.casefold())) for name in request.questions}
    outcomes: dict[str, str | None] = {}
    for name, label in labels_by_question(given, list(request.questions), place).items():
        if level_keys and str(label) not in level_keys:
            raise InputError(f"{place}: the label {label!r:.60} is unknown; give one of {', '.join(level_keys):.200}")
        question = request.questions[name]
        outcomes[name] = str(level_keys[str(label)]) if level_keys else read_outcome(question, label, place)
    document = None if row.get("document") in (None, "") else str(row["document"])
    return Example(place=place, request=request, outcomes=outcomes, document=document)


def _reworded(question: Question, instructions: Any) -> Question:
    return dataclasses.replace(question, instructions=instructions)
