"""Answer typed questions about states."""

import dataclasses
import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ranker.base.background import side_by_side
from ranker.base.errors import InputError
from ranker.decisions.decider import Decider, ask, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request, read_questions
from ranker.providers.spending import Metered

if TYPE_CHECKING:
    from ranker.calibration.artifact import Calibration
    from ranker.models.embedder import Embedder


class Answerer:
    """A decider and its calibration. Its requests share one token budget."""

    def __init__(
        self,
        decider: Decider,
        calibration: "Calibration | None",
        embedder: Callable[[], "Embedder"],
        log: str | os.PathLike[str] | None,
        *,
        explain: bool,
        dry: bool,
    ) -> None:
        self.decider, self._calibration, self._log, self._explain, self._dry = decider, calibration, log, explain, dry
        #: Gives what makes a state's vector, for a learned head.
        self.embedder = embedder

    def check(self, questions: Mapping[str, Question]) -> None:
        """Raise InputError if the decider or the calibration is not for these questions. No model is loaded."""
        decider = self.decider
        check_supported(decider, questions)
        if self._calibration:
            self._calibration.check_provider(decider.name, decider.model)
            self._calibration.check_questions(questions)

    def answer_each(self, states: Sequence[Any], questions: Mapping[str, Any]) -> list[Decision]:
        """Return one decision a state, in order. Everything is checked first, so no states means only the checks."""
        asked, requests = read_questions(questions), []
        for number, state in enumerate(states, 1):
            try:
                requests.append(Request(state, asked))
            except InputError as error:
                raise InputError(f"sample {number}: {error}" if len(states) > 1 else str(error)) from None
        self.check(asked)
        return self.answer(requests)

    def try_out(self, questions: Mapping[str, Question]) -> None:
        """Raise whatever keeps the questions from being answered about any state. Nothing is logged."""
        # A new state each time, since a cache would vouch for a service that has since failed.
        request = Request(f"This is test {uuid.uuid4().hex[:8]}.", questions)
        decision = ask(self.decider, request)
        if self._calibration and not self._dry:
            self._calibration.apply_to_decision(decision, request, self.embedder)

    def answer(self, requests: Sequence[Request], progress: Callable[[], object] = lambda: None) -> list[Decision]:
        """Return a decision for each request, in order. Call `check` on their questions first."""
        decider = self.decider
        # A dry run's answers are placeholders, which must be neither calibrated nor logged.
        calibration, log = (None, None) if self._dry else (self._calibration, self._log)
        if isinstance(decider, Metered):
            decider.check_affordable(requests)
        if log is not None:
            from ranker.calibration.log import LOG, append_decision

            LOG.check(log)

        def one(request: Request) -> Decision:
            decision = ask(decider, dataclasses.replace(request, explain=True) if self._explain else request)
            progress()
            return calibration.apply_to_decision(decision, request, self.embedder) if calibration else decision

        decisions = side_by_side(one, requests, decider.limits.concurrency)
        if log is not None:
            for request, decision in zip(requests, decisions, strict=True):
                append_decision(log, request, decision, requested_model=decider.model)
        return decisions
