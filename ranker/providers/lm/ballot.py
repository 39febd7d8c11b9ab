"""Put a typed question as lettered options, in several orders, and combine what each order gave."""

import math
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from ranker.decisions.questions import Choice, Noul, Question, as_text
from ranker.providers.local.softmax import softmax

LETTERS = string.ascii_uppercase
#: How the answer is begun for the model, so that its next token is a letter.
CUE = "Answer:"
#: With less of the probability than this, the letters' shares are those of replies that the model would not give.
LEAST_MASS = 0.05

#: Outcomes as they are listed: the first is shown under A.
Order = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Ballot:
    """A question, and each outcome's text in the order of the first listing."""

    instructions: str
    texts: Mapping[str, str]

    @classmethod
    def of(cls, question: Question) -> "Ballot":
        """Return a question's ballot. Options go in name order, so that the caller's order cannot matter."""
        if isinstance(question, Noul):
            texts = {"true": _line("Yes", question.true), "false": _line("No", question.false)}
        elif isinstance(question, Choice):
            texts = {name: _line(name, question.options[name]) for name in sorted(question.options)}
        else:
            texts = {str(number): _line(level) for number, level in enumerate(question.levels)}
        return cls(as_text(question.instructions), texts)

    def orders(self, permutations: int) -> list[Order]:
        """Return that many rotations, evenly spread. With all of them (0), each outcome has each letter once."""
        outcomes = tuple(self.texts)
        count = min(permutations or len(outcomes), len(outcomes))
        shifts = (turn * len(outcomes) // count for turn in range(count))
        return [outcomes[shift:] + outcomes[:shift] for shift in shifts]

    def rendering(self, order: Order) -> str:
        """Return the part of the prompt that follows the state."""
        lines = "".join(f"{letter}. {self.texts[outcome]}\n" for letter, outcome in zip(LETTERS, order, strict=False))
        return f"Question: {self.instructions}\n{lines}Answer with the letter of the best option."


def combine(log_scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Return the normalised mean of each order's log-scores, by outcome.

    A letter's own appeal adds to a log-score, so over all rotations it adds the same to every outcome.
    """
    outcomes = list(log_scores[0])
    means = [math.fsum(scores[outcome] for scores in log_scores) / len(log_scores) for outcome in outcomes]
    return dict(zip(outcomes, softmax(means), strict=True))


def answer(question: Question, probabilities: Mapping[str, float]) -> Answer:
    """Return the answer that a distribution over a ballot's outcomes stands for."""
    if isinstance(question, Noul):
        return NoulAnswer(probabilities["true"])
    if isinstance(question, Choice):
        return ChoiceAnswer(probabilities={name: probabilities[name] for name in question.options})
    return ScoreAnswer.of(question.levels, (probabilities[str(number)] for number in range(len(question.levels))))


def explanation(ballot: Ballot, log_scores: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    """Return the option texts, and each order's letters and probabilities. Log-scores are held as listed."""
    orders = []
    for scores in log_scores:
        probabilities = combine([scores])
        orders.append(
            {
                "letters": dict(zip(LETTERS, scores, strict=False)),
                "probabilities": {outcome: probabilities[outcome] for outcome in ballot.texts},
                "letterMass": min(1.0, math.fsum(map(math.exp, scores.values()))),
            }
        )
    return {"options": dict(ballot.texts), "orders": orders}


def _line(*parts: Any) -> str:
    # On one line, so that a description cannot pose as a further option.
    return " ".join(": ".join(as_text(part) for part in parts if part is not None).split())
