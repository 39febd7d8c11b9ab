"""Put typed questions as lettered options, in several orders, and combine what each order gave."""

import math
import string
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ranker.decisions.answers import Answer, softmax
from ranker.decisions.decider import Limits
from ranker.decisions.questions import Choice, Noul, Question, Request, as_text, outcomes
from ranker.decisions.reading import answer_from

LETTERS = string.ascii_uppercase
LIMITS = Limits(max_options=len(LETTERS), max_levels=len(LETTERS))
ASKING = "Answer with the letter of the best option."
#: How the answer is begun for the model, so that its next token is a letter.
CUE = "Answer:"
#: With less of the probability than this, the letters' shares are those of replies that the model would not give.
LEAST_MASS = 0.05


class Turn(NamedTuple):
    """One question in one order of its outcomes, of which the first is shown under A."""

    name: str
    order: Sequence[str]
    #: The part of the prompt that follows the state.
    rendering: str


class Poll:
    """A request's questions, each in so many rotations, evenly spread. With 0, each outcome has each letter once."""

    def __init__(self, request: Request, permutations: int) -> None:
        self._request = request
        self.turns: list[Turn] = []
        for name, question in request.questions.items():
            texts = listing(question)
            listed = list(texts)
            count = min(permutations or len(texts), len(texts))
            for shift in (turn * len(texts) // count for turn in range(count)):
                order = listed[shift:] + listed[:shift]
                lines = "".join(f"{LETTERS[at]}. {texts[outcome]}\n" for at, outcome in enumerate(order))
                self.turns.append(Turn(name, order, f"Question: {as_text(question.instructions)}\n{lines}{ASKING}"))

    def count(
        self, rows: Sequence[Sequence[float]], notes: Sequence[Mapping[str, Any]] = ()
    ) -> tuple[dict[str, Answer], dict[str, Any]]:
        """Return the answers and any explanations, from each turn's log-probabilities by letter and its `notes`."""
        answers, explanations = {}, {}
        for name, question in self._request.questions.items():
            own = [at for at, turn in enumerate(self.turns) if turn.name == name]
            log_scores = {at: dict(zip(self.turns[at].order, rows[at], strict=False)) for at in own}
            answers[name] = answer_from(question, combine(list(log_scores.values())))
            if self._request.explain:
                texts = listing(question)
                orders = [{**_explained(log_scores[at], texts), **(notes[at] if notes else {})} for at in own]
                explanations[name] = {"options": texts, "orders": orders}
        return answers, explanations


def listing(question: Question) -> dict[str, str]:
    """Return each outcome's text as first listed. Options go in name order, so that the caller's cannot matter."""
    if isinstance(question, Noul):
        return {"true": _line("Yes", question.true), "false": _line("No", question.false)}
    if isinstance(question, Choice):
        return {name: _line(name, question.options[name]) for name in sorted(question.options)}
    return {number: _line(level) for number, level in outcomes(question).items()}


def combine(log_scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Return the normalised mean of each order's log-scores, by outcome.

    A letter's own appeal adds to a log-score, so over all rotations it adds the same to every outcome.
    """
    means = [math.fsum(scores[outcome] for scores in log_scores) / len(log_scores) for outcome in log_scores[0]]
    return dict(zip(log_scores[0], softmax(means), strict=True))


def _explained(log_scores: Mapping[str, float], texts: Mapping[str, str]) -> dict[str, Any]:
    return {
        "letters": dict(zip(LETTERS, log_scores, strict=False)),
        "probabilities": combine([{outcome: log_scores[outcome] for outcome in texts}]),
        "letterMass": min(1.0, math.fsum(map(math.exp, log_scores.values()))),
    }


def _line(*parts: Any) -> str:
    # On one line, so that a description cannot pose as a further option.
    return " ".join(": ".join(as_text(part) for part in parts if part is not None).split())
