"""Put examples to a decider, and again with their options shuffled."""

import dataclasses
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ranker.calibration.artifact import load
from ranker.calibration.cases import DecisionCase, Origin, digest
from ranker.decisions.decider import ask, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Question, Request
from ranker.errors import InputError
from ranker.evaluation.examples import Example
from ranker.pipeline.options import Settings
from ranker.providers.catalog import open_decider
from ranker.providers.parallel import side_by_side
from ranker.providers.spending import Metered, rehearsal


def decide_all(
    requests: Sequence[Request], options: Mapping[str, Any], progress: Callable[[], object] = lambda: None
) -> list[tuple[Origin, Decision]]:
    """Return a decision for each request, in order. All are checked first, and share one token budget."""
    settings = Settings.from_keywords(options)
    decider = open_decider(settings.provider, language=settings.split.language)
    calibration = None if settings.rank.calibration is None else load(settings.rank.calibration)
    for request in requests:
        check_supported(decider, request.questions)
        if calibration:
            calibration.check_questions(provider=decider.name, model=decider.model, questions=request.questions)
    if isinstance(decider, Metered):
        decider.check_affordable(requests)

    def decide(request: Request) -> tuple[Origin, Decision]:
        decision = ask(decider, request)
        if calibration and rehearsal() is None:
            decision = calibration.apply_to_decision(decision, request.questions)
        progress()
        return Origin.of(decision, decider.model), decision

    return side_by_side(decide, requests, decider.limits.concurrency)


def labelled_cases(example: Example, origin: Origin, decision: Decision) -> Iterator[tuple[str, DecisionCase]]:
    """Yield each answer whose outcome is known, with its question's name."""
    for name, outcome in example.outcomes.items():
        case = DecisionCase(
            origin=origin,
            document=example.document,
            state_key=digest(example.request.state),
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
