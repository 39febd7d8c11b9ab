"""Ask an instruction-tuned reader about a text, and read its answer from the logits of a few words."""

import re
from collections.abc import Sequence

import numpy as np

from ranker.models.pieces import pieces, question_ids, run_groups
from ranker.models.runtime import Floats, Model, Tokens

_YES, _NO = ("yes", "Yes"), ("no", "No")
# An opening auxiliary verb, unless it only makes a request polite.
_POLAR = re.compile(
    r"\s*(is|are|was|were|am|do|does|did|can|could|may|might|must|shall|should|will|would|has|have|had)(n['’]t)?\b"
    r"(?! you (please )?(tell|explain|show|list|describe|know)\b)",
    re.IGNORECASE,
)
# The model seldom picks "not mentioned". On the sample questions, this puts both prompts on one scale.
_POLAR_LEAN = 3.0


def word_logits(
    model: Model, before: str, texts: Sequence[str], after: str, words: Sequence[str], threads: int
) -> tuple[list[list[Floats]], int]:
    """Put each text between two parts of a prompt. Return the words' logits piece by piece, and the tokens read.

    A word stands for its first token.
    """
    opening = model.opening + (model.encode([before])[0] + model.gap if before else ())
    closing = model.gap + question_ids(model, after) + model.closing
    wanted = tuple(ids[0] for ids in model.encode(words))
    room = model.prepared.window_tokens - len(opening) - len(closing)
    groups = [
        [Tokens(opening + piece + closing, words=wanted) for piece in pieces(ids, room)] for ids in model.encode(texts)
    ]
    return run_groups(model, groups, threads)


def yes_logits(model: Model, before: str, texts: Sequence[str], after: str, threads: int) -> tuple[list[float], int]:
    """Return the log-odds of "yes" against "no" for each text, from its best piece, and the tokens read."""
    groups, tokens = word_logits(model, before, texts, after, _YES + _NO, threads)
    return [max(float(np.logaddexp(*row[:2]) - np.logaddexp(*row[2:])) for row in group) for group in groups], tokens


def is_polar(question: str) -> bool:
    """Say whether a question asks for yes or no."""
    return _POLAR.match(question) is not None


def verdicts(model: Model, question: str, texts: Sequence[str], threads: int) -> tuple[list[float], int]:
    """Return the log-odds that each text answers the question, and the tokens read."""
    if not is_polar(question):
        prompt = f"Question: {question} Does the passage answer the question? yes or no"
        return yes_logits(model, "", texts, prompt, threads)
    # Asked whether a text answers "Can I...?", the model tends to say whether you can. Here "no" counts too.
    prompt = f"Based on the paragraph above, {question} OPTIONS: - Yes - No - It is not mentioned"
    groups, tokens = word_logits(model, "", texts, prompt, ("Yes", "No", "It"), threads)
    logits = (max(float(np.logaddexp(yes, no) - silent) for yes, no, silent in group) for group in groups)
    return [logit - _POLAR_LEAN for logit in logits], tokens
