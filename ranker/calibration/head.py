"""A linear head on a state's vector and a provider's own answer. Unlike a temperature, it can change a choice."""

import base64
import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ranker.base.errors import InputError
from ranker.calibration.cases import LabelledState
from ranker.calibration.held_out import held_out
from ranker.calibration.logistic import distribution, fit_signals, fit_softmax
from ranker.calibration.reliability import Floats, Mask, Places
from ranker.calibration.temperature import log_scores, with_probabilities
from ranker.decisions.answers import Answer
from ranker.decisions.questions import Choice, Question, as_text, outcomes

# Embedders bring a model's runtime with them, which a temperature does not need.
if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_STORED = np.dtype("<f4")
# Heads are stored for these vectors. What later versions changed serves a search, and a head does none.
_EMBEDDING_VERSION = 1
# These were settled with the `fast` preset, on rows of CLINC150 and AG News that no figure is reported on.
_L2 = 1 / 30
# What the provider's log-scores, the nearest mean and the regression count for before any label, and how firmly.
# With few labels the nearest mean is the better classifier, and with many close options the regression is.
_BLEND, _FIRMNESS = np.array([0.5, 3.0, 0.3]), np.array([10.0, 0.1, 3.0])
# An outcome without labels is left alone unless the provider chooses it for more than this share of the labelled rows.
_MOST_STRAYS = 0.1
_MOST_CONFUSIONS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    """logit = `own` × the provider's log-score + `weights` · (the vector, 1), for each of the `outcomes`."""

    outcomes: Sequence[str]
    own: float
    #: A row an outcome. Its last entry is the bias.
    weights: Floats
    #: For each outcome that had no label: what is taken off its log-odds.
    unlabelled: Mapping[str, float]

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or not set(self.unlabelled) < set(self.outcomes):
            raise ValueError("a head needs a row of weights for each outcome, and an outcome with labels")
        if not (all(map(math.isfinite, (self.own, *self.unlabelled.values()))) and np.isfinite(self.weights).all()):
            raise ValueError("a head needs finite weights")

    def __call__(self, vectors: Floats, log_scores: Floats) -> Floats:
        """Return a distribution for each row."""
        logits = self.own * log_scores + vectors @ self.weights[:, :-1].T + self.weights[:, -1]
        # The weights have only ever seen an outcome without labels be wrong. So it goes by the odds that the provider
        # gave it against the best of the others.
        labelled = np.array([outcome not in self.unlabelled for outcome in self.outcomes])
        odds = _margins(log_scores, labelled) - [self.unlabelled.get(outcome, 0.0) for outcome in self.outcomes]
        return distribution(np.where(labelled, logits, logits[:, labelled].max(axis=1, keepdims=True) + odds))

    def apply(self, answer: Answer, vector: Floats) -> Answer:
        """Return the answer for the state that `vector` stands for. The order of its options plays no part."""
        if len(vector) != self.weights.shape[1] - 1:
            raise InputError("the calibration's weights do not fit its embedder; fit it again with ranker calibrate")
        [shares] = self(vector[None], log_scores(answer, self.outcomes)[None])
        return with_probabilities(answer, self.outcomes, shares)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with each outcome's weights as little-endian float32 in base64."""
        rows = (base64.b64encode(row.astype(_STORED).tobytes()).decode() for row in self.weights)
        weights = dict(zip(self.outcomes, rows, strict=True))
        return {"own": self.own, "unlabelled": dict(self.unlabelled), "weights": weights}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Head":
        """Return the head in a stored calibration."""
        rows = [np.frombuffer(base64.b64decode(row, validate=True), _STORED) for row in stored["weights"].values()]
        return cls(tuple(stored["weights"]), stored["own"], np.array(rows, float), stored["unlabelled"])


