"""Load a stored calibration, refuse it for what it was not fitted on, and apply it."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ranker.base.errors import InputError
from ranker.base.judgment import Judgment, Scale
from ranker.base.notices import say_once
from ranker.calibration.cases import Origin, digest, question_form
from ranker.calibration.curve import Curve
from ranker.calibration.log import CalibratedDecision, CalibratedJudgment
from ranker.calibration.temperature import Scaling
from ranker.calibration.verdicts import VerdictScaling
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Question, Request, as_text, read_questions
from ranker.decisions.reading import outcomes
from ranker.sources.decoding import decode
from ranker.sources.json_text import loads
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes

# Embedders bring a model's runtime with them, which a temperature does not need.
if TYPE_CHECKING:
    from ranker.calibration.head import Head
    from ranker.models.embedder import Embedder

FORMAT = "noulrank-calibration"
VERSION = 2
#: A file is written in the oldest version that holds it, so that older releases open what they can apply.
VERSION_WITHOUT_HEADS = 1

_REMEDY = "fit one for this with ranker calibrate, or leave out --calibration"


@dataclass(frozen=True, slots=True, kw_only=True)
class Calibration:
    """Curves for rankings, a scaling for verdicts, or one for each of some typed questions."""

    name: str
    origin: Origin
    passed: bool
    answered: Curve | None = None
    blocks: Curve | None = None
    #: Each question's form, with its scaling or its head.
    questions: tuple[tuple[Mapping[str, Any], "Scaling | Head"], ...] = field(default=(), hash=False)
    #: Where there are heads: what made the vectors that they were fitted on.
    vectors: str | None = None
    verdicts: VerdictScaling | None = None

    def check_unit(self, unit: str) -> None:
        """Raise InputError unless this was fitted on verdicts, or on rankings of this unit."""
        if (wanted := "verdicts" if unit == "verdict" else "rankings") != self._subject:
            raise InputError(f"{self.name} calibrates {self._subject}, not {wanted}; {_REMEDY}")
        if unit != self.origin.granularity:
            raise self._refusal("granularity", self.origin.granularity, unit)

    def apply(self, judgment: Judgment, *, candidates: int = 0, method: str | None = None) -> Judgment:
        """Return the judgment as probabilities, with its scores in the same order of merit.

        With no scores, `answered` is 0, unless there were `candidates` that BM25 did not match. If the judge's
        `method` is no longer the one that was fitted on, they are only estimates.
        """
        outdated = method != self.origin.method
        # Earlier verdicts named the revision of the reader alone.
        self._check_answerer(judgment.model, None if outdated and self.verdicts else judgment.revision)
        if outdated:
            say_once(
                f"{self.name} was fitted before {self.origin.provider}'s scores changed, so the scale is estimate, not "
                "probability; fit it again by running ranker calibrate on the same labels, with the same flags"
            )
        scale: Scale = "estimate" if outdated else self._scale()
        if scaling := self.verdicts:
            # Outdated biases would change verdicts by what suited another reader.
            if outdated or judgment.together is None:
                return judgment
            chances = {at: scaling.apply(own) for at, own in judgment.chances.items()}
            return dataclasses.replace(
                judgment, chances=chances, together=scaling.apply(judgment.together), scale=scale
            )
        assert self.answered is not None
        signal = max(judgment.scores, default=0.0) if judgment.answered is None else judgment.answered
        if self.passed and self.blocks is None:
            say_once(f"{self.name} had no block labels, so only `answered` is checked and block scores follow it")
        changed = dataclasses.replace(
            judgment,
            scores=(self.blocks or self.answered).keeping_order(judgment.scores),
            answered=float(self.answered(signal)) if judgment.scores or candidates else 0.0,
            scale=scale,
        )
        return CalibratedJudgment(**_fields(changed, Judgment), uncalibrated=judgment)

    def check_questions(self, questions: Mapping[str, Question]) -> None:
        """Raise InputError unless this was fitted on every one of the questions. No model needs to be loaded."""
        if not self.questions:
            raise InputError(f"{self.name} calibrates {self._subject}, not typed questions; {_REMEDY}")
        for question in questions.values():
            self._scaling(question)

    def apply_to_decision(self, decision: Decision, request: Request, embedder: Callable[[], "Embedder"]) -> Decision:
        """Return the decision with each answer put through its own question's temperature or head."""
        self._check_answerer(decision.model, decision.details.get("revision"))
        answers, temperatures, learned = {}, {}, []
        for name, answer in decision.answers.items():
            fit = self._scaling(request.questions[name])
            if isinstance(fit, Scaling):
                answers[name], temperatures[name] = fit.apply(answer), fit.temperature
            else:
                answers[name], temperatures[name] = fit.apply(answer, self._vector(request.state, embedder())), 1.0
                learned.append(name)
        shared = set(temperatures.values())
        details = {"temperature": shared.pop() if len(shared) == 1 else temperatures, "calibration": self.name}
        changed = dataclasses.replace(
            decision,
            answers=answers,
            scale=self._scale(),
            details={**decision.details, **details} | ({"learned": learned} if learned else {}),
        )
        return CalibratedDecision(**_fields(changed, Decision), uncalibrated=decision)

    @property
    def _subject(self) -> str:
        return "verdicts" if self.verdicts else "typed questions" if self.questions else "rankings"

    def _vector(self, state: Any, embedder: "Embedder") -> Any:
        from ranker.calibration.head import state_vector, vector_maker

        if vector_maker(embedder) != self.vectors:
            raise self._refusal("vectors of", self.vectors, vector_maker(embedder))
        return state_vector(embedder, state)

    def _scaling(self, question: Question) -> "Scaling | Head":
        for any_instructions in (False, True):
            wanted = digest(question_form(question, any_instructions=any_instructions))
            for form, scaling in self.questions:
                if digest(form) == wanted:
                    return scaling
        for form, _ in self.questions:
            if form["instructions"] in (question.instructions, None):
                if isinstance(question, Choice) and form.get("type") == Choice.type:
                    changes = _changes(form["criteria"], question.options)
                    raise InputError(f"{self.name} was fitted for other options ({changes}); {_REMEDY}")
                raise self._refusal("outcomes", _outcomes(form), _outcomes(question_form(question)))
        fitted = ", ".join(f"{as_text(form['instructions'])!r:.60}" for form, _ in self.questions[:3])
        raise self._refusal("question", fitted, f"{as_text(question.instructions)!r:.60}")

    def check_provider(self, provider: str, model: str | None) -> None:
        """Raise InputError unless this was fitted on that provider's numbers. No model needs to be loaded."""
        origin = self.origin
        if provider != origin.provider:
            raise self._refusal("provider", _joined(origin.provider, origin.model), _joined(provider, model))
        # With no model named, it is for the reply to say which one answered.
        if model is not None and model not in (origin.model, origin.requested_model):
            raise self._refusal("model", origin.model, model)

    def _check_answerer(self, model: str | None, revision: str | None) -> None:
        if model is not None and model != self.origin.model:
            raise self._refusal("model", self.origin.model, model)
        if revision is not None and revision != self.origin.revision:
            raise self._refusal("revision", self.origin.revision, revision)

    def _refusal(self, what: str, fitted: str | None, asked: str) -> InputError:
        return InputError(f"{self.name} was fitted for the {what} {fitted or '(unnamed)'}, not {asked}; {_REMEDY}")

    def _scale(self) -> Scale:
        if not self.passed:
            say_once(f"{self.name} did not pass its held-out check, so the scale is estimate, not probability")
        return "probability" if self.passed else "estimate"


