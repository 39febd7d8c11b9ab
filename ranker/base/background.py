"""Run calls in threads that nobody has to wait for: one, one within a deadline, or many side by side."""

import contextvars
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from typing import TypeVar

from ranker.base.waiting import check_wanted, waiting

T = TypeVar("T")
R = TypeVar("R")


def in_background(call: Callable[[], T]) -> Future[T]:
    """Start a call in a daemon thread, so that the process can end before a download does."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return outcome


def within(deadline: float, call: Callable[[], T]) -> T:
    """Return what `call` gives, or raise TimeoutError. httpx times each read, not their sum or a name's lookup."""
    return in_background(call).result(max(deadline - time.monotonic(), 0))


def side_by_side(work: Callable[[T], R], items: Sequence[T], width: int) -> list[R]:
    """Return `work` of each item, in order, with up to `width` under way. The first failure is raised."""
    if width == 1 or len(items) < 2:
        return [work(item) for item in items]
    pending = iter(list(enumerate(items)))
    results = {}

    def serve() -> None:
        for index, item in pending:
            check_wanted()
            results[index] = work(item)

    # Not an executor, which would make a failure or Ctrl-C wait for stalled requests.
    with waiting():
        for worker in as_completed([in_background(serve) for _ in items[:width]]):
            worker.result()
    return [results[index] for index in range(len(items))]
