"""Record a provider's answers in a JSON Lines file, and replay them with no model, key or network."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ranker.base.errors import InputError, ProviderError, RankerError
from ranker.base.journal import Journal
from ranker.base.judgment import Candidate, Judge, Judgment, Scale, Usage
from ranker.decisions.decider import Decider, Limits, ask
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request, as_text, read_questions
from ranker.decisions.reading import read_answers
from ranker.providers.options import ProviderOptions
from ranker.providers.spending import Metered
from ranker.providers.traits import Traits
from ranker.sources.json_text import dumps, loads

_VERSION = 1
#: Raised whenever the same source gives another `context`. A recording that names none counts as 1.
_READING = 2
_NAME = "static"
_RECORDING = Journal("recording", "--record", re.compile(r'^\{\s*"version"\s*:\s*\d+\s*,\s*"(state|question)"'))

Path = str | os.PathLike[str]


class RecordingDecider:
    """Passes requests on to a decider, and adds each with its decision to a file."""

    def __init__(self, decider: Decider, path: Path) -> None:
        self._decider, self._path = decider, path
        self.name, self.model, self.limits = decider.name, decider.model, decider.limits
        self.scale: Scale = decider.scale

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Apply the recorded decider's budget, if it has one."""
        return self._decider.check_affordable(requests) if isinstance(self._decider, Metered) else 0

    def decide(self, request: Request) -> Decision:
        """Return the recorded decider's own decision."""
        _RECORDING.check(self._path)
        decision = ask(self._decider, request)
        questions = {name: question.to_dict() for name, question in request.questions.items()}
        _add(self._path, state=request.state, questions=questions, decision=decision.to_dict())
        return decision


class RecordingJudge:
    """Passes rankings on to a judge, and adds each with its judgment to a file."""

    def __init__(self, judge: Judge, path: Path) -> None:
        self._judge, self._path = judge, path
        self.name, self.model = judge.name, judge.model
        self.scale: Scale = judge.scale

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return the recorded judge's own judgment."""
        _RECORDING.check(self._path)
        judgment = self._judge.judge(question, blocks)
        values = dataclasses.asdict(judgment) | {"model": judgment.model or self.model}
        # A verdict is replayed from its own recorded decisions.
        del values["chances"], values["together"]
        texts = [block.context for block in blocks]
        _add(self._path, question=question, blocks=texts, judgment=values, reading=_READING)
        return judgment


class StaticDecider:
    """Replays the decision recorded for the same state and questions, under any names and in any order."""

    name = _NAME
    limits = Limits()

    def __init__(self, options: ProviderOptions) -> None:
        self._path = _recording(options)
        self._decisions: dict[bytes, Decision] = {}
        for number, entry in _entries(self._path, "decision"):
            with _reading(self._path, number):
                questions, recorded = read_questions(entry["questions"]), entry["decision"]
                answers = read_answers(self.name, questions, recorded["answers"])
                self._decisions[_digest(entry["state"], sorted(map(_content, questions.values())))] = Decision(
                    provider=self.name,
                    model=recorded.get("model"),
                    scale=recorded.get("scale", "estimate"),
                    answers={_content(questions[name]): answer for name, answer in answers.items()},
                    usage=Usage(**recorded.get("usage", {})),
                )
        self.model, self.scale = _model_and_scale(list(self._decisions.values()))

    def decide(self, request: Request) -> Decision:
        """Return the last decision recorded for the request. Raises ProviderError if there is none."""
        contents = {name: _content(question) for name, question in request.questions.items()}
        recorded = self._decisions.get(_digest(request.state, sorted(contents.values())))
        if recorded is None:
            raise _unrecorded(self._path, f"these questions about {as_text(request.state)!r:.60}")
        answers = {name: recorded.answers[content] for name, content in contents.items()}
        return dataclasses.replace(recorded, answers=answers)


class StaticJudge:
    """Replays the judgment recorded for the same question and blocks, in any order."""

    name = _NAME

    def __init__(self, options: ProviderOptions) -> None:
        self._path = _recording(options)
        self._judgments: dict[bytes, tuple[Mapping[str, float], Judgment]] = {}
        shortlists: dict[str, list[list[str]]] = {}
        earlier: dict[str, list[list[str]]] = {}
        for number, entry in _entries(self._path, "judgment"):
            with _reading(self._path, number):
                recorded = entry["judgment"]
                judgment = Judgment(**recorded | {"usage": Usage(**recorded.get("usage", {}))})
                scores = dict(zip(entry["blocks"], judgment.scores, strict=True))
                self._judgments[_digest(entry["question"], sorted(entry["blocks"]))] = scores, judgment
                shortlists.setdefault(entry["question"], []).insert(0, entry["blocks"])
                if entry.get("reading", 1) < _READING:
                    earlier.setdefault(entry["question"], []).insert(0, entry["blocks"])
        self.traits = Traits(shortlists=shortlists, earlier_shortlists=earlier)
        self.model, self.scale = _model_and_scale([judgment for _, judgment in self._judgments.values()])

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return the last judgment recorded for the ranking. Raises ProviderError if there is none."""
        texts = [block.context for block in blocks]
        if recorded := self._judgments.get(_digest(question, sorted(texts))):
            scores, judgment = recorded
            return dataclasses.replace(judgment, scores=[scores[text] for text in texts])
        raise _unrecorded(self._path, f"{question!r:.60} over these {len(blocks)} blocks")


def _add(path: Path, **entry: Any) -> None:
    _RECORDING.append(path, dumps({"version": _VERSION, **entry}) + b"\n")


def _recording(options: ProviderOptions) -> str:
    if options.recording is None:
        raise InputError("static replays a file; write one with --record FILE, then pass --recording FILE")
    return os.fspath(options.recording)


def _entries(path: str, kind: str) -> Iterator[tuple[int, Any]]:
    try:
        with open(path, "rb") as file:
            lines = list(file)
    except OSError as error:
        raise InputError(f"cannot read the recording {path} ({error.strerror}); check --recording") from error
    for number, line in enumerate(lines, 1):
        if line.strip():
            with _reading(path, number):
                entry = loads(line)
                newer = entry["version"] > _VERSION
            if newer:
                raise InputError(f"{path} was recorded by a newer release of noulrank; upgrade to replay it")
            if kind in entry:
                yield number, entry


@contextmanager
def _reading(path: str, number: int) -> Iterator[None]:
    try:
        yield
    except (RankerError, LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f" ({error})" if isinstance(error, RankerError) else ""
        raise InputError(f"line {number} of {path} is not a recorded request{cause}; remove it") from error


def _content(question: Question) -> str:
    return as_text(question.to_dict())


def _digest(*parts: Any) -> bytes:
    return hashlib.sha256(dumps(parts)).digest()


def _model_and_scale(recorded: Sequence[Decision | Judgment]) -> tuple[str | None, Scale]:
    models, scales = {entry.model for entry in recorded}, {entry.scale for entry in recorded}
    return models.pop() if len(models) == 1 else None, scales.pop() if len(scales) == 1 else "estimate"


def _unrecorded(path: str, what: str) -> ProviderError:
    return ProviderError(f"{path} holds no recording of {what}; run it once with a real provider and --record")
