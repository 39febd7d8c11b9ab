"""The ways in which an embedder makes one vector of its tokens' states."""

from collections.abc import Callable

from ranker.models.backends import Floats

#: By sentence-transformers' names. The length of the vector does not matter.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}
