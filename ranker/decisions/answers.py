"""The three types of answer. Everything that follows from a distribution is derived here, never read."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ranker.base.checks import chance, finite
from ranker.base.errors import ReplyError

_SUM_TOLERANCE = 1e-6
# Without the margin, 0.20 would lie outside 0.25 ± 0.05 for some ways of computing it.
_UNIFORM_BAND = 0.05 + 1e-9


def near_uniform(probabilities: Mapping[Any, float] | Iterable[float]) -> bool:
    """Return whether every probability is within 0.05 of 1/n. True for one entry, false for none."""
    values = list(probabilities.values() if isinstance(probabilities, Mapping) else probabilities)
    if len(values) < 2:
        return bool(values)
    return all(abs(value - 1 / len(values)) <= _UNIFORM_BAND for value in values)


def softmax(logits: Sequence[float]) -> list[float]:
    """Return probabilities in proportion to exp(logit), whose every bit is the same in whatever order they come."""
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    # An exact sum: an ordinary one rounds differently for each order of its terms.
    total = math.fsum(weights)
    return [weight / total for weight in weights]


@dataclass(frozen=True, slots=True)
class NoulAnswer:
    """`noul` is the chance of yes."""

    type: ClassVar[str] = "noul"
    noul: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "noul", chance(self.noul, "the noul"))

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {"type": self.type, "noul": self.noul}


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceAnswer:
    """A distribution over the options in the order defined, or `relative_scores` where there is none."""

    type: ClassVar[str] = "choice"
    probabilities: Mapping[str, float] | None = None
    relative_scores: Mapping[str, float] | None = None
    #: How well any option applies at all, from a provider that can tell.
    fit: float | None = None
    #: For bm25: whether any option shares a term with the state.
    matched: bool | None = None
    provider_confidence: float | None = None

    def __post_init__(self) -> None:
        if self.probabilities is not None and self.relative_scores is None:
            object.__setattr__(self, "probabilities", _distribution(self.probabilities))
        elif self.probabilities is None and self.relative_scores:
            scores = {name: finite(score, "a score") for name, score in self.relative_scores.items()}
            object.__setattr__(self, "relative_scores", scores)
        else:
            raise ReplyError("a choice needs either probabilities or relative scores")
        _check_optional_chances(self, "fit", "provider_confidence")

    @property
    def scores(self) -> Mapping[str, float]:
        """A number for each option, higher for better, from any provider."""
        return self.probabilities or self.relative_scores or {}

    @property
    def choice(self) -> str:
        """The best option. A tie goes to the first defined."""
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float | None:
        """1 − entropy / ln n: 0 when torn evenly, 1 when certain. None without probabilities."""
        return None if self.probabilities is None else _confidence(self.probabilities)

    @property
    def near_uniform(self) -> bool | None:
        """Whether the probabilities barely prefer any option. None without probabilities."""
        return None if self.probabilities is None else near_uniform(self.probabilities)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, without what the provider cannot know."""
        return _present(
            type=self.type,
            choice=self.choice,
            probabilities=self.probabilities and dict(self.probabilities),
            scores=dict(self.scores),
            confidence=self.confidence,
            nearUniform=self.near_uniform,
            providerConfidence=self.provider_confidence,
            fit=self.fit,
            matched=self.matched,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreAnswer:
    """A distribution over the levels. It and the `legend` are keyed "0", "1", … and held in that order."""

    type: ClassVar[str] = "score"
    probabilities: Mapping[str, float]
    legend: Mapping[str, Any]
    provider_confidence: float | None = None

    def __post_init__(self) -> None:
        numbers = [str(number) for number in range(len(self.legend))]
        if not set(numbers) == set(self.legend) == set(self.probabilities):
            raise ReplyError('the probabilities and the legend must cover the same levels, counted from "0"')
        object.__setattr__(self, "legend", {number: self.legend[number] for number in numbers})
        ordered = {number: self.probabilities[number] for number in numbers}
        object.__setattr__(self, "probabilities", _distribution(ordered))
        _check_optional_chances(self, "provider_confidence")

    @classmethod
    def of(cls, levels: Sequence[Any], probabilities: Iterable[float], provider_confidence: Any = None) -> Self:
        """Return the answer for one probability a level, lowest level first."""
        return cls(
            probabilities={str(number): value for number, value in enumerate(probabilities)},
            legend={str(number): level for number, level in enumerate(levels)},
            provider_confidence=provider_confidence,
        )

    @property
    def levels(self) -> list[Any]:
        """The legend's descriptions, lowest level first."""
        return list(self.legend.values())

    @property
    def score(self) -> float:
        """Σ level × probability, which may fall between levels."""
        return math.fsum(level * value for level, value in enumerate(self.probabilities.values()))

    @property
    def confidence(self) -> float:
        """1 − entropy / ln n: 0 when torn evenly, 1 when certain."""
        return _confidence(self.probabilities)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return _present(
            type=self.type,
            score=self.score,
            probabilities=dict(self.probabilities),
            legend=dict(self.legend),
            confidence=self.confidence,
            providerConfidence=self.provider_confidence,
        )


Answer = NoulAnswer | ChoiceAnswer | ScoreAnswer


def _distribution(probabilities: Mapping[str, float]) -> dict[str, float]:
    checked = {name: chance(value, "a probability") for name, value in probabilities.items()}
    total = math.fsum(checked.values())
    if abs(total - 1) > _SUM_TOLERANCE:
        raise ReplyError(f"the probabilities sum to {total:.8g}, not 1")
    return checked


def _confidence(probabilities: Mapping[str, float]) -> float:
    if len(probabilities) == 1:
        return 1.0
    entropy = -math.fsum(value * math.log(value) for value in probabilities.values() if value)
    return min(1.0, max(0.0, 1 - entropy / math.log(len(probabilities))))


def _check_optional_chances(answer: Answer, *names: str) -> None:
    for name in names:
        if (value := getattr(answer, name)) is not None:
            object.__setattr__(answer, name, chance(value, "the " + name.replace("_", " ")))


def _present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
