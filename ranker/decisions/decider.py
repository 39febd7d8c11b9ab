"""What a decider declares, and the checks that hold every decider to it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Provider
from ranker.decisions.answers import Answer, ChoiceAnswer, ScoreAnswer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import TYPES, Choice, Question, Request, Score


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
        if isinstance(question, Choice):
            count, most, unit = len(question.options), limits.max_options, "options"
        elif isinstance(question, Score):
            count, most, unit = len(question.levels), limits.max_levels, "levels"
        else:
            continue
        if most is not None and count > most:
            raise InputError(f"{refusal}: it takes at most {most} {unit}, not {count}; offer fewer")


def ask(decider: Decider, request: Request) -> Decision:
    """Return the decider's decision, having checked that it holds one fitting answer a question."""
    check_supported(decider, request.questions)
    decision = decider.decide(request)
    if not isinstance(decision, Decision):
        raise ReplyError(f"{decider.name} returned a {type(decision).__name__}; it must return a Decision")
    for name, question in request.questions.items():
        if fault := _misfit(question, decision.answers.get(name)):
            raise unusable_answer(decider.name, name, fault)
    for name in decision.answers:
        if name not in request.questions:
            raise ReplyError(f"{decider.name} answered {name!r:.60}, which was not asked")
    return decision


def unusable_answer(provider: str, name: str, fault: object) -> ReplyError:
    """Return the error for one question's answer, which fails the whole call."""
    return ReplyError(f"{provider} gave no usable answer to question {name!r:.60}: {fault}")


def _misfit(question: Question, answer: Answer | None) -> str | None:
    if answer is None:
        return "the answer is missing"
    if answer.type != question.type:
        return f"it is a {answer.type}, not a {question.type}"
    if isinstance(question, Choice) and isinstance(answer, ChoiceAnswer):
        if list(answer.scores) != list(question.options):
            return "it does not cover exactly the options offered, in their order"
    elif isinstance(question, Score) and isinstance(answer, ScoreAnswer):  # noqa: SIM102
        if answer.levels != list(question.levels):
            return "it does not cover exactly the levels offered"
    return None
