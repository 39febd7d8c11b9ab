"""Run requests side by side, and stop the rest once nobody waits for them."""

import contextvars
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from ranker.base.waiting import check_wanted, waiting

T = TypeVar("T")
R = TypeVar("R")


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
