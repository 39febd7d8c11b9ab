"""Fit a head: two classifiers of the vectors, blended with the provider's own answer as held-out rows bear out."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ranker.calibration.cases import digest
from ranker.calibration.head import Head, margins, state_vector
from ranker.calibration.held_out import FOLDS, Places, held_out
from ranker.calibration.regression import fit_softmax, minimise
from ranker.calibration.reliability import Floats
from ranker.calibration.temperature import distribution
from ranker.decisions.questions import Choice, Noul, Question, as_text
from ranker.models.embedder import Embedder

# These were settled with the `fast` preset, on rows of CLINC150 and AG News that no figure is reported on.
_L2 = 1 / 30
# What the provider's log-scores, the nearest mean and the regression count for before any label, and how firmly.
# With few labels the nearest mean is the better classifier, and with many close options the regression is.
_BLEND, _FIRMNESS = np.array([0.5, 3.0, 0.3]), np.array([10.0, 0.1, 3.0])
# An outcome without labels is left alone unless the provider chooses it for more than this share of the labelled rows.
_MOST_STRAYS = 0.1


def balanced_folds(groups: Sequence[str], labels: Places) -> Places:
    """Return each case's fold. A group stays whole, and each outcome's few labels are spread over the folds."""
    least: dict[str, int] = {}
    for group, label in zip(groups, labels.tolist(), strict=True):
        least[group] = min(label, least.get(group, label))
    dealt = sorted(least, key=lambda group: (least[group], digest(group)))
    fold_of = {group: place % FOLDS for place, group in enumerate(dealt)}
    return np.array([fold_of[group] for group in groups], dtype=np.intp)


class Learner:
    """One question's labelled states. Each description counts as one more example of its outcome."""

    def __init__(
        self,
        embedder: Embedder,
        question: Question,
        outcomes: Sequence[str],
        states: Sequence[Any],
        log_scores: Floats,
        labels: Places,
        folds: Places,
    ) -> None:
        self._outcomes, self._log_scores, self._labels, self._folds = outcomes, log_scores, labels, folds
        described = _descriptions(question)
        self._vectors = np.array([state_vector(embedder, state) for state in states])
        self._described = np.array([outcomes.index(outcome) for outcome in described], dtype=np.intp)
        self._descriptions = [state_vector(embedder, text) for text in described.values()]
        # Leaving out folds a and b serves both the check of a and that of b.
        self._classifiers = functools.cache(self._fit_classifiers)

    def held_out(self) -> Floats:
        """Return each case's distribution from a head that saw nothing of its fold, not even for the blend."""
        return held_out(
            self._folds,
            lambda _, unseen: self.head(frozenset(self._folds[unseen].tolist()))(
                self._vectors[unseen], self._log_scores[unseen]
            ),
        )

    def head(self, without: frozenset[int] = frozenset()) -> Head:
        """Return the head that is fitted on all but some folds."""
        seen = ~np.isin(self._folds, list(without))
        signals, labels = [], []
        for fold in np.unique(self._folds[seen]).tolist():
            inside, classifiers = self._folds == fold, self._classifiers(without | {fold})
            logits = [self._vectors[inside] @ weights[:, :-1].T + weights[:, -1] for weights in classifiers]
            signals.append(np.stack([self._log_scores[inside], *logits], axis=-1))
            labels.append(self._labels[inside])
        own, *shares = _blend(np.concatenate(signals), np.concatenate(labels)).tolist()
        labelled = np.isin(np.arange(len(self._outcomes)), self._labels[seen])
        leads = margins(self._log_scores[seen], labelled)
        return Head(
            outcomes=self._outcomes,
            own=own,
            weights=np.tensordot(shares, self._classifiers(without), 1),
            unlabelled={self._outcomes[at]: _handicap(leads[:, at]) for at in np.flatnonzero(~labelled).tolist()},
        )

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


def _blend(signals: Floats, labels: Places) -> Floats:
    """Return the likeliest weight for each signal, given as cases by outcomes by signals."""
    cases = np.arange(len(labels))

    def loss(weights: Any) -> tuple[float, Floats]:
        logits, away = signals @ weights, weights - _BLEND
        errors = distribution(logits)
        value = (np.logaddexp.reduce(logits, axis=1) - logits[cases, labels]).sum() + _FIRMNESS @ away**2 / 2
        errors[cases, labels] -= 1
        return float(value), np.tensordot(errors, signals, 2) + _FIRMNESS * away

    return np.asarray(minimise(loss, _BLEND, settled=1e-7), dtype=float)


def _handicap(leads: Floats) -> float:
    """Return what to take off the log-odds of an outcome without labels, from its leads on rows where it is wrong."""
    # Twice the lead, so that those rows lose by as much as they had won.
    return 2 * max(0.0, float(np.quantile(leads, 1 - _MOST_STRAYS)))


def _descriptions(question: Question) -> dict[str, str]:
    if isinstance(question, Noul):
        sides = {"false": question.false, "true": question.true}
        return {side: as_text(text) for side, text in sides.items() if text is not None}
    if isinstance(question, Choice):
        return {
            name: name.replace("_", " ") + ("" if about is None else f": {as_text(about)}")
            for name, about in sorted(question.options.items())
        }
    return {str(number): as_text(level) for number, level in enumerate(question.levels)}
