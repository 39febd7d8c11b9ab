"""Cut work into requests that fit a provider, and cut again when it says that one does not."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ranker.base.errors import TransportError
from ranker.decisions.questions import Question, as_text

R = TypeVar("R")

# English runs at about four bytes a token and other scripts at fewer, so this errs towards too many.
_BYTES_PER_TOKEN = 3


class Overflow(TransportError):
    """A provider refused a request as too large. Smaller ones may pass."""


def estimate_tokens(text: str | bytes) -> int:
    """Return a generous guess at a text's tokens. The services publish no tokenizer."""
    size = len(text.encode(errors="replace") if isinstance(text, str) else text)
    return -(-size // _BYTES_PER_TOKEN)


def tokens_of(question: Question) -> int:
    """Return that guess for a question with its outcomes."""
    return estimate_tokens(as_text(question.to_dict()))


def room_left(limit: int | None, state: str) -> int | None:
    """Return the tokens that a limit leaves beside a state. None stands for no limit."""
    return None if limit is None else limit - estimate_tokens(state)


def least(*limits: int | None) -> int | None:
    """Return the tightest of the limits that are set."""
    return min((limit for limit in limits if limit is not None), default=None)


def pack(sizes: Iterable[int], *, most_items: int | None, most_size: int | None) -> list[list[int]]:
    """Return runs of positions within both limits. An item that is too large by itself stands alone."""
    windows: list[list[int]] = []
    used = 0
    for position, size in enumerate(sizes):
        if not windows or len(windows[-1]) == most_items or (most_size is not None and used + size > most_size):
            windows.append([])
            used = 0
        windows[-1].append(position)
        used += size
    return windows


def halving(send: Callable[[Sequence[int]], R], window: Sequence[int]) -> list[R]:
    """Return what `send` gives for the window, or for its halves in turn wherever it overflows."""
    try:
        return [send(window)]
    except Overflow as error:
        if len(window) == 1:
            raise Overflow(f"{error} (this was a single block: lower --maxBlockChars)") from error
    middle = len(window) // 2
    return halving(send, window[:middle]) + halving(send, window[middle:])
