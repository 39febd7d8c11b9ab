"""Stop waiting for a call that has no limit of its own on its whole time."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def within(deadline: float, call: Callable[[], T]) -> T:
    """Return what `call` gives, or raise TimeoutError. httpx times each read, not their sum or a name's lookup."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(max(deadline - time.monotonic(), 0))
