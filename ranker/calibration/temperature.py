"""Temperature scaling (Guo et al. 2017), for verdicts and for the answers to typed questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranker.base.judgment import OUTCOMES, Chances
from ranker.calibration.curve import FLOOR, LEAST_SLOPE, fit_curve
from ranker.calibration.logistic import distribution, fit_signals
from ranker.calibration.reliability import Floats, Places
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer


@dataclass(frozen=True, slots=True, kw_only=True)
class Scaling:
    """Divides log-scores by `temperature`. A noul's log-odds also move by `bias`, towards its base rate."""

    temperature: float
    bias: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.temperature < math.inf or not math.isfinite(self.bias):
            raise ValueError("a scaling needs a positive temperature and a finite bias")

    @classmethod
    def fitted(cls, log_scores: Floats, labels: Places) -> "Scaling":
        """Return the temperature under which the labels, each a column of its row, are likeliest."""
        [slope] = fit_signals(log_scores[..., None], _doubted(labels, log_scores.shape[1]), np.ones(1)).tolist()
        return cls(temperature=1 / min(max(slope, LEAST_SLOPE), 1 / LEAST_SLOPE))

    @classmethod
    def for_noul(cls, log_scores: Floats, labels: Places) -> "Scaling":
        """Return the temperature and bias under which the labels, 0 or 1, are likeliest."""
        curve = fit_curve(log_scores[:, 1] - log_scores[:, 0], labels.astype(float), ("linear",))
        return cls(temperature=1 / curve.slope, bias=curve.intercept)

    def __call__(self, log_scores: Floats) -> Floats:
        """Return a distribution along the last axis."""
        scaled = log_scores / self.temperature
        scaled[..., -1] += self.bias
        return distribution(scaled)

    def apply(self, answer: Answer) -> Answer:
        """Return the answer with its distribution rescaled. Options and levels keep their order of merit."""
        outcomes = list(outcome_scores(answer))
        return with_probabilities(answer, outcomes, self(log_scores(answer, outcomes)))


@dataclass(frozen=True, slots=True, kw_only=True)
class VerdictScaling:
    """Divides log-probabilities by `temperature`, then moves those of yes and no against that of unstated.

    How often a document is silent differs far more between uses than anything else, which a temperature alone
    cannot follow (bias-corrected temperature scaling; Alexandari, Kundaje and Shrikumar 2020).
    """

    temperature: float
    yes: float
    no: float

    def __post_init__(self) -> None:
        Scaling(temperature=self.temperature, bias=self.yes + self.no)

    def __call__(self, probabilities: Floats) -> Floats:
        """Return a distribution along the last axis."""
        return distribution(np.log(probabilities + FLOOR) / self.temperature + [self.yes, self.no, 0.0])

    def apply(self, chances: Chances) -> Chances:
        return dict(zip(OUTCOMES, self(np.array([chances[name] for name in OUTCOMES])).tolist(), strict=True))


def with_probabilities(answer: Answer, outcomes: Sequence[str], probabilities: Floats) -> Answer:
    """Return the answer with another distribution, over its outcomes in any order."""
    given = dict(zip(outcomes, probabilities.tolist(), strict=True))
    if isinstance(answer, NoulAnswer):
        return NoulAnswer(given["true"])
    if isinstance(answer, ChoiceAnswer):
        return replace(answer, probabilities={name: given[name] for name in answer.scores}, relative_scores=None)
    return replace(answer, probabilities=given)


def outcome_scores(answer: Answer) -> dict[str, float]:
    """Return a number for each outcome, in the order defined. A noul's outcomes are "false" and "true"."""
    if isinstance(answer, NoulAnswer):
        return {"false": 1 - answer.noul, "true": answer.noul}
    return dict(answer.scores if isinstance(answer, ChoiceAnswer) else answer.probabilities)


def is_relative(answer: Answer) -> bool:
    """Tell whether an answer holds scores that only order its options."""
    return isinstance(answer, ChoiceAnswer) and answer.probabilities is None


def log_scores(answer: Answer, outcomes: Sequence[str]) -> Floats:
    """Return what a temperature divides, for each outcome: log-probabilities, or relative scores as they are."""
    scores = np.array([*map(outcome_scores(answer).get, outcomes)])
    return scores if is_relative(answer) else np.log(scores + FLOOR)


def fit_scaling(probabilities: Floats, labels: Places) -> VerdictScaling:
    """Return the scaling of verdicts under which the labels, each a column of its row, are likeliest."""
    truth = _doubted(labels, 3)
    biased = np.broadcast_to(np.eye(3)[:, :2], (len(labels), 3, 2))
    slope, yes, no = fit_signals(np.dstack([np.log(probabilities + FLOOR), biased]), truth, np.zeros(3)).tolist()
    if slope < LEAST_SLOPE:
        # The scores point the wrong way or none, so only the share of each outcome is left.
        slope = LEAST_SLOPE
        yes, no = np.log(truth[:, :2].sum(axis=0) / truth[:, 2].sum()).tolist()
    return VerdictScaling(temperature=1 / slope, yes=yes, no=no)


def _doubted(labels: Places, outcomes: int) -> Floats:
    # One case's worth of doubt, spread over all, keeps a run of right answers from giving certainty.
    doubt = 1 / (len(labels) + 1)
    return (1 - doubt) * np.eye(outcomes)[labels] + doubt / outcomes
