"""Put examples to a decider, and again with their options shuffled."""

import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence

from ranker.base.errors import InputError
from ranker.calibration.cases import DecisionCase, Origin, digest
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Question, Request
from ranker.evaluation.examples import Example
from ranker.pipeline.ranker import Ranker


def decide_all(
    requests: Sequence[Request], ranker: Ranker, progress: Callable[[], object] = lambda: None
) -> list[tuple[Origin, Decision]]:
    """Return a decision for each request, in order, with who made it."""
    answerer = ranker.answerer()
    for request in requests:
        answerer.check(request.questions)
    return [(Origin.of(decision, answerer.decider.model), decision) for decision in answerer.answer(requests, progress)]


def labelled_cases(example: Example, origin: Origin, decision: Decision) -> Iterator[tuple[str, DecisionCase]]:
    """Yield each answer whose outcome is known, with its question's name."""
    for name, outcome in example.outcomes.items():
        case = DecisionCase(
            origin=origin,
            document=example.document,
            state_key=digest(example.request.state),
            state=example.request.state,
            question=example.request.questions[name],
            any_instructions=example.any_instructions,
            answer=decision.answers[name],
            outcome=outcome,
        )
        yield name, case


def reordered(examples: Sequence[Example], seed: int) -> list[Request]:
    """Return each example's request with every choice's options in another order."""
    if not any(isinstance(q, Choice) for example in examples for q in example.request.questions.values()):
        raise InputError(
            "--reorder shuffles the options of a choice, and there is none; nouls and levels have no order to vary"
        )
    chance = random.Random(seed)

    def shuffled(question: Question) -> Question:
        if not isinstance(question, Choice):
            return question
        names = list(question.options)
        while names == list(question.options):
            chance.shuffle(names)
        return Choice(question.instructions, {name: question.options[name] for name in names})

    return [
        dataclasses.replace(request, questions={name: shuffled(q) for name, q in request.questions.items()})
        for request in (example.request for example in examples)
    ]
