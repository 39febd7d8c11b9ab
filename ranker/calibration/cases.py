"""What a calibration is fitted on: a provider's numbers, each beside what proved true."""

import hashlib
import logging
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.base.judgment import Chances, Outcome
from ranker.decisions.answers import Answer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Question, as_text

_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_OUT_OF_SCOPE = ("oos", "none", "out of scope")


class Origin(msgspec.Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """Who gave the numbers. A calibration holds for one origin only."""

    provider: str
    #: What really answered.
    model: str | None
    #: What was asked for, where that differs: an alias such as `jev-latest`.
    requested_model: str | None = None
    revision: str | None = None
    #: For rankings: block, sentence or locate. For verdicts: verdict.
    granularity: str | None = None
    #: For a local judge: stands for its fit and its shortlist. The first release recorded none.
    method: str | None = None

    def __post_init__(self) -> None:
        if self.requested_model == self.model:
            msgspec.structs.force_setattr(self, "requested_model", None)

    def __str__(self) -> str:
        model, revision = self.model and f" {self.model}", self.revision and f" at revision {self.revision}"
        return f"{self.provider}{model or ''}{revision or ''}" + (f" by {self.granularity}" if self.granularity else "")

    @classmethod
    def of(cls, decision: Decision, requested_model: str | None) -> "Origin":
        """Return who made a decision."""
        revision = decision.details.get("revision")
        return cls(provider=decision.provider, model=decision.model, requested_model=requested_model, revision=revision)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Origin":
        """Return the origin in a log entry or a stored calibration."""
        return msgspec.convert(values, cls)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return dict(msgspec.to_builtins(self))


@dataclass(frozen=True, slots=True, kw_only=True)
class RankingCase:
    """One question, over a text with at least one candidate."""

    origin: Origin
    document: str | None
    question: str
    relative: bool
    #: `answered`, or on the relative scale the best score.
    score: float
    answerable: bool
    #: Each returned block's score and whether it was right, or None where nobody said.
    blocks: tuple[tuple[float, bool], ...] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class VerdictCase:
    """One claim over a text with at least one block."""

    origin: Origin
    document: str | None
    claim: str
    chances: Chances
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class LabelledState:
    """The right answer to one typed question."""

    document: str | None
    state: Any
    question: Question
    #: The right option's name, the right level's number, "true" or "false". None when no option applies.
    outcome: str | None
    #: True where every row brings its own instructions, so that only the type and outcomes are in common.
    any_instructions: bool = False

    @property
    def form(self) -> dict[str, Any]:
        return question_form(self.question, any_instructions=self.any_instructions)


@dataclass(frozen=True, slots=True, kw_only=True)
class DecisionCase(LabelledState):
    """The same, with what a provider answered."""

    origin: Origin
    answer: Answer


def one_origin(origins: Iterable[Origin]) -> Origin:
    """Return the origin that all share, or raise InputError naming two."""
    origins = list(origins)
    distinct = {str(origin): origin for origin in origins}
    if len(distinct) > 1:
        first, second, *_ = distinct
        raise InputError(
            f"the scores come from both {first} and {second}; take one at a time, as with --provider and --model"
        )
    [shared] = distinct.values()
    if any(origin.method != shared.method for origin in origins):
        logging.getLogger("ranker").warning(
            "the scores come from two releases of %s, so the scale will be estimate; "
            "for probability, fit on the newer entries alone",
            shared.provider,
        )
        return msgspec.structs.replace(shared, method=None)
    return shared


def question_form(question: Question, *, any_instructions: bool = False) -> dict[str, Any]:
    """Return the JSON that identifies a question. Neither its name nor the order of its options is part of it."""
    form = question.to_dict()
    if isinstance(question, Choice):
        form["criteria"] = dict(sorted(question.options.items()))
    return form | {"instructions": None} if any_instructions else form


def digest(value: Any) -> str:
    """Return a short key that is equal for equal JSON."""
    return hashlib.sha256(dumps(value)).hexdigest()[:24]


def read_truth(label: Any, place: str) -> bool:
    """Return the yes or no that a person typed."""
    truth = _TRUTHS.get(_plain(label))
    if truth is None:
        raise InputError(f"{place}: {label!r:.60} is neither yes nor no; give true or false")
    return truth


def read_outcome(question: Question, label: Any, place: str) -> str | None:
    """Return the outcome that a label names, as `LabelledState.outcome` has it."""
    if isinstance(question, Noul):
        return "true" if read_truth(label, place) else "false"
    if isinstance(question, Choice):
        if isinstance(label, str) and label in question.options:
            return label
        alike = [option for option in question.options if _plain(option) == _plain(label)]
        if len(alike) == 1 or (not alike and _plain(label) in _OUT_OF_SCOPE):
            return alike[0] if alike else None
        wanted = f"none, or one of {', '.join(question.options):.200}"
    else:
        # A level that is described by a number is known by that, not by its place.
        names = [_plain(level) for level in question.levels]
        numbers = [] if any(map(str.isdigit, names)) else list(map(str, range(len(names))))
        for known in (names, numbers):
            if _plain(label) in known:
                return str(known.index(_plain(label)))
        wanted = f"one of {', '.join(map(as_text, question.levels)):.200}"
        wanted += f", or a number from 0 to {numbers[-1]}" if numbers else ""
    raise InputError(f"{place}: the label {label!r:.60} is not an outcome of the question; give {wanted}")


def _plain(label: Any) -> str:
    text = unicodedata.normalize("NFKC", str(label)).strip().casefold().removesuffix(".0")
    return " ".join((text[:1] + text[1:].replace("-", " ")).replace("_", " ").split())
