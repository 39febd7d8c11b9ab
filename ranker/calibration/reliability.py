"""How well scores separate outcomes, and whether they can be read as probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]

BINS = 10
THRESHOLDS = tuple(step / 10 for step in range(1, 10))


@dataclass(frozen=True, slots=True)
class Bin:
    """The scores from `low` up to `high`: their count, their mean, and the share that came true."""

    low: float
    high: float
    count: int
    predicted: float
    observed: float


@dataclass(frozen=True, slots=True)
class Cut:
    """What keeping scores at or above `threshold` gives. A share of nothing is None."""

    threshold: float
    kept: int
    #: The share of all cases that is kept.
    coverage: float
    #: The share of the kept that is true.
    precision: float | None
    #: The share of the true that is kept.
    recall: float | None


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


def reliability_table(probabilities: ArrayLike, labels: ArrayLike) -> list[Bin]:
    """Return the bins of `ece` that are not empty, lowest first."""
    values, truth = _paired(probabilities, labels)
    bins = {number: inside for number in range(BINS) if (inside := _bins(values) == number).any()}
    return [
        Bin(n / BINS, (n + 1) / BINS, int(inside.sum()), float(values[inside].mean()), float(truth[inside].mean()))
        for n, inside in bins.items()
    ]


def threshold_table(scores: ArrayLike, labels: ArrayLike, thresholds: Sequence[float] = THRESHOLDS) -> list[Cut]:
    """Return the precision, coverage and recall at each threshold."""
    values, truth = _paired(scores, labels)
    cuts = []
    for threshold in thresholds:
        kept = truth[values >= threshold]
        precision = float(kept.mean()) if len(kept) else None
        recall = float(kept.sum() / truth.sum()) if truth.any() else None
        cuts.append(Cut(threshold, len(kept), len(kept) / len(truth), precision, recall))
    return cuts


def _bins(values: Floats) -> Places:
    return np.minimum((values * BINS).astype(np.intp), BINS - 1)


def _paired(scores: ArrayLike, labels: ArrayLike) -> tuple[Floats, Floats]:
    return np.asarray(scores, dtype=float), np.asarray(labels, dtype=bool).astype(float)
