"""Let any Python callable answer typed questions."""

from collections.abc import Callable, Mapping
from typing import Any

from ranker.base.errors import ProviderError, RankerError
from ranker.base.judgment import Scale
from ranker.decisions.decider import Limits, decision_by
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request
from ranker.decisions.reading import read_answers


class CallableDecider:
    """Calls `answer(state, questions)`, which returns a Decision or a mapping from name to answer."""

    name = "custom"
    scale: Scale = "estimate"
    limits = Limits()

    def __init__(self, answer: Callable[[Any, Mapping[str, Question]], Any], model: str | None) -> None:
        self._answer, self.model = answer, model

    def decide(self, request: Request) -> Decision:
        """Return the callable's answers, held to the same rules as any provider's."""
        try:
            values = self._answer(request.state, dict(request.questions))
        except RankerError:
            raise
        except Exception as error:
            raise ProviderError(f"the custom provider raised {type(error).__name__}: {error}") from error
        if isinstance(values, Decision):
            return values
        return decision_by(self, read_answers(self.name, request.questions, values))
