"""Fit models whose log-odds are linear in their weights. One optimiser serves them all."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ranker.calibration.reliability import Floats, Places

_MOST_STEPS = 200
_REMEMBERED_STEPS = 8


def sigmoid(values: ArrayLike) -> Floats:
    """Return 1 / (1 + exp(−x)), without overflow."""
    return np.asarray(np.exp(-np.logaddexp(0.0, -np.asarray(values, dtype=float))))


def distribution(logits: Floats) -> Floats:
    """Return probabilities in proportion to exp(logit), along the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def fit_signals(signals: Floats, truth: Floats, prior: Floats, firmness: Floats | float = 0.0) -> Floats:
    """Return the likeliest weight of each signal, given as cases by outcomes by signals (McFadden 1974).

    `truth` has each outcome's share of each case. To move a weight from its `prior` costs firmness × distance² / 2.
    """

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, errors = _log_loss(signals @ weights, truth)
        away = weights - prior
        return value + float((firmness * away**2).sum()) / 2, np.tensordot(errors, signals, 2) + firmness * away

    return _minimise(loss, prior, settled=1e-12)


def fit_logistic(
    features: ArrayLike, labels: ArrayLike, *, weights: ArrayLike = 1.0, l2: float = 1.0
) -> tuple[Floats, float]:
    """Return the coefficients and intercept for a row of features a case. Labels may be fractions."""
    true = np.asarray(labels, dtype=float)
    rows = np.column_stack([features, np.ones(len(true))])
    truth = np.array([1 - true, true]) * np.asarray(weights)
    # The intercept is not penalised.
    firmness = np.append(np.full(rows.shape[1] - 1, l2), 0.0)
    fitted = fit_signals(np.stack([0 * rows, rows], axis=1), truth.T, 0 * firmness, firmness)
    return fitted[:-1], float(fitted[-1])


def fit_softmax(features: Floats, labels: Places, outcomes: int, *, l2: float) -> Floats:
    """Return the weights, a row an outcome, that minimise Σ log loss + l2 × |weights|² / 2."""
    rows = features.astype(np.float32)
    truth = np.eye(outcomes, dtype=np.float32)[labels]

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, errors = _log_loss(rows @ weights.T, truth)
        return value + l2 * float(np.vdot(weights, weights)) / 2, errors.T @ rows + l2 * weights

    # A step that gains less than this share of the loss changes next to no choice.
    return _minimise(loss, np.zeros((outcomes, rows.shape[1]), np.float32), settled=1e-4)


def _log_loss(logits: Floats, truth: NDArray[np.floating]) -> tuple[float, Floats]:
    """Return the loss, and its gradient in the logits."""
    shifted = logits - logits.max(axis=1, keepdims=True)
    weights = np.exp(shifted)
    totals = weights.sum(axis=1, keepdims=True)
    loss = (truth * (np.log(totals) - shifted)).sum(dtype=float)
    return float(loss), weights * (truth.sum(axis=1, keepdims=True) / totals) - truth


def _minimise(loss: Callable[[Floats], tuple[float, Floats]], point: NDArray[Any], settled: float) -> Floats:
    """Return where a convex `loss`, which gives its value and gradient, is least. It is L-BFGS (Nocedal 1980)."""
    value, gradient = loss(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_REMEMBERED_STEPS)
    scale = 1 / max(1.0, float(np.linalg.norm(gradient)))
    for _ in range(_MOST_STEPS):
        step, shares = gradient.copy(), []
        for moved, turned, curvature in reversed(history):
            shares.append(float(np.vdot(moved, step)) / curvature)
            step -= shares[-1] * turned
        step *= scale
        for (moved, turned, curvature), share in zip(history, reversed(shares), strict=True):
            step += (share - float(np.vdot(turned, step)) / curvature) * moved
        while (after := loss(point - step))[0] > value and np.abs(step).max() > 1e-7:
            step /= 2
        turned, gain = gradient - after[1], value - after[0]
        point, (value, gradient), curvature = point - step, after, float(np.vdot(step, turned))
        if curvature <= 0 or (history and gain <= settled * value):
            break
        history.append((step, turned, curvature))
        scale = curvature / float(np.vdot(turned, turned))
    return point
