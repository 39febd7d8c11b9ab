"""Know how far embedding has come, which is the one step that can keep a reader waiting for minutes."""

import contextlib
import logging
import threading
from collections.abc import Iterator


class Progress(logging.Handler):
    """As a handler of the library's log, it hears each thread's counts. It keeps no text."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._by_thread: dict[int, tuple[int, int]] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if (thread := threading.get_ident()) in self._by_thread and "total" in vars(record):
            self._by_thread[thread] = vars(record)["done"], vars(record)["total"]

    @contextlib.contextmanager
    def followed(self) -> Iterator[None]:
        """Count what this thread embeds until the block ends."""
        self._by_thread[threading.get_ident()] = 0, 0
        try:
            yield
        finally:
            del self._by_thread[threading.get_ident()]

    def counts(self) -> tuple[int, int]:
        """Return how many texts are done, and of how many."""
        counts = list(self._by_thread.values())
        return sum(done for done, _ in counts), sum(total for _, total in counts)
