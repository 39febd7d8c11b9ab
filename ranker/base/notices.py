"""The library's log: say something only once, and hear what is said."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterator


@functools.lru_cache(maxsize=256)
def say_once(message: str, level: int = logging.WARNING) -> None:
    """Log a message, unless this process has done so lately."""
    logging.getLogger("ranker").log(level, "%s", message)


@contextlib.contextmanager
def hearing(listener: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    """Pass each message to `listener` until the block ends. One for which that returns False is dropped."""
    logging.getLogger("ranker").addFilter(listener)
    try:
        yield
    finally:
        logging.getLogger("ranker").removeFilter(listener)
