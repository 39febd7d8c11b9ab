"""Put examples to a decider, and again with their options shuffled, and sum up its answers."""

import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.calibration.cases import DecisionCase, Origin
from ranker.calibration.reliability import auroc
from ranker.calibration.temperature import is_relative, outcome_scores
from ranker.decisions.answers import ChoiceAnswer, NoulAnswer, ScoreAnswer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Question, Request, as_text
from ranker.evaluation.examples import Example
from ranker.evaluation.measures import spearman
from ranker.evaluation.reports import (
    Run,
    excerpt,
    figure,
    guess_figures,
    mean,
    report,
    resampling_groups,
    score_figures,
)
from ranker.pipeline.ranker import Ranker

Decided = Sequence[tuple[Origin, Decision]]


def decide_all(requests: Sequence[Request], ranker: Ranker, progress: Callable[[], object] = lambda: None) -> Decided:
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
            state=example.request.state,
            question=example.request.questions[name],
            any_instructions=example.any_instructions,
            answer=decision.answers[name],
            outcome=outcome,
        )
        yield name, case


def reordered(examples: Sequence[Example], seed: int) -> list[Request]:
    """Return each example's request with every choice's options in another order."""
    requests = [example.request for example in examples]
    chance = random.Random(seed)
    if not any(isinstance(question, Choice) for request in requests for question in request.questions.values()):
        raise InputError(
            "--reorder shuffles the options of a choice, and there is none; nouls and levels have no order to vary"
        )

    def shuffled(question: Question) -> Question:
        if not isinstance(question, Choice):
            return question
        names = list(question.options)
        while names == list(question.options):
            chance.shuffle(names)
        return Choice(question.instructions, {name: question.options[name] for name in names})

    return [dataclasses.replace(one, questions={n: shuffled(q) for n, q in one.questions.items()}) for one in requests]


def decision_report(
    examples: Sequence[Example], decided: Decided, *, again: Decided = (), misses: int = 5
) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. `again` holds the decisions with options reordered, if they were asked."""
    by_name: dict[tuple[str, str], list[tuple[str, DecisionCase]]] = {}
    for example, (origin, decision) in zip(examples, decided, strict=True):
        for name, case in labelled_cases(example, origin, decision):
            by_name.setdefault((name, case.question.type), []).append((example.place, case))
    questions = [{"name": name, "type": type, **_question(cases, misses)} for (name, type), cases in by_name.items()]
    figures = {"states": len(examples), "questions": questions, "reorder": _reorder(decided, again) if again else None}
    return report("decision", [Run(origin, one.usage, one.scale) for origin, one in (*decided, *again)], figures)


def _question(placed: Sequence[tuple[str, DecisionCase]], misses: int) -> dict[str, Any]:
    every = [case for _, case in placed]
    cases = [case for case in every if case.outcome is not None]
    groups = resampling_groups([case.document for case in cases])
    guesses = [_guess(place, case) for place, case in placed if case.outcome is not None]
    figures = {"labels": len(cases)} | guess_figures(groups, guesses, misses, relative=is_relative(every[0].answer))
    if nouls := [case.answer.noul for case in cases if isinstance(case.answer, NoulAnswer)]:
        figures["scores"] = score_figures(groups, nouls, [case.outcome == "true" for case in cases], relative=False)
    if positions := [case.answer.score for case in cases if isinstance(case.answer, ScoreAnswer)]:
        levels = [int(str(case.outcome)) for case in cases]
        figures["spearman"] = figure(spearman, groups, positions, levels)
        figures["meanAbsoluteError"] = mean(groups, [abs(a - b) for a, b in zip(positions, levels, strict=True)])
    if len(every) > len(cases):
        fits: Any = [case.answer.fit for case in every if isinstance(case.answer, ChoiceAnswer)]
        in_scope, all_groups = [case.outcome is not None for case in every], resampling_groups([None] * len(every))
        figures["outOfScope"] = len(every) - len(cases)
        figures["fitAuroc"] = None if None in fits else figure(auroc, all_groups, fits, in_scope)
    return figures


def _guess(place: str, case: DecisionCase) -> dict[str, Any]:
    got, score = max(outcome_scores(case.answer).items(), key=lambda pair: pair[1])
    if isinstance(case.answer, NoulAnswer) and case.answer.noul == 0.5:
        got = "true"
    return {"place": place, "state": excerpt(as_text(case.state)), "expected": case.outcome, "got": got, "score": score}


def _reorder(decided: Decided, again: Decided) -> dict[str, Any]:
    groups, flips, shifts = [], [], []
    for number, ((_, first), (_, second)) in enumerate(zip(decided, again, strict=True)):
        for name, before in first.answers.items():
            if isinstance(before, ChoiceAnswer):
                after = second.choice(name)
                groups.append(str(number))
                flips.append(before.choice != after.choice)
                shifts.append(max(abs(score - after.scores[option]) for option, score in before.scores.items()))
    return {"choices": len(flips), "flips": sum(flips), "flipRate": mean(groups, flips), "largestShift": max(shifts)}
