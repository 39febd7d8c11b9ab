"""Answer typed questions about a state."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ranker.base.errors import InputError
from ranker.calibration.log import LOG, append_decision
from ranker.decisions.decider import ask, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request, read_questions
from ranker.pipeline.options import grouped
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
    Keyword arguments are the flags of `ranker run` for deciding and for the provider, in snake case.
    """
    return decide_each([state], questions, **options)[0]


def decide_each(states: Sequence[Any], questions: Mapping[str, Any], **options: Any) -> list[Decision]:
    """Return one decision a state, in order. Everything is checked first, so no states means only the checks."""
    asked, requests = read_questions(questions), []
    for number, state in enumerate(states, 1):
        try:
            requests.append(Request(state, asked))
        except InputError as error:
            raise InputError(f"sample {number}: {error}" if len(states) > 1 else str(error)) from None
    answerer = Answerer(options)
    answerer.check(asked)
    return answerer.answer(requests)


class Answerer:
    """The decider and calibration that the options of `decide` name. Its requests share one token budget."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        settings, provider = grouped(options, DecideOptions, ProviderOptions)
        self._settings: DecideOptions = settings
        self.decider = open_decider(provider, language=settings.language)
        self._calibration = None
        if settings.calibration is not None:
            from ranker.calibration.artifact import load

            self._calibration = load(settings.calibration)

    def check(self, questions: Mapping[str, Question]) -> None:
        """Raise InputError if the decider or the calibration is not for these questions. No model is loaded."""
        decider = self.decider
        check_supported(decider, questions)
        if self._calibration:
            self._calibration.check_questions(provider=decider.name, model=decider.model, questions=questions)

    def answer(self, requests: Sequence[Request], progress: Callable[[], object] = lambda: None) -> list[Decision]:
        """Return a decision for each request, in order. Call `check` on their questions first."""
        decider = self.decider
        # An estimate's answers are placeholders, which must be neither calibrated nor logged.
        calibration, log = (None, None) if rehearsal() else (self._calibration, self._settings.log)
        if isinstance(decider, Metered):
            decider.check_affordable(requests)
        if log is not None:
            LOG.check(log)

        def one(request: Request) -> Decision:
            decision = ask(decider, dataclasses.replace(request, explain=True) if self._settings.explain else request)
            progress()
            return calibration.apply_to_decision(decision, request.questions) if calibration else decision

        decisions = side_by_side(one, requests, decider.limits.concurrency)
        if log is not None:
            for request, decision in zip(requests, decisions, strict=True):
                append_decision(log, request, decision, requested_model=decider.model)
        return decisions
