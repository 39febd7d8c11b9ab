"""Run slow work one piece at a time, and know how far it has come."""

import contextlib
import logging
import threading
from collections.abc import Iterator

from ranker.base.waiting import check_wanted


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
