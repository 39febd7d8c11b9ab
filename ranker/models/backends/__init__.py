"""What runs a model. Above this, a model is a tokenizer and a function from tokens to numbers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Ids = tuple[int, ...]
Floats = NDArray[np.float32]

#: How an embedder makes one vector of its tokens' states, by sentence-transformers' names. Its length does not matter.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}


class Tokens(NamedTuple):
    """One input to a model."""

    ids: Ids
    #: For a pair, which text each token belongs to.
    segments: Ids = ()
    #: For a reader, the tokens whose logits are wanted.
    words: Ids = ()


class Backend(Protocol):
    """A loaded model. Its library's errors pass through."""

    tokenizer: Tokenizer

    def working(self, threads: int) -> AbstractContextManager[int]:
        """Enclose calls of `run` on so many cores, and say how many of them may be made at once."""

    def run(self, tokens: Tokens) -> Floats:
        """Return an embedder's unit vector, a cross-encoder's logits, or a reader's logits of `tokens.words`."""
