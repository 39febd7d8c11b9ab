"""What every remote decider does, whatever its format: hide the names, use the cache, check the reply."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from ranker.base.errors import ReplyError
from ranker.base.judgment import Scale
from ranker.decisions.answers import Answer
from ranker.decisions.decider import Limits, decision_by
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Noul, Question, Request, as_text, outcomes
from ranker.decisions.reading import answer_from, read_answer, read_answers
from ranker.providers.remote.cache import Entry, Replies
from ranker.providers.remote.service import Service


class Answered(Entry, frozen=True):
    """An answer in its JSON form."""

    answer: dict[str, Any]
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
    def _by_name(self, answers: Any) -> Mapping[str, Any]:
        """Return a reply's answers, unread, by the names on the wire."""

    @abstractmethod
    def _answer(self, question: Question, stated: Mapping[str, Any]) -> Answer:
        """Read one answer, or raise ReplyError with what is wrong with it."""

    def _calibrated(self, reply: Mapping[str, Any], model: str) -> bool:
        return False

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Hold what the cache lacks to the budget."""
        return self._service.check_affordable(payload for *_, payload in map(self._plan, requests) if payload)

    def decide(self, request: Request) -> Decision:
        """Send what the cache lacks in one request."""
        replies, unknown, payload = self._plan(request)
        if unknown:
            # Even answers let a dry run go on to the requests that depend on this one.
            even = [Answered(self.model, _even(question).to_dict(), False) for question in unknown.values()]
            replies.add(replies.missing, *self._service.exchange(payload, lambda r: self._read(r, unknown), even))
        asked = enumerate(request.questions.items())
        answers = {name: read_answer(question, replies.known[at].answer) for at, (name, question) in asked}
        scale = "probability" if all(entry.calibrated for entry in replies.known.values()) else "estimate"
        return decision_by(
            self, answers, model=replies.model, scale=scale, usage=replies.usage, requests=len(replies.spent)
        )

    def _plan(self, request: Request) -> tuple[Replies[Answered], dict[str, Question], Any]:
        """Return what the cache has, the questions that it lacks, and the payload for those, if any."""
        names, questions = list(request.questions), list(request.questions.values())
        forms = [question.to_dict() for question in questions]
        replies = self._service.replies(
            request.state, forms, Answered, lambda at, entry: read_answer(questions[at], entry.answer)
        )
        anonymous = {f"q{number}": questions[at] for number, at in enumerate(replies.missing)}
        unknown = {names[at]: questions[at] for at in replies.missing}
        return replies, unknown, anonymous and self._payload(request.state, anonymous)

    def _read(self, reply: Any, questions: Mapping[str, Question]) -> list[Answered]:
        if not isinstance(reply, dict) or "answers" not in reply:
            raise self._service.malformed("has no answers")
        stated = self._by_name(reply["answers"])
        model = self._service.model_in(reply) or self.model

        def read(question: Question, value: Any) -> Answer:
            if not isinstance(value, dict):
                raise ReplyError("it is not an object")
            return self._answer(question, value)

        named = {name: stated.get(f"q{number}") for number, name in enumerate(questions)}
        answers = read_answers(self.name, questions, named, read)
        if len(stated) > len(answers):
            raise self._service.malformed("has an extra answer, to a question that was not asked")
        return [Answered(model, answer.to_dict(), self._calibrated(reply, model)) for answer in answers.values()]


def with_sides(question: Noul) -> str:
    """Return a noul's instructions with its sides spelled out, for a format that has no place for them."""
    sides = (("Yes", question.true), ("No", question.false))
    lines = [f"{word} means: {as_text(side)}" for word, side in sides if side is not None]
    return "\n".join([as_text(question.instructions), *lines])


def _even(question: Question) -> Answer:
    return answer_from(question, dict.fromkeys(outcomes(question), 1 / len(outcomes(question))))
