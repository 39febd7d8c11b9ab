"""Run requests side by side, and stop the rest once nobody waits for them."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from typing import TypeVar

from ranker.base.background import in_background
from ranker.base.waiting import check_wanted, waiting

T = TypeVar("T")
R = TypeVar("R")


def side_by_side(work: Callable[[T], R], items: Sequence[T], width: int) -> list[R]:
    """Return `work` of each item, in order, with up to `width` under way. The first failure is raised."""
    if width == 1 or len(items) < 2:
        return [work(item) for item in items]
    pending, results = iter(list(enumerate(items))), {}

    def serve() -> None:
        for index, item in pending:
            check_wanted()
            results[index] = work(item)

    # Not an executor, which would make a failure or Ctrl-C wait for stalled requests.
    with waiting():
        for worker in as_completed([in_background(serve) for _ in items[:width]]):
            worker.result()
    return [results[index] for index in range(len(items))]
