"""Stop work once nobody waits for it."""

import contextvars
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ranker.base.errors import ProviderError

# One event for each caller up the chain. It is set when that caller has stopped waiting.
_left: contextvars.ContextVar[tuple[threading.Event, ...]] = contextvars.ContextVar("left", default=())


@contextmanager
def waiting() -> Iterator[None]:
    """Mark work started inside as wanted only until the block ends, in whichever thread it runs."""
    left = threading.Event()
    token = _left.set((*_left.get(), left))
    try:
        yield
    finally:
        left.set()
        _left.reset(token)


def check_wanted() -> None:
    """Raise if the result of this work is no longer awaited, so that nothing more is paid for."""
    if any(left.is_set() for left in _left.get()):
        raise ProviderError("the request was dropped because its caller had stopped waiting")