class Learner:
    """One question's labelled states. Each description counts as one more example of its outcome.

    `log_scores` are the provider's for the first states. Unless it has answered them all, the head goes without it.
    """

    def __init__(self, embedder: "Embedder", cases: Sequence[LabelledState], log_scores: Floats, folds: Places) -> None:
        self._outcomes = list(outcomes(cases[0].question))
        described = _descriptions(cases[0].question)
        self._labels = np.array([self._outcomes.index(str(case.outcome)) for case in cases])
        self._folds = folds
        self._alone = len(log_scores) < len(cases)
        self._log_scores = np.zeros((len(cases), len(self._outcomes))) if self._alone else log_scores
        self._vectors = np.array([state_vector(embedder, case.state) for case in cases])
        self._described = np.array([self._outcomes.index(outcome) for outcome in described], dtype=np.intp)
        self._descriptions = [state_vector(embedder, text) for text in described.values()]
        # Leaving out folds a and b serves both the check of a and that of b.
        self._classifiers = functools.cache(self._fit_classifiers)

    def held_out(self) -> Floats:
        """Return each case's distribution from a head that saw nothing of its fold, not even for the blend."""

        def predict(_: object, unseen: Any) -> Floats:
            return self.head(frozenset(self._folds[unseen].tolist()))(self._vectors[unseen], self._log_scores[unseen])

        return held_out(self._folds, predict)

    def head(self, without: frozenset[int] = frozenset()) -> Head:
        """Return the head that is fitted on all but some folds."""
        seen, count = ~np.isin(self._folds, list(without)), len(self._outcomes)
        signals = np.dstack([self._log_scores] * 3)
        for fold in np.unique(self._folds[seen]).tolist():
            inside = self._folds == fold
            for place, weights in enumerate(self._classifiers(without | {fold}), 1):
                signals[inside, :, place] = self._vectors[inside] @ weights[:, :-1].T + weights[:, -1]
        own, *shares = fit_signals(signals[seen], np.eye(count)[self._labels[seen]], _BLEND, _FIRMNESS).tolist()
        weights = np.tensordot(shares, self._classifiers(without), 1)
        if self._alone:
            return Head(self._outcomes, 0.0, weights, {})
        labelled = np.isin(np.arange(count), self._labels[seen])
        leads = np.quantile(_margins(self._log_scores[seen], labelled), 1 - _MOST_STRAYS, axis=0).tolist()
        # Twice an outcome's lead on rows where it is wrong, so that those lose by as much as they had won.
        handicaps = {name: 2 * max(0.0, leads[at]) for at, name in enumerate(self._outcomes) if not labelled[at]}
        return Head(self._outcomes, own, weights, handicaps)

    def _fit_classifiers(self, without: frozenset[int]) -> Floats:
        """Return the weights of the nearest mean and of the regression, each with the bias as its last column."""
        seen, count = ~np.isin(self._folds, list(without)), len(self._outcomes)
        vectors = np.vstack([self._vectors[seen], *self._descriptions])
        labels = np.concatenate([self._labels[seen], self._described])
        if not len(labels):
            return np.zeros((2, count, vectors.shape[1] + 1))
        centre = vectors.mean(axis=0)
        centred, means = vectors - centre, np.zeros((count, len(centre)))
        # Some embedders crowd their vectors together. This is about 1 for the presets'.
        spread = float(np.sqrt((centred**2).sum(axis=1).mean())) or 1.0
        centred /= spread
        np.add.at(means, labels, centred)
        means /= np.maximum(1, np.bincount(labels, minlength=count))[:, None]
        lengths = (means**2).sum(axis=1)
        nearest = np.column_stack([means, -lengths / 2]) / (np.sqrt(lengths.mean()) or 1)
        regression = fit_softmax(np.column_stack([centred, np.ones(len(labels))]), labels, count, l2=_L2)
        both = np.array([nearest, regression], dtype=float)
        both[..., :-1] /= spread
        both[..., -1] -= both[..., :-1] @ centre
        return both


def comparison(names: Sequence[str], labels: Places, raw: Floats, scaled: Floats, learned: Floats) -> dict[str, Any]:
    """Return whether a head's held-out distributions beat a temperature's, and what the winner gets wrong.

    They are compared on the first rows, as many as the provider has answered.
    """
    asked = len(raw)
    errors = [((each[:asked] - np.eye(len(names))[labels[:asked]]) ** 2).sum(axis=1) for each in (scaled, learned)]
    before, without, with_head = (each.argmax(axis=1) == labels[: len(each)] for each in (raw, scaled, learned))
    gains = errors[0] - errors[1]
    # By a standard error, or a head that has learned nothing would be kept half of the time.
    kept = bool(gains.mean() > gains.std() / np.sqrt(asked) and with_head[:asked].sum() >= without.sum())
    chosen = zip(labels, (learned if kept else scaled).argmax(axis=1), strict=False)
    wrong = Counter((names[label], names[got]) for label, got in chosen if label != got)
    commonest = sorted(wrong, key=lambda pair: (-wrong[pair], pair))[:_MOST_CONFUSIONS]
    accuracy = {"before": before, "after": with_head if kept else without, "head": with_head}
    return {
        "kept": kept,
        "asked": asked,
        "accuracy": {name: float(right.mean()) for name, right in accuracy.items()},
        "brier": {"temperature": float(errors[0].mean()), "head": float(errors[1].mean())},
        "confusions": [{"expected": label, "got": got, "count": wrong[label, got]} for label, got in commonest],
        "unlabelled": [name for number, name in enumerate(names) if number not in labels],
    }


def state_vector(embedder: "Embedder", state: Any) -> Floats:
    """Return the unit vector of a state, or of the mean of its pieces."""
    vector = embedder.at(_EMBEDDING_VERSION).question(as_text(state)).astype(float)
    return np.asarray(vector / (np.linalg.norm(vector) or 1))


def vector_maker(embedder: "Embedder") -> str:
    """Return what stands for the vectors that a head was fitted on. It holds for no others."""
    which = embedder.at(_EMBEDDING_VERSION).fingerprint or embedder.spec.revision
    return f"{embedder.spec.name}@{which}, version {_EMBEDDING_VERSION}"


def _margins(log_scores: Floats, labelled: Mask) -> Floats:
    """Return how far each outcome's log-score is above the best of those that have labels."""
    return np.asarray(log_scores - log_scores[:, labelled].max(axis=1, keepdims=True))


def _descriptions(question: Question) -> dict[str, str]:
    texts = {name: as_text(about) for name, about in outcomes(question).items() if about is not None}
    if isinstance(question, Choice):
        return {n: n.replace("_", " ") + (f": {texts[n]}" if n in texts else "") for n in sorted(question.options)}
    return texts
