"""A question that comes with other ways of putting it."""

from collections.abc import Sequence

#: Each costs the cross-encoder another pass over its blocks.
MOST_WORDINGS = 4


class Worded(str):
    """The question itself to all who read it. A stage that only finds blocks asks `wordings_of` for the others."""

    wordings: Sequence[str] = ()


def worded(question: str, others: Sequence[str]) -> str:
    """Return the question with its other wordings, in an order of their own and each once."""
    if not (distinct := sorted({other.strip() for other in others} - {question.strip(), ""})):
        return question
    whole = Worded(question)
    whole.wordings = str(question), *distinct
    return whole


def wordings_of(question: str) -> Sequence[str]:
    """Return every wording, the question's own first."""
    return question.wordings if isinstance(question, Worded) else (question,)
