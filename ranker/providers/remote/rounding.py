"""Turn a service's rounded numbers into strict answers, and refuse those that rounding cannot explain."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ranker.base.checks import chance, finite
from ranker.base.errors import ReplyError
from ranker.decisions.answers import Answer, ScoreAnswer
from ranker.decisions.questions import Choice, Score, outcomes
from ranker.decisions.reading import in_order, read_answer

_HALF_STEP = 0.005
# However few the outcomes, services are known to miss a sum of 1 by this much.
_LEAST_SLACK = 0.05 + 1e-9


def distributed(question: Choice | Score, probabilities: Any, stated: Mapping[str, Any]) -> Answer:
    """Return the answer for a distribution. The `choice` or `score` that the service stated must agree."""
    given = [chance(value, "a probability") for value in in_order(question, probabilities)]
    error = _HALF_STEP if all(abs(value - round(value, 2)) < 1e-7 for value in given) else _HALF_STEP / 100
    exact = {"type": question.type, "probabilities": absorb(given, error)}
    answer = read_answer(question, exact | {"providerConfidence": stated.get("confidence")})
    if isinstance(answer, ScoreAnswer):
        top = len(given) - 1
        slack = _LEAST_SLACK + top * (error * len(given) / 2 + abs(math.fsum(given) - 1))
        if stated.get("score") is not None and abs(finite(stated["score"], "the score") - answer.score) > slack:
            raise ReplyError("its score is not what its probabilities give")
    elif (choice := stated.get("choice")) is not None:
        if not isinstance(choice, str) or choice not in outcomes(question):
            raise ReplyError("its choice is not one of the options offered")
        if max(given) - given[list(outcomes(question)).index(choice)] > 2 * error + 1e-9:
            raise ReplyError("its choice is not the option with the highest probability")
    return answer


def absorb(given: Sequence[float], error: float) -> Sequence[float]:
    """Return the distribution nearest to `given`, each of whose values may be off by `error`.

    Dividing by the sum would invent certainty: 0.60 beside 254 values that were rounded to 0.00 would
    become 1. Moving every value by the same amount keeps each within its rounding. This is the Euclidean
    projection onto the simplex (Held, Wolfe and Crowder, 1974).
    """
    excess = math.fsum(given) - 1
    if abs(excess) < 1e-9:
        return given
    # A zero cannot have been rounded up.
    could_be_off = sum(value > 0 for value in given) if excess > 0 else len(given)
    if abs(excess) > max(_LEAST_SLACK, could_be_off * error + 1e-9):
        raise ReplyError(f"its probabilities sum to {excess + 1:.4g}, not 1")
    shift = total = 0.0
    for count, value in enumerate(sorted(given, reverse=True), 1):
        total += value
        if value > (total - 1) / count:
            shift = (total - 1) / count
    return [min(1.0, max(0.0, value - shift)) for value in given]
