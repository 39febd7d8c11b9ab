"""Run slow work away from the event loop, one piece at a time, and know how far it has come."""

import contextlib
import contextvars
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from ranker.providers.parallel import check_wanted


class Work(logging.Handler):
    """What the models are doing. As a handler of the library's log, it hears of downloads and embedding."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._turn = threading.Lock()
        #: None when nothing is under way.
        self.status: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if self.status and record.levelno == logging.INFO:
            self.status = record.getMessage()

    @contextlib.contextmanager
    def turn(self, status: str) -> Iterator[None]:
        """Wait for the work before, since each piece uses every core. A call that was cancelled meanwhile ends here."""
        with self._turn:
            check_wanted()
            self.status = status
            try:
                yield
            finally:
                self.status = None


def in_background(call: Callable[[], str | None]) -> Future[str | None]:
    """Start a call in a daemon thread, so that stopping the server does not wait for a download."""
    outcome: Future[str | None] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return outcome
