"""Fit text to a model's window by reading it in overlapping pieces."""

import logging
import math
from collections.abc import Sequence
from itertools import islice

from ranker.models.runtime import Floats, Ids, Model, Tokens

# A long sentence, so that one which straddles a cut is whole in some piece.
_OVERLAP_TOKENS = 64

_log = logging.getLogger("ranker")


def pieces(ids: Ids, room: int) -> list[Ids]:
    """Return overlapping pieces of at most `room` tokens that together cover `ids`."""
    if len(ids) <= room:
        return [ids]
    overlap = min(_OVERLAP_TOKENS, room // 4)
    count = math.ceil((len(ids) - overlap) / (room - overlap))
    # Equal pieces: a short last one would be read with too little around it.
    step = math.ceil((len(ids) - overlap) / count)
    return [ids[index * step : (index + 1) * step + overlap] for index in range(count)]


def question_ids(model: Model, question: str) -> Ids:
    """Return a question's tokens. One that would leave no room for the text loses its middle, with a warning."""
    [ids], room = model.encode([question]), model.prepared.window_tokens // 2
    if len(ids) <= room:
        return ids
    _log.warning("the question has %d tokens; %s reads only its first and last %d", len(ids), model.name, room // 2)
    return ids[: room // 2] + ids[-(room // 2) :]


def run_groups(model: Model, groups: Sequence[Sequence[Tokens]], threads: int) -> tuple[list[list[Floats]], int]:
    """Run every piece of every text together. Return the outputs text by text, and the tokens read."""
    flat = [tokens for group in groups for tokens in group]
    outputs = iter(model.run(flat, threads))
    return [list(islice(outputs, len(group))) for group in groups], sum(len(tokens.ids) for tokens in flat)
