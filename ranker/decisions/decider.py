"""What a decider declares, and the checks that hold every decider to it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Provider
from ranker.decisions.answers import Answer, ScoreAnswer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import TYPES, Choice, Noul, Question, Request, outcomes
from ranker.decisions.reading import read_answers, unusable_answer


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """What a decider can be asked. None means that it sets no limit."""

    types: Collection[str] = TYPES
    max_questions: int | None = None
    max_options: int | None = None
    max_levels: int | None = None
    #: A ranking is cut into windows by the next three. Tokens are estimated, so they refuse nothing.
    window_questions: int | None = None
    #: For the state and all questions of one request.
    window_tokens: int | None = None
    #: For the state and any one question.
    question_tokens: int | None = None
    #: How many requests are worth having under way at once.
    concurrency: int = 1


@runtime_checkable
class Decider(Provider, Protocol):
    """Answers typed questions about a state. It never thresholds, and keeps no state.

    `name`, `model`, `scale` and `limits` are known before any model loads, so that bad requests are
    refused early.
    """

    @property
    def limits(self) -> Limits: ...

    def decide(self, request: Request) -> Decision:
        """Answer every question or raise. The request is within `limits`."""
        ...


def decision_by(decider: Provider, answers: Mapping[str, Answer], **more: Any) -> Decision:
    """Return the answers under a decider's own name, and its model and scale unless `more` gives others."""
    own: dict[str, Any] = {"provider": decider.name, "model": decider.model, "scale": decider.scale}
    return Decision(answers=answers, **own | more)


def check_supported(decider: Decider, questions: Mapping[str, Question]) -> None:
    """Raise InputError if the questions lie outside what the decider declares."""
    limits = decider.limits
    if limits.max_questions is not None and len(questions) > limits.max_questions:
        raise InputError(
            f"{decider.name} takes at most {limits.max_questions} questions, not {len(questions)}; "
            "ask them in several calls"
        )
    for name, question in questions.items():
        refusal = f"{decider.name} cannot answer the {question.type} question {name!r:.60}"
        if question.type not in limits.types:
            types = " or ".join(limits.types)
            remedy = "leave out --model" if decider.name in ("local", "gemma") else "pass --provider local"
            raise InputError(f"{refusal}: it answers only {types}; {remedy}, or ask a {types} instead")
        most, unit = (limits.max_options, "options") if isinstance(question, Choice) else (limits.max_levels, "levels")
        if most is not None and not isinstance(question, Noul) and (count := len(outcomes(question))) > most:
            raise InputError(f"{refusal}: it takes at most {most} {unit}, not {count}; offer fewer")


def ask(decider: Decider, request: Request) -> Decision:
    """Return the decider's decision, having checked that it holds one fitting answer a question."""
    check_supported(decider, request.questions)
    decision = decider.decide(request)
    if not isinstance(decision, Decision):
        raise ReplyError(f"{decider.name} returned a {type(decision).__name__}; it must return a Decision")
    answers = read_answers(decider.name, request.questions, decision.answers)
    for name, answer in decision.answers.items():
        if isinstance(answer, ScoreAnswer) and answer.legend != outcomes(request.questions[name]):
            raise unusable_answer(decider.name, name, "it does not cover exactly the levels offered")
    return replace(decision, answers=answers)
