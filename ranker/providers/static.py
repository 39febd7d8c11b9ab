"""Record a provider's answers in a JSON Lines file, and replay them with no model, key or network."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from ranker.base.errors import InputError, ProviderError, RankerError
from ranker.base.journal import Journal
from ranker.base.json_values import dumps, loads
from ranker.base.judgment import Candidate, Judgment, Scale, Usage
from ranker.decisions.decider import Limits, ask
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request, as_text, read_questions
from ranker.decisions.reading import read_answers
from ranker.providers.options import ProviderOptions
from ranker.providers.spending import Metered
from ranker.providers.traits import Traits

_VERSION = 1
#: Raised whenever the same source gives another `context`. A recording that names none counts as 1.
_READING = 2
_MARK = re.compile(r'^\{\s*"version"\s*:\s*\d+\s*,\s*"(state|question)"')
_RECORDING = Journal("recording", "--record", _MARK, _VERSION)


class Recorder:
    """Stands for a judge or a decider, and adds each request with its answer to a file."""

    def __init__(self, provider: Any, path: str | os.PathLike[str]) -> None:
        self._provider = provider
        self._path = path
        self.name, self.model, self.scale = provider.name, provider.model, provider.scale
        self.limits = getattr(provider, "limits", Limits())

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Apply the recorded decider's budget, if it has one."""
        return self._provider.check_affordable(requests) if isinstance(self._provider, Metered) else 0

    def decide(self, request: Request) -> Decision:
        """Return the recorded decider's own decision."""
        _RECORDING.check(self._path)
        decision = ask(self._provider, request)
        questions = {name: question.to_dict() for name, question in request.questions.items()}
        self._add(state=request.state, questions=questions, decision=decision.to_dict())
        return decision

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return the recorded judge's own judgment."""
        _RECORDING.check(self._path)
        judgment: Judgment = self._provider.judge(question, blocks)
        values = dataclasses.asdict(judgment) | {"model": judgment.model or self.model}
        # A verdict is replayed from its own recorded decisions.
        del values["chances"], values["together"], values["uncalibrated"]
        self._add(question=question, blocks=[block.context for block in blocks], judgment=values, reading=_READING)
        return judgment

    def _add(self, **entry: Any) -> None:
        _RECORDING.append(self._path, dumps({"version": _VERSION, **entry}) + b"\n")


class _Replay:
    """The last answer that a file holds for each request."""

    name = "static"

    def __init__(self, options: ProviderOptions, kind: str, read: Callable[[Any], tuple[bytes, Any]]) -> None:
        if options.recording is None:
            raise InputError("static replays a file; write one with --record FILE, then pass --recording FILE")
        path = os.fspath(options.recording)
        self._path = path
        try:
            with open(path, "rb") as file:
                lines = [(number, line) for number, line in enumerate(file, 1) if line.strip()]
        except OSError as error:
            raise InputError(f"cannot read the recording {path} ({error.strerror}); check --recording") from error
        self._answers: dict[bytes, Any] = {}
        self._is_earlier = False
        for number, line in lines:
            try:
                entry = loads(line)
                if entry["version"] <= _VERSION:
                    self._answers.update([read(entry)] if kind in entry else [])
                    self._is_earlier |= _was_read_otherwise(entry)
                    continue
            except (RankerError, LookupError, TypeError, ValueError, AttributeError) as error:
                cause = f" ({error})" if isinstance(error, RankerError) else ""
                raise InputError(f"line {number} of {path} is not a recorded request{cause}; remove it") from error
            raise InputError(f"{path} was recorded by a newer release of noulrank; upgrade to replay it")
        models, scales = ({getattr(one, name) for one in self._answers.values()} for name in ("model", "scale"))
        self.model: str | None = models.pop() if len(models) == 1 else None
        self.scale: Scale = scales.pop() if len(scales) == 1 else "estimate"

    def _recorded(self, key: bytes, what: str) -> Any:
        if key in self._answers:
            return self._answers[key]
        if self._is_earlier:
            raise ProviderError(
                f"{self._path} holds no recording of {what}; an earlier release made it, and some text is read "
                "differently since, so record it again with a real provider and --record"
            )
        raise ProviderError(f"{self._path} holds no recording of {what}; run it once with a real provider and --record")


class StaticDecider(_Replay):
    """Replays the decision recorded for the same state and questions, under any names and in any order."""

    limits = Limits()

    def __init__(self, options: ProviderOptions) -> None:
        super().__init__(options, "decision", self._read)

    def decide(self, request: Request) -> Decision:
        """Return the last decision recorded for the request. Raises ProviderError if there is none."""
        contents = {name: _content(question) for name, question in request.questions.items()}
        what = f"these questions about {as_text(request.state)!r:.60}"
        recorded: Decision = self._recorded(_key(request.state, [*contents.values()]), what)
        return dataclasses.replace(recorded, answers={name: recorded.answers[key] for name, key in contents.items()})

    def _read(self, entry: Any) -> tuple[bytes, Decision]:
        questions, recorded = read_questions(entry["questions"]), entry["decision"]
        answers = read_answers(self.name, questions, recorded["answers"])
        return _key(entry["state"], [*map(_content, questions.values())]), Decision(
            provider=self.name,
            model=recorded.get("model"),
            scale=recorded.get("scale", "estimate"),
            answers={_content(questions[name]): answer for name, answer in answers.items()},
            usage=Usage(**recorded.get("usage", {})),
        )


class StaticJudge(_Replay):
    """Replays the judgment recorded for the same question and blocks, in any order."""

    def __init__(self, options: ProviderOptions) -> None:
        self._shortlists: dict[str, list[list[str]]] = {}
        self._earlier: dict[str, list[list[str]]] = {}
        super().__init__(options, "judgment", self._read)
        self.traits = Traits(shortlists=self._shortlists, earlier_shortlists=self._earlier)

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return the last judgment recorded for the ranking. Raises ProviderError if there is none."""
        texts = [block.context for block in blocks]
        recorded: Judgment = self._recorded(_key(question, texts), f"{question!r:.60} over these {len(texts)} blocks")
        scores = dict(zip(sorted(texts), recorded.scores, strict=True))
        return dataclasses.replace(recorded, scores=[scores[text] for text in texts])

    def _read(self, entry: Any) -> tuple[bytes, Judgment]:
        """The judgment's scores are held in the sorted order of their texts."""
        question = entry["question"]
        texts = entry["blocks"]
        recorded = entry["judgment"]
        self._shortlists.setdefault(question, []).insert(0, texts)
        if _was_read_otherwise(entry):
            self._earlier.setdefault(question, []).insert(0, texts)
        scores = dict(zip(texts, recorded["scores"], strict=True))
        own = {"scores": [scores[text] for text in sorted(texts)], "usage": Usage(**recorded.get("usage", {}))}
        return _key(question, texts), Judgment(**recorded | own)


def _was_read_otherwise(entry: Any) -> bool:
    return "judgment" in entry and entry.get("reading", 1) < _READING


def _content(question: Question) -> str:
    return as_text(question.to_dict())


def _key(subject: Any, items: Sequence[str]) -> bytes:
    return hashlib.sha256(dumps([subject, sorted(items)])).digest()
