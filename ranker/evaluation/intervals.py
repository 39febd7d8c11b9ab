"""Figures with 95% bootstrap intervals, in the form that reports give them."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ranker.calibration.reliability import Floats, auroc, brier, ece, reliability_table, threshold_table

#: `value`, `low` and `high`. None stands for a figure that the data cannot give.
Figure = dict[str, float] | None

_RESAMPLES, _LEAST_RESAMPLES = 1000, 200
# Past this many cases drawn in all, fewer resamples are taken.
_MOST_DRAWN = 10_000_000
# Drawing from fewer documents than this says little about their spread.
_LEAST_DOCUMENTS = 10


def resampling_groups(documents: Sequence[str | None]) -> list[str]:
    """Return what is drawn together for each case: its document, or with few documents, the case alone."""
    if None not in documents and len(set(documents)) >= _LEAST_DOCUMENTS:
        return list(map(str, documents))
    return list(map(str, range(len(documents))))


def figure(
    statistic: Callable[..., float | None], groups: Sequence[str], *columns: ArrayLike, recentred: bool = False
) -> Figure:
    """Return `statistic` of the columns, with its percentile interval when whole groups are drawn anew.

    `recentred` is for a statistic that resampling itself inflates, whose interval could else miss its value.
    """
    arrays = [np.asarray(column, dtype=float) for column in columns]
    value = statistic(*arrays) if len(groups) else None
    if value is None:
        return None
    numbers: dict[str, int] = {}
    member = np.array([numbers.setdefault(group, len(numbers)) for group in groups])
    random, places, drawn = np.random.default_rng(0), np.arange(len(member)), []
    for _ in range(min(_RESAMPLES, max(_LEAST_RESAMPLES, _MOST_DRAWN // len(member)))):
        times = np.bincount(random.integers(len(numbers), size=len(numbers)), minlength=len(numbers))
        chosen = np.repeat(places, times[member])
        if (result := statistic(*(array[chosen] for array in arrays))) is not None:
            drawn.append(result)
    low, middle, high = np.quantile(drawn, [0.025, 0.5, 0.975]).tolist()
    if recentred:
        low, high = max(0.0, low - middle + value), min(1.0, high - middle + value)
    return {"value": value, "low": low, "high": high}


def mean(groups: Sequence[str], values: ArrayLike) -> Figure:
    """Return the mean of `values` as a figure."""
    return figure(_mean, groups, values)


def score_figures(groups: Sequence[str], scores: ArrayLike, labels: ArrayLike, *, relative: bool) -> dict[str, Any]:
    """Return how well the scores separate the labels and, unless relative, how they fare as probabilities."""
    probabilities = bool(groups) and not relative
    return {
        "cases": len(groups),
        "positives": int(np.count_nonzero(labels)),
        "auroc": figure(auroc, groups, scores, labels),
        "brier": figure(brier, groups, scores, labels) if probabilities else None,
        "ece": figure(ece, groups, scores, labels, recentred=True) if probabilities else None,
        "thresholds": list(map(dataclasses.asdict, threshold_table(scores, labels))) if probabilities else None,
        "reliability": list(map(dataclasses.asdict, reliability_table(scores, labels))) if probabilities else None,
    }


def _mean(values: Floats) -> float:
    return float(values.mean())
