"""Run a call in a thread that nobody has to wait for."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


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
