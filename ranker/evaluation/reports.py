"""What all reports share: who was measured and at what cost, figures with 95% bootstrap intervals, and misses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ranker.base.judgment import SCALES, Scale, Usage
from ranker.calibration.cases import Origin, one_origin
from ranker.calibration.reliability import auroc, brier, ece, reliability_table, threshold_table

#: `value`, `low` and `high`. None stands for a figure that the data cannot give.
Figure = dict[str, float] | None

_RESAMPLES, _LEAST_RESAMPLES = 1000, 200
# Past this many cases drawn in all, fewer resamples are taken.
_MOST_DRAWN = 10_000_000
# Drawing from fewer documents than this says little about their spread.
_LEAST_DOCUMENTS = 10
_SHOWN_CHARS = 300


class Run(NamedTuple):
    """Who answered one row of labelled data, and what that took."""

    origin: Origin
    usage: Usage
    scale: Scale | None = None
    #: False if there was nothing to read, so that no model could say what it is.
    reached: bool = True


def report(kind: str, runs: Sequence[Run], figures: Mapping[str, Any]) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. Its scale is the weakest of any run."""
    head = {"kind": kind, **one_origin([run.origin for run in runs if run.reached] or [runs[0].origin]).to_dict()}
    if scales := [run.scale for run in runs if run.scale]:
        head["scale"] = min(scales, key=SCALES.index)
    return {**head, **figures, "usage": sum((run.usage for run in runs), Usage()).to_dict()}


def guess_figures(
    groups: Sequence[str], guesses: Sequence[dict[str, Any]], misses: int, *, relative: bool = False
) -> dict[str, Any]:
    """Return the accuracy of guesses, each with `expected`, `got` and `score`, and the surest of the wrong ones."""
    right = [guess["got"] == guess["expected"] for guess in guesses]
    wrong = sorted((guess for guess in guesses if guess["got"] != guess["expected"]), key=lambda guess: -guess["score"])
    scores = score_figures(groups, [guess["score"] for guess in guesses], right, relative=relative)
    return {"accuracy": mean(groups, right), "scores": scores, "misses": wrong[:misses]}


def excerpt(text: str | None) -> str | None:
    """Return the start of a text, enough to recognise it by."""
    return text if text is None or len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "…"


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
    return figure(lambda drawn: float(drawn.mean()), groups, values)


def score_figures(groups: Sequence[str], scores: ArrayLike, labels: ArrayLike, *, relative: bool) -> dict[str, Any]:
    """Return how well the scores separate the labels and, unless relative, how they fare as probabilities."""
    probabilities = bool(groups) and not relative
    return {
        "cases": len(groups),
        "positives": int(np.count_nonzero(labels)),
        "auroc": figure(auroc, groups, scores, labels),
        "brier": figure(brier, groups, scores, labels) if probabilities else None,
        "ece": figure(ece, groups, scores, labels, recentred=True) if probabilities else None,
        "thresholds": threshold_table(scores, labels) if probabilities else None,
        "reliability": reliability_table(scores, labels) if probabilities else None,
    }
