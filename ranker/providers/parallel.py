"""Run requests side by side, and stop the rest once nobody waits for them."""

import contextvars
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from ranker.base.errors import ProviderError

T = TypeVar("T")
R = TypeVar("R")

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


def side_by_side(work: Callable[[T], R], items: Sequence[T], width: int) -> list[R]:
    """Return `work` of each item, in order, with up to `width` under way. The first failure is raised."""
    if width == 1 or len(items) < 2:
        return [work(item) for item in items]
    import queue

    pending, lock = enumerate(items), threading.Lock()
    finished: queue.SimpleQueue[tuple[int, R] | BaseException] = queue.SimpleQueue()

    def serve() -> None:
        try:
            while True:
                with lock:
                    task = next(pending, None)
                if task is None:
                    return
                check_wanted()
                finished.put((task[0], work(task[1])))
        except BaseException as error:
            finished.put(error)

    results: dict[int, R] = {}
    with waiting():
        # Daemon threads, because an executor would make a failure or Ctrl-C wait for stalled requests.
        for _ in range(min(width, len(items))):
            threading.Thread(target=contextvars.copy_context().run, args=(serve,), daemon=True).start()
        while len(results) < len(items):
            outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            results[outcome[0]] = outcome[1]
    return [results[index] for index in range(len(items))]
