"""Ask an instruction-tuned reader about a text, and read its answer from the logits of a few words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ranker.models.pieces import pieces, question_ids, run_groups
from ranker.models.runtime import Floats, Model, Tokens

#: The one prompt, for open questions, yes/no questions, statements and bare keywords. Adapters are trained on it.
PROMPT = "Based on the paragraph above, {} OPTIONS: - Yes - No - It is not mentioned"
_REPLIES = ("Yes", "No", "It")


class Odds(NamedTuple):
    """The log-odds of yes, and of no, against silence. An open question that is answered has either."""

    yes: float
    no: float

    @property
    def stated(self) -> float:
        """The log-odds that the text is not silent."""
        return float(np.logaddexp(self.yes, self.no))

    @property
    def side(self) -> float:
        """The log-odds of yes against no."""
        return self.yes - self.no


def read(model: Model, question: str, texts: Sequence[str], threads: int) -> tuple[list[Odds], int]:
    """Return what each text says to the question, from its least silent piece, and the tokens read."""
    groups, tokens = run_groups(model, inputs(model, question, texts), threads)
    odds = ([Odds(float(yes - silent), float(no - silent)) for yes, no, silent in group] for group in groups)
    return [max(group, key=lambda piece: piece.stated) for group in odds], tokens


def inputs(model: Model, question: str, texts: Sequence[str]) -> list[list[Tokens]]:
    """Return what the reader is given for each text, piece by piece."""
    return _prompted(model, "", texts, PROMPT.format(question.strip()), _REPLIES)


def yes_logits(model: Model, before: str, texts: Sequence[str], after: str, threads: int) -> tuple[list[float], int]:
    """Return each text's log-odds of "yes" against "no", from its best piece, and the tokens read."""
    groups, tokens = word_logits(model, before, texts, after, ("yes", "Yes", "no", "No"), threads)
    return [max(float(np.logaddexp(*row[:2]) - np.logaddexp(*row[2:])) for row in group) for group in groups], tokens


def word_logits(
    model: Model, before: str, texts: Sequence[str], after: str, words: Sequence[str], threads: int
) -> tuple[list[list[Floats]], int]:
    """Put each text between two parts of a prompt. Return the words' logits piece by piece, and the tokens read."""
    return run_groups(model, _prompted(model, before, texts, after, words), threads)


def _prompted(model: Model, before: str, texts: Sequence[str], after: str, words: Sequence[str]) -> list[list[Tokens]]:
    opening = model.opening + (model.encode([before])[0] + model.gap if before else ())
    closing = model.gap + question_ids(model, after) + model.closing
    # A word stands for its first token.
    wanted = tuple(ids[0] for ids in model.encode(words))
    room = model.prepared.window_tokens - len(opening) - len(closing)
    return [
        [Tokens(opening + piece + closing, words=wanted) for piece in pieces(ids, room)] for ids in model.encode(texts)
    ]
