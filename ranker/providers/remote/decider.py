"""What every remote decider does, whatever its format: hide the names, use the cache, check the reply."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ranker.base.errors import ReplyError
from ranker.base.judgment import Scale, Usage
from ranker.decisions.answers import Answer
from ranker.decisions.decider import Limits, unusable_answer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Noul, Question, Request, as_text
from ranker.decisions.reading import outcomes, read_answer
from ranker.providers.remote.service import Service


class _Answered(NamedTuple):
    answer: Answer
    model: str
    calibrated: bool


class RemoteDecider(ABC):
    """A format supplies the payload and reads the reply. On the wire, questions are called q0, q1, …"""

    name: str
    model: str
    scale: Scale
    limits: Limits
    _service: Service

    @abstractmethod
    def _payload(self, state: Any, questions: Mapping[str, Question]) -> Any:
        """Return the request's JSON."""

    @abstractmethod
    def _answers_in(self, reply: Mapping[str, Any]) -> Mapping[str, Any]:
        """Return the reply's answers, unread, by the names on the wire."""

    @abstractmethod
    def _answer(self, question: Question, stated: Mapping[str, Any]) -> Answer:
        """Read one answer, or raise ReplyError with what is wrong with it."""

    def _calibrated(self, reply: Mapping[str, Any], model: str) -> bool:
        return False

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Hold what the cache lacks to the budget."""

        def payloads() -> Iterator[Any]:
            for request in requests:
                known = self._cached(request)
                if unknown := [asked for name, asked in request.questions.items() if name not in known]:
                    yield self._payload(request.state, _anonymous(unknown))

        return self._service.check_affordable(payloads())

    def decide(self, request: Request) -> Decision:
        """Send what the cache lacks in one request."""
        known, usage = self._cached(request), Usage()
        unknown = {name: question for name, question in request.questions.items() if name not in known}
        if unknown:
            payload = self._payload(request.state, _anonymous(list(unknown.values())))
            fresh, usage = self._service.exchange(payload, lambda reply: self._read(reply, unknown)) or (
                {name: _Answered(_even(question), self.model, False) for name, question in unknown.items()},
                usage,
            )
            entries = (entry._asdict() | {"answer": entry.answer.to_dict()} for entry in fresh.values())
            self._service.cache.put(request.state, [question.to_dict() for question in unknown.values()], entries)
            known |= fresh
        return Decision(
            provider=self.name,
            model=", ".join(sorted({entry.model for entry in known.values()})),
            scale="probability" if all(entry.calibrated for entry in known.values()) else "estimate",
            answers={name: known[name].answer for name in request.questions},
            usage=usage,
            requests=1 if unknown else 0,
        )

    def _cached(self, request: Request) -> dict[str, _Answered]:
        names, questions = list(request.questions), list(request.questions.values())

        def read(position: int, entry: Any) -> _Answered:
            answer = read_answer(questions[position], entry["answer"])
            return _Answered(answer, str(entry["model"]), entry["calibrated"] is True)

        found = self._service.cache.get(request.state, [question.to_dict() for question in questions], read)
        return {names[position]: entry for position, entry in found.items()}

    def _read(self, reply: Any, questions: Mapping[str, Question]) -> dict[str, _Answered]:
        if not isinstance(reply, dict) or "answers" not in reply:
            raise self._service.malformed("has no answers")
        stated, model = self._answers_in(reply), self._service.model_in(reply) or self.model
        calibrated, answers = self._calibrated(reply, model), {}
        for name, (alias, question) in zip(questions, _anonymous(list(questions.values())).items(), strict=True):
            try:
                if not isinstance(stated.get(alias), dict):
                    raise ReplyError("the answer is missing" if stated.get(alias) is None else "it is not an object")
                answers[name] = _Answered(self._answer(question, stated[alias]), model, calibrated)
            except ReplyError as error:
                raise unusable_answer(self.name, name, error) from None
        if len(stated) > len(answers):
            raise self._service.malformed("has an extra answer, to a question that was not asked")
        return answers


def with_sides(question: Noul) -> str:
    """Return a noul's instructions with its sides spelled out, for a format that has no place for them."""
    sides = (("Yes", question.true), ("No", question.false))
    lines = [f"{word} means: {as_text(side)}" for word, side in sides if side is not None]
    return "\n".join([as_text(question.instructions), *lines])


def _anonymous(questions: Sequence[Question]) -> dict[str, Question]:
    return {f"q{number}": question for number, question in enumerate(questions)}


def _even(question: Question) -> Answer:
    """Return the placeholder that lets a dry run go on to the requests that depend on this one."""
    if isinstance(question, Noul):
        return read_answer(question, 0.5)
    count = len(outcomes(question))
    return read_answer(question, [1 / count] * count)
