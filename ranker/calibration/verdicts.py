"""Rescale a verdict's three probabilities: one temperature, and a bias for yes and for no.

How often a document is silent differs far more between uses than anything else, which a temperature alone
cannot follow (bias-corrected temperature scaling; Alexandari, Kundaje and Shrikumar 2020).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ranker.base.judgment import OUTCOMES, Chances, Outcome
from ranker.calibration.cases import Origin
from ranker.calibration.curve import FLOOR
from ranker.calibration.reliability import Floats
from ranker.calibration.temperature import distribution

_STEPS, _LEAST_SLOPE = 100, 1e-3


@dataclass(frozen=True, slots=True, kw_only=True)
class VerdictCase:
    """One claim over a text with at least one block."""

    origin: Origin
    document: str | None
    claim: str
    chances: Chances
    outcome: Outcome


@dataclass(frozen=True, slots=True, kw_only=True)
class VerdictScaling:
    """Divides log-probabilities by `temperature`, then moves those of yes and no against that of unstated."""

    temperature: float
    yes: float
    no: float

    def __post_init__(self) -> None:
        if not 0 < self.temperature < math.inf or not math.isfinite(self.yes + self.no):
            raise ValueError("a scaling needs a positive temperature and finite biases")

    def __call__(self, probabilities: Floats) -> Floats:
        """Return a distribution along the last axis."""
        return distribution(np.log(probabilities + FLOOR) / self.temperature + [self.yes, self.no, 0.0])

    def apply(self, chances: Chances) -> Chances:
        return dict(zip(OUTCOMES, self(np.array([chances[name] for name in OUTCOMES])).tolist(), strict=True))


def fit_scaling(probabilities: Floats, labels: NDArray[np.intp]) -> VerdictScaling:
    """Return the scaling under which the labels, each a column of its row, are likeliest."""
    # One case's worth of doubt, spread over all, keeps an outcome that no label has from becoming impossible.
    doubt = 1 / (len(labels) + 1)
    truth = (1 - doubt) * np.eye(3)[labels] + doubt / 3
    biases = np.broadcast_to(np.eye(3)[:, :2], (len(labels), 3, 2))
    features = np.concatenate([np.log(probabilities + FLOOR)[:, :, None], biases], axis=2)

    def loss(values: Floats) -> float:
        return float(-(truth * np.log(distribution(features @ values) + 1e-300)).sum())

    values = np.zeros(3)
    for _ in range(_STEPS):
        predicted = distribution(features @ values)
        centred = features - np.einsum("nc,ncf->nf", predicted, features)[:, None]
        curvature = np.einsum("nc,ncf,ncg->fg", predicted, centred, centred)
        step = np.linalg.lstsq(curvature, np.einsum("nc,ncf->f", predicted - truth, features), rcond=None)[0]
        # Newton's whole step can overshoot.
        while loss(values - step) > loss(values) and np.abs(step).max() > 1e-9:
            step = step / 2
        values = values - step
        if np.abs(step).max() < 1e-8:
            break
    if values[0] < _LEAST_SLOPE:
        # The scores point the wrong way or none, so only the share of each outcome is left.
        shares = np.log(truth.mean(axis=0))
        values = np.array([_LEAST_SLOPE, *(shares[:2] - shares[2])])
    return VerdictScaling(temperature=1 / float(values[0]), yes=float(values[1]), no=float(values[2]))
