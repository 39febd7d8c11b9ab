"""How the answers to typed questions lie beside the rows that they are about."""

from collections.abc import Iterable, Mapping
from typing import Any

from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer
from ranker.decisions.questions import Choice, Question, Score

Row = dict[str, Any]


class Layout:
    """The columns that are added to rows. None takes the name of one of the rows' `own` columns.

    `relative` and `fit` say what a choice will hold. With `lone`, the one question's columns go without its name.
    """

    def __init__(
        self, own: Iterable[str], questions: Mapping[str, Question], *, relative: bool, fit: bool, lone: bool = False
    ) -> None:
        self._own = list(own)
        taken = {heading.casefold() for heading in self._own}
        #: For each added heading: its question, and what it shows of the answer.
        self._columns: dict[str, tuple[str, str]] = {}
        for name, question in questions.items():
            details = ["score" if relative else "probability", *["fit"] * fit] if isinstance(question, Choice) else []
            for detail in ("answer", *details, *["confidence"] * isinstance(question, Score)):
                heading = detail if lone else name if detail == "answer" else f"{name} {detail}"
                self._columns[_claim(heading, taken)] = name, detail
        self._error = _claim("error", taken)
        self._answers = None if lone else _claim("answers", taken)

    @property
    def headings(self) -> list[str]:
        """The header row of a spreadsheet."""
        return [*self._own, *self._columns, self._error]

    def answered(self, row: Row, answers: Mapping[str, Answer], whole: Mapping[str, Any]) -> Row:
        """Return the row with its answers. JSON Lines also shows them `whole`, which a spreadsheet leaves out."""
        cells = {heading: _cell(answers[name], detail) for heading, (name, detail) in self._columns.items()}
        return row | cells | ({self._answers: whole} if self._answers else {})

    def failed(self, row: Row, error: str) -> Row:
        """Return a row that lacks answers, with the reason."""
        return row | {self._error: error}


def is_unmatched(answer: Answer) -> bool:
    """Tell whether a choice rests on nothing but the order of its options."""
    return isinstance(answer, ChoiceAnswer) and answer.matched is False and answer.probabilities is None


def _claim(heading: str, taken: set[str]) -> str:
    while heading.casefold() in taken:
        heading = f"ranker {heading}"
    taken.add(heading.casefold())
    return heading


def _cell(answer: Answer, detail: str) -> str | float | None:
    if is_unmatched(answer):
        return None
    if isinstance(answer, NoulAnswer):
        return answer.noul
    if isinstance(answer, ChoiceAnswer):
        return answer.choice if detail == "answer" else answer.fit if detail == "fit" else answer.scores[answer.choice]
    return answer.score if detail == "answer" else answer.confidence
