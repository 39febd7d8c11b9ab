"""Temperature scaling (Guo et al. 2017) for the answers to typed questions."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ranker.calibration.curve import FLOOR, fit_curve
from ranker.calibration.reliability import Floats
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer

_LEAST, _MOST = 1e-3, 1e3
_HALVINGS = 30


@dataclass(frozen=True, slots=True, kw_only=True)
class Scaling:
    """Divides log-scores by `temperature`. A noul's log-odds also move by `bias`, towards its base rate."""

    temperature: float
    bias: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.temperature < math.inf or not math.isfinite(self.bias):
            raise ValueError("a scaling needs a positive temperature and a finite bias")

    def __call__(self, log_scores: Floats) -> Floats:
        """Return a distribution along the last axis."""
        scaled = log_scores / self.temperature
        scaled[..., -1] += self.bias
        return distribution(scaled)

    def apply(self, answer: Answer) -> Answer:
        """Return the answer with its distribution rescaled. Options and levels keep their order of merit."""
        probabilities = self(log_scores(answer)).tolist()
        return with_probabilities(answer, dict(zip(outcome_scores(answer), probabilities, strict=True)))


def distribution(logits: Floats) -> Floats:
    """Return probabilities in proportion to exp(logit), along the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def with_probabilities(answer: Answer, probabilities: Mapping[str, float]) -> Answer:
    """Return the answer with another distribution, which is keyed as `outcome_scores` is."""
    if isinstance(answer, NoulAnswer):
        return NoulAnswer(probabilities["true"])
    ordered = {outcome: probabilities[outcome] for outcome in outcome_scores(answer)}
    if isinstance(answer, ChoiceAnswer):
        return dataclasses.replace(answer, probabilities=ordered, relative_scores=None)
    return dataclasses.replace(answer, probabilities=ordered)


def outcome_scores(answer: Answer) -> dict[str, float]:
    """Return a number for each outcome, in the order defined. A noul's outcomes are "false" and "true"."""
    if isinstance(answer, NoulAnswer):
        return {"false": 1 - answer.noul, "true": answer.noul}
    return dict(answer.scores if isinstance(answer, ChoiceAnswer) else answer.probabilities)


def is_relative(answer: Answer) -> bool:
    """Tell whether an answer holds scores that only order its options."""
    return isinstance(answer, ChoiceAnswer) and answer.probabilities is None


def log_scores(answer: Answer) -> Floats:
    """Return what a temperature divides: log-probabilities, or relative scores as they are."""
    scores = np.array(list(outcome_scores(answer).values()))
    return scores if is_relative(answer) else np.log(scores + FLOOR)


def fit_temperature(log_scores: Floats, labels: NDArray[np.intp]) -> Scaling:
    """Return the temperature under which the labels, each a column of its row, are likeliest."""
    # One case's worth of doubt, spread over all, keeps a run of right answers from giving certainty.
    doubt = 1 / (len(labels) + 1)
    observed = (1 - doubt) * log_scores[np.arange(len(labels)), labels].sum() + doubt * log_scores.mean(axis=1).sum()
    low, high = _LEAST, _MOST
    # The likelihood peaks where the expected log-score equals the observed one, and the former falls with heat.
    for _ in range(_HALVINGS):
        scaling = Scaling(temperature=math.sqrt(low * high))
        too_sure = (scaling(log_scores) * log_scores).sum() > observed
        low, high = (scaling.temperature, high) if too_sure else (low, scaling.temperature)
    return scaling


def fit_noul(log_scores: Floats, labels: NDArray[np.intp]) -> Scaling:
    """Return the temperature and bias under which the labels, 0 or 1, are likeliest."""
    curve = fit_curve(log_scores[:, 1] - log_scores[:, 0], labels.astype(float), ("linear",))
    return Scaling(temperature=1 / curve.slope, bias=curve.intercept)
