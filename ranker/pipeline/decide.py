"""Answer typed questions about a state."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ranker.decisions.decider import ask, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, read_questions
from ranker.errors import InputError
from ranker.providers.catalog import open_decider
from ranker.providers.options import ProviderOptions
from ranker.providers.parallel import side_by_side
from ranker.providers.spending import Metered, rehearsal
from splitters.declared import faults, option


@dataclass(frozen=True, slots=True, kw_only=True)
class DecideOptions:
    """The settings of a decision that belong to no provider."""

    calibration: str | os.PathLike[str] | None = option(
        None, "apply a calibration that `ranker calibrate` fitted", metavar="FILE"
    )
    log: str | os.PathLike[str] | None = option(
        None, "add each decision to this file, to be labelled later", metavar="FILE"
    )
    explain: bool = option(False, "add how each answer came about, where the provider can tell")
    language: str = option("en", "for bm25: the text's language, for stems", metavar="CODE")

    def __post_init__(self) -> None:
        for fault in faults(self):
            raise InputError(fault)


def decide(state: Any, questions: Mapping[str, Any], **options: Any) -> Decision:
    """Return exactly one answer for each named question about `state`, or raise.

    The state is text or any JSON. A question is a Noul, Choice or Score, or its JSON form.
    Keyword arguments are the flags of `ranker run`, in snake case.
    """
    return decide_each([state], questions, **options)[0]


def decide_each(states: Sequence[Any], questions: Mapping[str, Any], **options: Any) -> list[Decision]:
    """Return one decision a state, in order. Everything is checked first, so no states means only the checks."""
    settings, provider = _grouped(options)
    asked = read_questions(questions)
    requests = []
    for number, state in enumerate(states, 1):
        try:
            requests.append(Request(state, asked, settings.explain))
        except InputError as error:
            raise InputError(f"sample {number}: {error}" if len(states) > 1 else str(error)) from None
    decider = open_decider(provider, language=settings.language)
    check_supported(decider, asked)
    calibration = None
    if settings.calibration is not None:
        from ranker.calibration.artifact import load

        calibration = load(settings.calibration)
        calibration.check_questions(provider=decider.name, model=decider.model, questions=asked)
    if isinstance(decider, Metered):
        decider.check_affordable(requests)
    # An estimate's answers are placeholders, which must be neither calibrated nor logged.
    real = rehearsal() is None

    def answer(request: Request) -> Decision:
        decision = ask(decider, request)
        return calibration.apply_to_decision(decision, asked) if calibration and real else decision

    decisions = side_by_side(answer, requests, decider.limits.concurrency)
    if settings.log is not None and real:
        from ranker.calibration.log import append_decision

        for state, decision in zip(states, decisions, strict=True):
            append_decision(settings.log, state, asked, decision, requested_model=decider.model)
    return decisions


def _grouped(options: Mapping[str, Any]) -> tuple[DecideOptions, ProviderOptions]:
    ours = {field.name for field in dataclasses.fields(DecideOptions)}
    theirs = {field.name for field in dataclasses.fields(ProviderOptions)}
    for name in options.keys() - ours - theirs:
        raise InputError(f"there is no option {name!r}; choose from {', '.join(sorted(ours | theirs))}")
    return (
        DecideOptions(**{name: options[name] for name in options.keys() & ours}),
        ProviderOptions(**{name: options[name] for name in options.keys() & theirs}),
    )
