"""A provider's whole response to one request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import SCALES, Scale, Usage
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer

A = TypeVar("A", NoulAnswer, ChoiceAnswer, ScoreAnswer)


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """One answer a question, by name. `model` is what really answered."""

    provider: str
    model: str | None
    scale: Scale
    answers: Mapping[str, Answer]
    usage: Usage = field(default_factory=Usage)
    #: What else the provider reports, such as a model's revision. It joins the top level of the JSON.
    details: Mapping[str, Any] = field(default_factory=dict)
    #: By question, when the request asks for them. Each joins its answer's JSON as `explain`.
    explanations: Mapping[str, Any] = field(default_factory=dict)
    #: How many requests a service answered for this: 0 when the cache had everything, None with no service.
    requests: int | None = None
    #: After a calibration: the provider's own answers, which the next one must be fitted on.
    uncalibrated: Mapping[str, Answer] | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise ReplyError(f"{self.provider} gave the scale {self.scale!r}; use one of {', '.join(SCALES)}")
        for name, answer in self.answers.items():
            if not isinstance(answer, Answer):
                raise ReplyError(f"{self.provider} gave a {type(answer).__name__} as the answer to {name!r}")
            relative = isinstance(answer, ChoiceAnswer) and answer.probabilities is None
            if relative != (self.scale == "relative"):
                raise ReplyError(f"{self.provider}'s answer to {name!r} is not on its {self.scale} scale")
        object.__setattr__(self, "answers", dict(self.answers))

    @property
    def calibrated(self) -> bool:
        """Whether the numbers may be read as probabilities of outcomes."""
        return self.scale == "probability"

    def noul(self, name: str) -> NoulAnswer:
        """Return the noul called `name`. Raises InputError if it is absent or of another type."""
        return self._answer(name, NoulAnswer)

    def choice(self, name: str) -> ChoiceAnswer:
        """Return the choice called `name`. Raises InputError if it is absent or of another type."""
        return self._answer(name, ChoiceAnswer)

    def score(self, name: str) -> ScoreAnswer:
        """Return the score called `name`. Raises InputError if it is absent or of another type."""
        return self._answer(name, ScoreAnswer)

    def _answer(self, name: str, kind: type[A]) -> A:
        if name not in self.answers:
            raise InputError(f"there is no answer {name!r}; the answers are {', '.join(self.answers):.200}")
        answer = self.answers[name]
        if not isinstance(answer, kind):
            raise InputError(f"the answer {name!r} is a {answer.type}, not a {kind.type}; use .{answer.type}()")
        return answer

    def to_dict(self) -> dict[str, Any]:
        """Return exactly the command's JSON."""
        answers = {
            name: answer.to_dict() | ({"explain": self.explanations[name]} if name in self.explanations else {})
            for name, answer in self.answers.items()
        }
        head: dict[str, Any] = {"provider": self.provider, "model": self.model, "scale": self.scale}
        head["calibrated"] = self.calibrated
        for name, value in self.details.items():
            head.setdefault(name, value)
        return head | {"answers": answers, "usage": self.usage.to_dict()}
