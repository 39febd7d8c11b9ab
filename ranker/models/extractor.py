"""Weigh each run of a text's words as the answer to a question, with an extractive model."""

import math
from dataclasses import dataclass

import numpy as np

from ranker.models.cross_encoder import pairing
from ranker.models.pieces import question_ids
from ranker.models.runtime import Floats, Model
from splitters.surrogates import without_surrogates

_LEAD_TOKENS, _LONGEST_ANSWER_TOKENS = 64, 40


@dataclass(frozen=True, slots=True)
class Extraction:
    """For each run of a text's tokens, the log-odds that it answers against that nothing does."""

    #: Where each token starts and ends in the text.
    starts: Floats
    ends: Floats
    #: By first and last token.
    odds: Floats

    def best(self) -> tuple[int, int, float]:
        """Return the start, the end and the log-odds of the likeliest answer."""
        first, last = np.unravel_index(self.odds.argmax(), self.odds.shape)
        return int(self.starts[first]), int(self.ends[last]), float(self.odds[first, last])

    @property
    def sureness(self) -> float:
        """The chance, if any run answers, that it is exactly the likeliest."""
        return float(1 / np.exp(self.odds - self.odds.max()).sum())

    def around(self, start: int, end: int) -> float:
        """Return the log-odds of the likeliest answer that has some of these characters."""
        return float(self.odds[self.starts < end][:, self.ends > start].max(initial=-math.inf))

    def within(self, start: int, end: int) -> float:
        """Return the log-odds of the likeliest answer that has only these characters."""
        inside = (self.ends > start) & (self.starts < end)
        return float(self.odds[inside][:, inside].max(initial=-math.inf))


def extract(model: Model, question: str, lead: str, text: str) -> Extraction | None:
    """Read `text` after the end of `lead`, as far as the window goes. None if it has no tokens."""
    pair = pairing(model, question_ids(model, question))
    encoded = model.tokenizer.encode(without_surrogates(lead + text), add_special_tokens=False)
    places = np.array(encoded.offsets, np.float32).reshape(-1, 2) - len(lead)
    before, frame = int((places[:, 1] <= 0).sum()), len(pair(()).ids)
    first = max(0, before - _LEAD_TOKENS)
    ids = tuple(encoded.ids[first : first + model.prepared.window_tokens - frame])
    if (count := first + len(ids) - before) < 1:
        return None
    logits = model.run([pair(ids)], 1)[0].reshape(-1, 2)
    # The first token stands for "no answer" (Devlin et al., 2019, section 4.3).
    own = (logits - logits[0])[: -len(model.closing)][-count:]
    starts, ends = places[before : before + count].clip(0).T
    length = np.arange(count) - np.arange(count)[:, None]
    odds = np.where((length >= 0) & (length < _LONGEST_ANSWER_TOKENS), own[:, :1] + own[:, 1], -np.inf)
    return Extraction(starts, ends, odds)
