"""A rising curve from a score to a probability: Platt scaling, over a choice of how the score is read."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ranker.calibration.logistic import fit_logistic, sigmoid
from ranker.calibration.reliability import Floats

#: Added before taking a logarithm, since services round their probabilities to exactly 0 and 1.
FLOOR = 1e-6
LEAST_SLOPE = 1e-3

_MOST_LOGIT = 30.0
_WEAK_PENALTY = 0.1
# A later reading must make the labels this much likelier, in nats, so that noise alone seldom picks it.
_EVIDENCE = 2.0


def _logit(scores: Floats) -> Floats:
    inside = np.clip(scores, 0, 1)
    return np.log(inside + FLOOR) - np.log(1 - inside + FLOOR)


_READINGS: dict[str, Callable[[Floats], Floats]] = {"logit": _logit, "linear": np.asarray, "asinh": np.arcsinh}


@dataclass(frozen=True, slots=True, kw_only=True)
class Curve:
    """sigmoid(slope × reading(score) + intercept). Two parameters are what a few hundred labels can settle."""

    reading: str
    slope: float
    intercept: float

    def __post_init__(self) -> None:
        if self.reading not in _READINGS or not 0 < self.slope < math.inf or not math.isfinite(self.intercept):
            raise ValueError("a curve needs a known reading, a positive slope and a finite intercept")

    def __call__(self, scores: ArrayLike) -> Floats:
        logits = self.slope * _READINGS[self.reading](np.asarray(scores, dtype=float)) + self.intercept
        return sigmoid(np.clip(logits, -_MOST_LOGIT, _MOST_LOGIT))

    def keeping_order(self, scores: Sequence[float]) -> list[float]:
        """Return the scores' probabilities, with scores that differ still differing where the curve is flat."""
        distinct = sorted(set(scores), reverse=True)
        mapped, above = {}, 1.0
        for score, probability in zip(distinct, self(distinct).tolist(), strict=True):
            mapped[score] = above = min(probability, math.nextafter(above, 0))
        return [mapped[score] for score in scores]


def fit_curve(scores: Floats, labels: Floats, readings: Sequence[str]) -> Curve:
    """Return the likeliest rising curve, preferring the first of `readings`."""
    # Platt (1999) softens the labels by one case a class, which keeps separable data from giving certainty.
    positives = labels.sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (len(labels) - positives + 2))

    def loss(curve: Curve) -> float:
        predicted = curve(scores)
        handicap = 0 if curve.reading == readings[0] else _EVIDENCE
        return handicap - float(targets @ np.log(predicted) + (1 - targets) @ np.log1p(-predicted))

    return min((_fit(scores, targets, reading) for reading in readings), key=loss)


def _fit(scores: Floats, targets: Floats, reading: str) -> Curve:
    values = _READINGS[reading](scores)
    centre, spread = float(values.mean()), float(values.std()) if np.ptp(values) else 1.0
    coefficients, intercept = fit_logistic((values[:, None] - centre) / spread, targets, l2=_WEAK_PENALTY)
    slope = float(coefficients[0])
    if slope < LEAST_SLOPE:
        # Scores that point the wrong way earn the base rate. Turning them round would turn the ranking round.
        slope = LEAST_SLOPE
        intercept = math.log(targets.mean() / (1 - targets.mean()))
    return Curve(reading=reading, slope=slope / spread, intercept=intercept - slope * centre / spread)
