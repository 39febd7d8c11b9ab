"""Measures of one ranking, defined as trec_eval defines them, and rank correlation.

`gains` is each ranked item's relevance, best first. `judged` is the relevance of every item that was judged.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ranker.calibration.reliability import ranks


def first_right(gains: Sequence[int]) -> int | None:
    """Return the rank of the first relevant item, from 1, or None if there is none."""
    return next((rank for rank, gain in enumerate(gains, 1) if gain > 0), None)


def success(gains: Sequence[int], depth: int | None) -> float:
    """Return 1 if a relevant item is among the first `depth`. At depth 1 its mean is Hit@1."""
    return float(first_right(gains[:depth]) is not None)


def reciprocal_rank(gains: Sequence[int]) -> float:
    """Return 1 / the rank of the first relevant item, or 0. Its mean is MRR."""
    return 1 / (first_right(gains) or math.inf)


def average_precision(gains: Sequence[int], judged: Iterable[int]) -> float:
    """Return the mean precision at each relevant item, where one that was not ranked counts 0. Its mean is MAP."""
    found = [rank for rank, gain in enumerate(gains, 1) if gain > 0]
    return sum(count / rank for count, rank in enumerate(found, 1)) / max(1, _relevant(judged))


def recall(gains: Sequence[int], judged: Iterable[int], depth: int) -> float:
    """Return the share of the relevant items that is among the first `depth`."""
    return _relevant(gains[:depth]) / max(1, _relevant(judged))


def ndcg(gains: Sequence[int], judged: Iterable[int], depth: int) -> float:
    """Return discounted gain as a share of the best possible (Järvelin and Kekäläinen 2002), with linear gain."""
    ideal = _discounted(sorted(judged, reverse=True)[:depth])
    return _discounted(gains[:depth]) / ideal if ideal else 0.0


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return the correlation of the ranks, or None if either side is constant."""
    sides = ranks(first), ranks(second)
    return float(np.corrcoef(*sides)[0, 1]) if all(np.ptp(side) for side in sides) else None


def _relevant(gains: Iterable[int]) -> int:
    return sum(gain > 0 for gain in gains)


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1) if gain > 0)
