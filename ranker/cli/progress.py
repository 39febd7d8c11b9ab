"""Show on standard error how far a command has come."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ranker.base.notices import hearing

T = TypeVar("T")


@contextmanager
def progress_bar(*, delay: float = 0, in_logs: bool = True, **settings: Any) -> Iterator[Callable[..., object]]:
    """Yield the function that advances a bar. With `in_logs`, a file gets it too, twice a minute."""
    from tqdm import tqdm

    on_terminal = sys.stderr.isatty()
    pause = 0.1 if on_terminal else 30
    settings |= {"delay": delay if on_terminal else pause, "disable": not (on_terminal or in_logs)}
    with suppress(OSError, ValueError):
        # tqdm draws nothing on a terminal that reports no size, as some containers' do.
        if not all(os.get_terminal_size(sys.stderr.fileno())):
            settings |= {"ncols": 79, "nrows": 24}
    # Work ends in bursts, so the mean rate gives a steadier time left than the recent one.
    with tqdm(mininterval=pause, maxinterval=pause, miniters=1, smoothing=0, **settings) as bar:

        def make_room(record: logging.LogRecord) -> bool:
            if on_terminal:
                bar.clear()
            return True

        with hearing(make_room):
            yield bar.update


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Keep a warning that many questions or rows raise from burying the rest."""
    seen = Counter[str]()

    def is_fresh(record: logging.LogRecord) -> bool:
        wording = record.getMessage() if record.msg == "%s" else str(record.msg)
        seen[wording] += 1
        return seen[wording] == 1

    with hearing(is_fresh):
        yield
    if repeats := seen.total() - len(seen):
        logging.getLogger("ranker").warning("warnings like the above that are not shown: %d", repeats)


@contextmanager
def question_bar(total: int) -> Iterator[Callable[..., object]]:
    """Like `progress_bar`, for questions whose repeated warnings would bury the report."""
    with each_warning_once(), progress_bar(desc="asking", total=total, unit="", leave=False, in_logs=False) as advance:
        yield advance


def all_asked(total: int, results: Iterable[T]) -> list[T]:
    """Return all the results, with a bar while they come."""
    done = []
    with question_bar(total) as advance:
        for result in results:
            done.append(result)
            advance()
    return done
