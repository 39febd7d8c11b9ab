"""Logistic regression by Newton's method, for the few features that a calibration has."""

import numpy as np
from numpy.typing import ArrayLike

from ranker.calibration.reliability import Floats

_MOST_STEPS = 100
_SETTLED = 1e-10


def sigmoid(values: ArrayLike) -> Floats:
    """Return 1 / (1 + exp(−x)), without overflow."""
    return np.asarray(np.exp(-np.logaddexp(0.0, -np.asarray(values, dtype=float))))


def fit_logistic(
    features: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None, l2: float = 1.0
) -> tuple[Floats, float]:
    """Return the coefficients and intercept that minimise Σ weight × log loss + l2 × |coefficients|² / 2.

    `features` has a row a case, and is not rescaled. Labels may be fractions. The intercept is not penalised.
    """
    rows, truth = np.asarray(features, dtype=float), np.asarray(labels, dtype=float)
    counts = np.ones_like(truth) if weights is None else np.asarray(weights, dtype=float)
    if rows.ndim != 2 or not truth.shape == counts.shape == (len(rows),) or not np.isfinite(rows).all():
        raise ValueError("give a row of finite features, a label and a weight for each case")
    if not 0 < counts @ truth < counts.sum():
        raise ValueError("the labels hold only one class")
    design = np.column_stack([rows, np.ones(len(rows))])
    penalty = np.append(np.full(rows.shape[1], float(l2)), 0.0)

    def loss(parameters: Floats) -> float:
        logits = design @ parameters
        return float(counts @ (np.logaddexp(0.0, logits) - truth * logits) + penalty @ parameters**2 / 2)

    parameters = np.zeros(design.shape[1])
    current = loss(parameters)
    for _ in range(_MOST_STEPS):
        predicted = sigmoid(design @ parameters)
        gradient = design.T @ (counts * (predicted - truth)) + penalty * parameters
        curvature = (design.T * (counts * predicted * (1 - predicted))) @ design + np.diag(penalty)
        step = np.linalg.lstsq(curvature, gradient, rcond=None)[0]
        # A whole step can overshoot where the classes are nearly separable.
        while (after := loss(parameters - step)) > current and np.abs(step).max() > _SETTLED:
            step = step / 2
        parameters, gain, current = parameters - step, current - after, after
        if gain < _SETTLED:
            break
    return parameters[:-1], float(parameters[-1])
