"""How well scores separate outcomes, and whether they can be read as probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]

BINS = 10
THRESHOLDS = tuple(step / 10 for step in range(1, 10))


def auroc(scores: ArrayLike, labels: ArrayLike) -> float | None:
    """Return the chance that a true case outscores a false one, ties counting half. None with one class."""
    values, truth = _paired(scores, labels)
    positives, negatives = truth.sum(), (1 - truth).sum()
    if not positives or not negatives:
        return None
    return float(((ranks(values) * truth).sum() - positives * (positives + 1) / 2) / (positives * negatives))


def ranks(values: ArrayLike) -> Floats:
    """Return each value's rank, from 1 for the lowest. Ties share their mean rank."""
    _, places, counts = np.unique(np.asarray(values, dtype=float), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places], dtype=float)


def brier(probabilities: ArrayLike, labels: ArrayLike) -> float:
    """Return the mean squared error of the probabilities (Brier 1950)."""
    values, truth = _paired(probabilities, labels)
    return float(np.mean((values - truth) ** 2))


def ece(probabilities: ArrayLike, labels: ArrayLike) -> float:
    """Return the expected calibration error over ten bins of equal width (Naeini et al. 2015)."""
    values, truth = _paired(probabilities, labels)
    return float(np.abs(np.bincount(_bins(values), values - truth)).sum() / len(values))


def reliability_table(probabilities: ArrayLike, labels: ArrayLike) -> list[dict[str, Any]]:
    """Return the bins of `ece` that are not empty, lowest first, as reports give them."""
    values, truth = _paired(probabilities, labels)
    table = []
    bins = _bins(values)
    for number in np.unique(bins).tolist():
        inside = bins == number
        means = {"predicted": float(values[inside].mean()), "observed": float(truth[inside].mean())}
        table.append({"low": number / BINS, "high": (number + 1) / BINS, "count": int(inside.sum()), **means})
    return table


def threshold_table(scores: ArrayLike, labels: ArrayLike, at: Sequence[float] = THRESHOLDS) -> list[dict[str, Any]]:
    """Return what keeping the scores at or above each threshold gives. A share of nothing is None."""
    values, truth = _paired(scores, labels)
    table = []
    for threshold in at:
        kept = truth[values >= threshold]
        cut = {"threshold": threshold, "kept": len(kept), "coverage": len(kept) / len(truth)}
        precision = float(kept.mean()) if len(kept) else None
        recall = float(kept.sum() / truth.sum()) if truth.any() else None
        table.append({**cut, "precision": precision, "recall": recall})
    return table


def _bins(values: Floats) -> Places:
    return np.minimum((values * BINS).astype(np.intp), BINS - 1)


def _paired(scores: ArrayLike, labels: ArrayLike) -> tuple[Floats, Floats]:
    return np.asarray(scores, dtype=float), np.asarray(labels, dtype=bool).astype(float)
