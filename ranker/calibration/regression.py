"""Multinomial logistic regression on vectors, which have too many features for Newton's method."""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[np.floating]

_MOST_STEPS = 100
_REMEMBERED_STEPS = 8
# A step that gains less than this share of the loss changes next to no choice.
_SETTLED = 1e-4


def fit_softmax(features: _Array, labels: NDArray[np.intp], outcomes: int, *, l2: float) -> _Array:
    """Return the weights, a row an outcome, that minimise Σ log loss + l2 × |weights|² / 2."""
    rows, cases = features.astype(np.float32), np.arange(len(labels))

    def loss(weights: _Array) -> tuple[float, _Array]:
        logits = rows @ weights.T
        logits -= logits.max(axis=1, keepdims=True)
        errors = np.exp(logits)
        totals = errors.sum(axis=1)
        value = (np.log(totals) - logits[cases, labels]).sum(dtype=float) + l2 * np.vdot(weights, weights) / 2
        errors /= totals[:, None]
        errors[cases, labels] -= 1
        return float(value), errors.T @ rows + l2 * weights

    return minimise(loss, np.zeros((outcomes, rows.shape[1]), np.float32))


def minimise(loss: Callable[[_Array], tuple[float, _Array]], point: _Array, *, settled: float = _SETTLED) -> _Array:
    """Return where a convex `loss`, which gives its value and gradient, is least. It is L-BFGS (Nocedal 1980)."""
    value, gradient = loss(point)
    history: deque[tuple[_Array, _Array, float]] = deque(maxlen=_REMEMBERED_STEPS)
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
