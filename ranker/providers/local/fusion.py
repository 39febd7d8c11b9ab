"""Turn models' raw signals into scores from 0 to 1, with the weights that `benchmarks.fit` wrote."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ranker.base.judgment import Chances
from ranker.calibration.logistic import sigmoid

Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]
Signals = Mapping[str, Numbers]
#: A weight for each named signal, and optionally a "bias".
Weights = Mapping[str, float]

#: Raised whenever the same signals would give other scores, since a calibration holds for those it was fitted on.
SCORES_VERSION = 2

FITS_FILE = Path(__file__).with_name("fits.json")


@dataclass(frozen=True, slots=True)
class Fit:
    """The fitted parameters of one cascade for one kind of unit."""

    #: After each stage: how the signals so far add up to a block's merit. Only differences in merit matter.
    merit: tuple[Weights, ...]
    #: The log-odds that the text answers, from its best block's signals. The number of blocks plays no part.
    #: None for the sentences of judged blocks, which can be no likelier to answer than the best of those.
    answered: Weights | None
    #: The log-odds that a block is right, given that the text answers.
    share: Weights
    #: With a reader: the log-odds of yes against no, given that a block is not silent.
    side: Weights | None = None

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Fit":
        return cls(tuple(values["merit"]), values["answered"], values["share"], values.get("side"))

    def to_dict(self) -> dict[str, Any]:
        values = {"merit": self.merit, "answered": self.answered, "share": self.share}
        return values | ({"side": self.side} if self.side else {})


@functools.cache
def shipped_fits() -> dict[str, dict[str, Fit]]:
    """Return the fits by preset, and then by unit."""
    stored = json.loads(FITS_FILE.read_bytes())
    return {preset: {unit: Fit.from_dict(fit) for unit, fit in units.items()} for preset, units in stored.items()}


def weigh(weights: Weights, signals: Signals) -> Numbers:
    """Return each block's weighted sum of signals."""
    total = np.full(len(next(iter(signals.values()))), weights.get("bias", 0), dtype=float)
    for name, weight in weights.items():
        if name != "bias":
            total += weight * signals[name]
    return total


def best_first(merit: Numbers, pointers: Flags) -> NDArray[np.intp]:
    """Return the blocks' indices by merit, with pointers last: they cannot be the answer."""
    return np.lexsort((-merit, pointers))


def standing(merit: Numbers, pointers: Flags) -> Signals:
    """Return how far each block is behind the best, and how closely the best is contested."""
    gap = np.minimum(merit - merit[best_first(merit, pointers)[0]], 0)
    rivals = np.log(max(1.0, float(np.exp(gap[~pointers]).sum())))
    return {"gap": gap, "rivals": np.full(len(gap), rivals)}


def nouls(fit: Fit, signals: Signals, pointers: Flags) -> tuple[Numbers, float, float]:
    """Return each block's score, `answered`, and the chance that the best block is right if the text answers.

    `answered` is read off the best block, which therefore scores just that. Another gets as much of it as it is
    likely to be right beside the best. The sentences of judged blocks share out their best block's score.
    """
    merit = weigh(fit.merit[-1], signals)
    best = best_first(merit, pointers)[0]
    shares = sigmoid(weigh(fit.share, standing(merit, pointers)))
    if fit.answered is None:
        answered = float(np.exp(signals["parent"].max()))
        return answered * shares, answered, 1.0
    answered = float(sigmoid(weigh(fit.answered, settled(signals)))[best])
    return answered * (shares / shares[best]), answered, float(shares[best])


def chances(fit: Fit, signals: Signals, pointers: Flags) -> tuple[dict[int, Chances], Chances | None]:
    """Return what each block that the reader read says, and what they say together: silence is 1 - `answered`."""
    if fit.answered is None or fit.side is None:
        return {}, None
    read, merit = np.flatnonzero(~np.isnan(signals["side"])), weigh(fit.merit[-1], signals)
    best, whole = best_first(merit, pointers)[0], settled(signals)
    own, shared = (
        (sigmoid(weigh(fit.answered, one)), sigmoid(np.nan_to_num(weigh(fit.side, one)))) for one in (signals, whole)
    )
    # A block that was sure by itself keeps its own reading, so that a conflict still shows.
    stated, yes = np.where(own[0] < 0.5, shared, own)
    each = {int(at): _three(stated[at], yes[at]) for at in read}
    # Each block speaks as loudly as it is likely to be the right one.
    voices = np.exp(merit[read] - merit[read].max())
    return each, _three(shared[0][best], voices @ shared[1][read] / voices.sum())


def settled(signals: Signals) -> Signals:
    """Return the signals with the reading of two passages together, if there was one, in the place of their own."""
    return {**signals, "verdict": signals["joint"], "side": signals["joint_side"]} if "joint" in signals else signals


def _three(stated: float, yes: float) -> Chances:
    return {"yes": float(stated * yes), "no": float(stated * (1 - yes)), "unstated": float(1 - stated)}
