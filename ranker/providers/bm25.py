"""Choose an option by the words that it shares with the state."""

import logging
from collections.abc import Mapping
from typing import Any

from ranker.base.judgment import Scale
from ranker.decisions.answers import ChoiceAnswer
from ranker.decisions.decider import Limits, decision_by
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Request, as_text, outcomes
from ranker.retrieval.bm25 import Bm25


class Bm25Decider:
    """Each option's name and description is a document, and the state is the query."""

    name = "bm25"
    model = None
    scale: Scale = "relative"
    limits = Limits(types=(Choice.type,))

    def __init__(self, language: str) -> None:
        self._language = language

    def decide(self, request: Request) -> Decision:
        """Return relative scores, and no probabilities."""
        query = _words(request.state)
        answers = {name: self._choose(name, outcomes(question), query) for name, question in request.questions.items()}
        return decision_by(self, answers)

    def _choose(self, name: str, options: Mapping[str, Any], query: str) -> ChoiceAnswer:
        texts = [f"{option.replace('_', ' ')}\n{_words(about)}" for option, about in options.items()]
        scores = dict(zip(options, Bm25(texts, self._language).scores(query), strict=True))
        answer = ChoiceAnswer(relative_scores=scores, matched=any(scores.values()))
        if not answer.matched:
            logging.getLogger("ranker").warning(
                "no option of question %.60r matched a word of the state, so all of them tie; "
                "describe the options, or pass --provider local",
                name,
            )
        return answer


def _words(value: Any) -> str:
    """Return the text within any JSON value. Its JSON form would glue escapes such as \\n to words."""
    if isinstance(value, dict):
        return "\n".join(f"{key} {_words(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(_words, value))
    return "" if value is None else as_text(value)
