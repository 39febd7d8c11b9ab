"""Decide, on cases that a fit did not see, whether its numbers may be called probabilities."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ranker.calibration.cases import digest
from ranker.calibration.reliability import Floats, Mask, Places, auroc, brier, ece, reliability_table, threshold_table

FOLDS = 5

_SIMULATIONS = 400
_NOISE_QUANTILE = 0.99
# The miscalibration that is put up with however many labels there are.
_TOLERATED_ECE = 0.05
# Where chance alone can give more than this, passing would prove little.
_MOST_NOISE = 0.2
_LEAST_AUROC = 0.55
# One-sided 1%.
_LEAST_Z = 2.33
_LEAST_KEPT = 10
_Z_95 = 1.96


def assign_folds(groups: Sequence[str]) -> Places:
    """Return each case's fold. A group stays whole, folds are near in size, and the cases' order plays no part."""
    sizes, filled, fold_of = Counter(groups), [0] * FOLDS, {}
    for group in sorted(sizes, key=lambda g: (-sizes[g], zlib.crc32(g.encode(errors="surrogatepass")), g)):
        fold = fold_of[group] = filled.index(min(filled))
        filled[fold] += sizes[group]
    return np.array([fold_of[group] for group in groups], dtype=np.intp)


def balanced_folds(groups: Sequence[str], labels: Places) -> Places:
    """Return each case's fold. A group stays whole, and each outcome's few labels are spread over the folds."""
    least: dict[str, int] = {}
    for group, label in zip(groups, labels.tolist(), strict=True):
        least[group] = min(label, least.get(group, label))
    dealt = sorted(least, key=lambda group: (least[group], digest(group)))
    fold_of = {group: place % FOLDS for place, group in enumerate(dealt)}
    return np.array([fold_of[group] for group in groups], dtype=np.intp)


def held_out(folds: Places, predict: Callable[[Mask, Mask], Floats]) -> Floats:
    """Return a row for every case, from `predict(fitted on, predicted)` with that case's fold left out."""
    parts = [predict(folds != fold, folds == fold) for fold in np.unique(folds)]
    return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def report(
    raw: Floats, predicted: Floats, labels: Places, folds: Places, precision: float, *, binary: bool, relative: bool
) -> dict[str, Any]:
    """Return the figures of the scores `raw`, and of the held-out distributions made from them, each a row a case."""

    def claims(scores: Floats) -> tuple[Floats, Mask]:
        """Return the number that a caller acts on, and whether it came true: yes, or else the best outcome."""
        return (scores[:, 1], labels == 1) if binary else (scores.max(axis=1), scores.argmax(axis=1) == labels)

    return {
        "labels": len(labels),
        "before": _figures(*claims(raw), relative=relative),
        "after": _figures(*claims(predicted), relative=False),
        "check": _check(raw, predicted, labels, folds, claims(predicted)),
        "threshold": _threshold(*claims(predicted), precision),
    }


def _figures(scores: Floats, came_true: Mask, *, relative: bool) -> dict[str, Any]:
    return {
        "auroc": auroc(scores, came_true),
        "brier": None if relative else brier(scores, came_true),
        "ece": None if relative else ece(scores, came_true),
        "reliability": None if relative else reliability_table(scores, came_true),
    }


def _check(raw: Floats, predicted: Floats, labels: Places, folds: Places, said: tuple[Floats, Mask]) -> dict[str, Any]:
    """A constant at the base rate is perfectly calibrated, so the scores must also be shown to carry information."""
    separation, z = _separation(raw, labels)
    error = ece(*said)
    noise = _noise(said[0])
    limit = math.hypot(noise, _TOLERATED_ECE)
    truth = np.eye(predicted.shape[1])[labels]
    base_rates = held_out(folds, lambda seen, unseen: np.tile(truth[seen].mean(axis=0), (unseen.sum(), 1)))
    faults = []
    if separation < _LEAST_AUROC or z < _LEAST_Z:
        faults.append(f"the scores do not tell the outcomes apart beyond chance (AUROC {separation:.2f})")
    elif ((predicted - truth) ** 2).sum() >= ((base_rates - truth) ** 2).sum():
        faults.append("the held-out Brier score is no better than that of the base rate")
    if error > limit:
        faults.append(f"the held-out ECE is {error:.3f}, over the limit of {limit:.3f}")
    elif noise > _MOST_NOISE:
        faults.append(f"there are too few labels to tell, since chance alone could give an ECE of {noise:.2f}")
    return {"passed": not faults, "faults": faults, "eceLimit": limit}


def _threshold(probabilities: Floats, came_true: Mask, precision: float) -> dict[str, Any] | None:
    """Return the lowest threshold that gives `precision`, with what it keeps, or None if none does.

    The precision must be both observed and predicted. Going by the observed alone would pick a lucky threshold.
    """
    for cut in threshold_table(probabilities, came_true, [step / 100 for step in range(100)]):
        value = cut.pop("threshold")
        kept = cut.pop("kept")
        if kept >= _LEAST_KEPT and min(cut["precision"], probabilities[probabilities >= value].mean()) >= precision:
            return {"value": value, **cut, "precisionInterval": _wilson(cut["precision"], kept)}
    return None


def _separation(scores: Floats, labels: Places) -> tuple[float, float]:
    """Return the mean AUROC of each outcome against the rest, and how many standard errors it is above chance."""
    areas, z = [], 0.0
    outcomes, counts = np.unique(labels, return_counts=True)
    for outcome, count in zip(outcomes, counts, strict=True):
        area = auroc(scores[:, outcome], labels == outcome)
        areas.append(0.5 if area is None else area)
        # Mann and Whitney's variance.
        z += (areas[-1] - 0.5) * math.sqrt(12 * count * (len(labels) - count) / (len(labels) + 1))
    # With k outcomes the sum's variance is k² / (k − 1), since the tests share their cases.
    return float(np.average(areas, weights=counts)), z * math.sqrt(len(outcomes) - 1) / len(outcomes)


def _noise(probabilities: Floats) -> float:
    """Return an ECE that these probabilities would seldom pass if they were exactly right."""
    random, ordered = np.random.default_rng(0), np.sort(probabilities)
    errors = [ece(ordered, random.random(len(ordered)) < ordered) for _ in range(_SIMULATIONS)]
    return float(np.quantile(errors, _NOISE_QUANTILE))


def _wilson(share: float, count: int) -> list[float]:
    pull = _Z_95**2 / count
    centre, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return [max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))]