def load(path: str | os.PathLike[str]) -> Calibration:
    """Return the calibration in a file that `ranker calibrate` wrote, or raise InputError."""
    name = os.fspath(path)
    data = file_bytes(name, ReadOptions())
    try:
        stored = loads(decode(data, name))
        if stored["format"] != FORMAT:
            raise ValueError("another format")
        if stored["version"] <= VERSION:
            return _read(name, stored)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not a calibration, or is damaged; write one with ranker calibrate") from error
    raise InputError(
        f"{name} has format version {stored['version']}, and this release reads up to {VERSION}; upgrade noulrank"
    )


def _read(name: str, stored: Mapping[str, Any]) -> Calibration:
    calibration = Calibration(name=name, origin=Origin.from_dict(stored), passed=stored["passed"] is True)
    if stored["kind"] == "ranking":
        blocks = Curve(**stored["blocks"]["curve"]) if stored["blocks"] else None
        return dataclasses.replace(calibration, answered=Curve(**stored["answered"]["curve"]), blocks=blocks)
    if stored["kind"] == "verdict":
        return dataclasses.replace(calibration, verdicts=VerdictScaling(**stored["verdicts"]["scaling"]))
    questions = tuple((part["question"], _fit(part)) for part in stored["questions"])
    if not questions or not all("instructions" in form for form, _ in questions):
        raise ValueError("no questions")
    return dataclasses.replace(calibration, questions=questions, vectors=stored.get("vectors"))


def _fit(part: Mapping[str, Any]) -> "Scaling | Head":
    if "head" not in part:
        return Scaling(**part["scaling"])
    from ranker.calibration.head import Head

    head = Head.from_dict(part["head"])
    [question] = read_questions({"fitted": {**part["question"], "instructions": "any"}}).values()
    if set(head.outcomes) != set(("false", "true") if isinstance(question, Noul) else outcomes(question)):
        raise ValueError("the head is for other outcomes")
    return head


def _changes(fitted: Mapping[str, Any], offered: Mapping[str, Any]) -> str:
    kinds = {
        "new": [name for name in offered if name not in fitted],
        "missing": [name for name in fitted if name not in offered],
        "described otherwise": [n for n in offered if n in fitted and digest(fitted[n]) != digest(offered[n])],
    }
    return "; ".join(f"{kind}: {', '.join(map(repr, names)):.200}" for kind, names in kinds.items() if names)


def _fields(value: Any, kind: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}


def _outcomes(form: Mapping[str, Any]) -> str:
    described = f"{as_text(form['criteria']):.200}" if "criteria" in form else "yes and no, undescribed"
    return f"{described} (a {form.get('type')})"


def _joined(provider: str, model: str | None) -> str:
    return f"{provider} ({model})" if model else provider
