"""Load a stored calibration, refuse it for what it was not fitted on, and apply it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.base.judgment import Judgment, Scale
from ranker.base.notices import say_once
from ranker.calibration.cases import Origin, digest, question_form
from ranker.calibration.curve import Curve
from ranker.calibration.head import Head, state_vector, vector_maker
from ranker.calibration.temperature import Scaling, VerdictScaling
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Question, Request, as_text, outcomes, read_questions
from ranker.sources.decoding import decode
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

FORMAT = "noulrank-calibration"
VERSION = 2

_REMEDY = "fit one for this with ranker calibrate, or leave out --calibration"
_SUBJECTS = {"ranking": "rankings", "verdict": "verdicts", "decision": "typed questions"}


class Calibration:
    """Curves for rankings, a scaling for verdicts, or a scaling or a head for each of some typed questions."""

    def __init__(self, name: str, stored: Mapping[str, Any]) -> None:
        self.name = name
        self.origin = Origin.from_dict(stored)
        self._passed = stored["passed"] is True
        kind = stored["kind"]
        self._kind = kind
        self._subject = _SUBJECTS[kind]
        self._vectors = stored.get("vectors")
        #: Each question's form with its fit, by the form's digest.
        self.questions: dict[str, tuple[Mapping[str, Any], Scaling | Head]] = {}
        if kind == "ranking":
            self._answered = Curve(**stored["answered"]["curve"])
            self._blocks = Curve(**stored["blocks"]["curve"]) if stored["blocks"] else None
        elif kind == "verdict":
            self._verdicts = VerdictScaling(**stored["verdicts"]["scaling"])
        else:
            self.questions = {digest(part["question"]): (part["question"], _fit(part)) for part in stored["questions"]}
            if not self.questions or not all("instructions" in form for form, _ in self.questions.values()):
                raise ValueError("no questions")

    def check_unit(self, unit: str) -> None:
        """Raise InputError unless this was fitted on verdicts, or on rankings of this unit."""
        self._check_kind("verdict" if unit == "verdict" else "ranking")
        if unit != self.origin.granularity:
            raise self._refusal("granularity", self.origin.granularity, unit)

    def apply(self, judgment: Judgment, *, candidates: int = 0, method: str | None = None) -> Judgment:
        """Return the judgment as probabilities, with its scores in the same order of merit.

        With no scores, `answered` is 0, unless there were `candidates` that BM25 did not match. If the judge's
        `method` is no longer the one that was fitted on, they are only estimates.
        """
        outdated = method != self.origin.method
        verdicts = self._kind == "verdict"
        # Earlier verdicts named the revision of the reader alone.
        self._check_answerer(judgment.model, None if outdated and verdicts else judgment.revision)
        if outdated:
            say_once(
                f"{self.name} was fitted before {self.origin.provider}'s scores changed, so the scale is estimate, not "
                "probability; fit it again by running ranker calibrate on the same labels, with the same flags"
            )
        scale: Scale = "estimate" if outdated else self._scale()
        if verdicts:
            # Outdated biases would change verdicts by what suited another reader.
            if outdated or judgment.together is None:
                return judgment
            chances = {at: self._verdicts.apply(own) for at, own in judgment.chances.items()}
            return replace(judgment, chances=chances, together=self._verdicts.apply(judgment.together), scale=scale)
        if self._passed and self._blocks is None:
            say_once(f"{self.name} had no block labels, so only `answered` is checked and block scores follow it")
        signal = max(judgment.scores, default=0.0) if judgment.answered is None else judgment.answered
        scores = (self._blocks or self._answered).keeping_order(judgment.scores)
        answered = float(self._answered(signal)) if judgment.scores or candidates else 0.0
        return replace(judgment, scores=scores, answered=answered, scale=scale, uncalibrated=judgment)

    def check_questions(self, questions: Mapping[str, Question]) -> None:
        """Raise InputError unless this was fitted on every one of the questions. No model needs to be loaded."""
        self._check_kind("decision")
        for question in questions.values():
            self._fit_for(question)

    def apply_to_decision(self, decision: Decision, request: Request, embedder: Callable[[], "Embedder"]) -> Decision:
        """Return the decision with each answer put through its own question's temperature or head."""
        self._check_answerer(decision.model, decision.details.get("revision"))
        temperatures: dict[str, float] = {}
        answers = {}
        details = {**decision.details, "temperature": temperatures, "calibration": self.name}
        for name, answer in decision.answers.items():
            fit = self._fit_for(request.questions[name])
            if isinstance(fit, Scaling):
                answers[name], temperatures[name] = fit.apply(answer), fit.temperature
                continue
            if (vectors := vector_maker(embedder())) != self._vectors:
                raise self._refusal("vectors of", self._vectors, vectors)
            answers[name] = fit.apply(answer, state_vector(embedder(), request.state))
            temperatures[name] = 1.0
            details.setdefault("learned", []).append(name)
        shared = set(temperatures.values())
        if len(shared) == 1:
            details["temperature"] = shared.pop()
        return replace(decision, answers=answers, scale=self._scale(), details=details, uncalibrated=decision.answers)

    def check_provider(self, provider: str, model: str | None) -> None:
        """Raise InputError unless this was fitted on that provider's numbers. No model needs to be loaded."""
        origin = self.origin
        if provider != origin.provider:
            raise self._refusal("provider", _joined(origin.provider, origin.model), _joined(provider, model))
        # With no model named, it is for the reply to say which one answered.
        if model is not None and model not in (origin.model, origin.requested_model):
            raise self._refusal("model", origin.model, model)

    def _check_kind(self, kind: str) -> None:
        if kind != self._kind:
            raise InputError(f"{self.name} calibrates {self._subject}, not {_SUBJECTS[kind]}; {_REMEDY}")

    def _fit_for(self, question: Question) -> Scaling | Head:
        for any_instructions in (False, True):
            if found := self.questions.get(digest(question_form(question, any_instructions=any_instructions))):
                return found[1]
        forms = [form for form, _ in self.questions.values()]
        for form in forms:
            if form["instructions"] in (question.instructions, None):
                if isinstance(question, Choice) and form.get("type") == Choice.type:
                    changes = _changes(form["criteria"], question.options)
                    raise InputError(f"{self.name} was fitted for other options ({changes}); {_REMEDY}")
                raise self._refusal("outcomes", _outcomes(form), _outcomes(question_form(question)))
        fitted = ", ".join(f"{as_text(form['instructions'])!r:.60}" for form in forms[:3])
        raise self._refusal("question", fitted, f"{as_text(question.instructions)!r:.60}")

    def _check_answerer(self, model: str | None, revision: str | None) -> None:
        if model is not None and model != self.origin.model:
            raise self._refusal("model", self.origin.model, model)
        if revision is not None and revision != self.origin.revision:
            raise self._refusal("revision", self.origin.revision, revision)

    def _refusal(self, what: str, fitted: str | None, asked: str) -> InputError:
        return InputError(f"{self.name} was fitted for the {what} {fitted or '(unnamed)'}, not {asked}; {_REMEDY}")

    def _scale(self) -> Scale:
        if not self._passed:
            say_once(f"{self.name} did not pass its held-out check, so the scale is estimate, not probability")
        return "probability" if self._passed else "estimate"


