"""Read answers from plain values: their JSON form, or just the numbers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ranker.base.errors import ReplyError
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from ranker.decisions.questions import Choice, Noul, Question, Score, outcomes


def read_answer(question: Question, value: Any) -> Answer:
    """Return the answer that `value` holds.

    It is an answer, its JSON form, a number for a noul, or probabilities by name or in order.
    """
    if isinstance(value, Answer):
        value = value.to_dict()
    # An option may be called "type", but its value is then a number.
    if not (isinstance(value, Mapping) and isinstance(value.get("type"), str)):
        value = {"type": question.type, "noul": value, "probabilities": value}
    if value["type"] != question.type:
        raise ReplyError(f"it is not a {question.type}")
    if isinstance(question, Noul):
        return NoulAnswer(value.get("noul"))
    confidence = value.get("providerConfidence")
    if isinstance(question, Score):
        return ScoreAnswer.of(question.levels, in_order(question, value.get("probabilities")), confidence)
    relative = "probabilities" not in value and "scores" in value
    numbers = in_order(question, value.get("scores" if relative else "probabilities"))
    by_name = dict(zip(question.options, numbers, strict=True))
    return ChoiceAnswer(
        probabilities=None if relative else by_name,
        relative_scores=by_name if relative else None,
        fit=value.get("fit"),
        matched=value.get("matched"),
        provider_confidence=confidence,
    )


def read_answers(
    provider: str, questions: Mapping[str, Question], values: Any, read: Callable[[Question, Any], Answer] = read_answer
) -> dict[str, Answer]:
    """Return one answer a question from a mapping by name. Raises ReplyError, naming the question."""
    if not isinstance(values, Mapping):
        raise ReplyError(f"{provider} gave a {type(values).__name__}; it must map each question to an answer")
    answers = {}
    for name, question in questions.items():
        try:
            if values.get(name) is None:
                raise ReplyError("the answer is missing")
            answers[name] = read(question, values[name])
        except ReplyError as error:
            raise unusable_answer(provider, name, error) from None
    for name in values:
        if name not in questions:
            raise ReplyError(f"{provider} answered {name!r:.60}, which was not asked")
    return answers


def unusable_answer(provider: str, name: str, fault: object) -> ReplyError:
    """Return the error for one question's answer, which fails the whole call."""
    return ReplyError(f"{provider} gave no usable answer to question {name!r:.60}: {fault}")


def answer_from(question: Question, probabilities: Mapping[str, float]) -> Answer:
    """Return the answer that a distribution over the question's `outcomes` stands for."""
    return read_answer(question, probabilities["true"] if isinstance(question, Noul) else probabilities)


def in_order(question: Choice | Score, numbers: Any) -> Sequence[Any]:
    """Return one value an option or level, from a mapping or a list that covers exactly those."""
    keys, unit = outcomes(question), "options" if isinstance(question, Choice) else "levels"
    if hasattr(numbers, "tolist"):
        numbers = numbers.tolist()
    if isinstance(question, Score) and isinstance(numbers, Mapping):
        numbers = {str(level): number for level, number in numbers.items()}
    if not isinstance(numbers, Mapping | list | tuple):
        raise ReplyError(f"it has no probabilities for the {unit}")
    if len(numbers) != len(keys) or (isinstance(numbers, Mapping) and set(numbers) != set(keys)):
        raise ReplyError(f"its probabilities do not cover exactly the {len(keys)} {unit} offered")
    return [numbers[key] for key in keys] if isinstance(numbers, Mapping) else numbers