def load(path: str | os.PathLike[str]) -> Calibration:
    """Return the calibration in a file that `ranker calibrate` wrote, or raise InputError."""
    name = os.fspath(path)
    data = file_bytes(name, ReadOptions())
    try:
        stored = loads(decode(data, name))
        if stored["format"] != FORMAT:
            raise ValueError("another format")
        if stored["version"] <= VERSION:
            return Calibration(name, stored)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not a calibration, or is damaged; write one with ranker calibrate") from error
    raise InputError(
        f"{name} has format version {stored['version']}, and this release reads up to {VERSION}; upgrade noulrank"
    )


def _fit(part: Mapping[str, Any]) -> Scaling | Head:
    if "head" not in part:
        return Scaling(**part["scaling"])
    head = Head.from_dict(part["head"])
    [question] = read_questions({"fitted": {**part["question"], "instructions": "any"}}).values()
    if set(head.outcomes) != set(outcomes(question)):
        raise ValueError("the head is for other outcomes")
    return head


def _changes(fitted: Mapping[str, Any], offered: Mapping[str, Any]) -> str:
    kinds = {
        "new": [name for name in offered if name not in fitted],
        "missing": [name for name in fitted if name not in offered],
        "described otherwise": [n for n in offered if n in fitted and digest(fitted[n]) != digest(offered[n])],
    }
    return "; ".join(f"{kind}: {', '.join(map(repr, names)):.200}" for kind, names in kinds.items() if names)


def _outcomes(form: Mapping[str, Any]) -> str:
    described = f"{as_text(form['criteria']):.200}" if "criteria" in form else "yes and no, undescribed"
    return f"{described} (a {form.get('type')})"


def _joined(provider: str, model: str | None) -> str:
    return f"{provider} ({model})" if model else provider
