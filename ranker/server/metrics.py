"""What the server reports of its work: figures for Prometheus, and how far embedding has come."""

import contextlib
import logging
import threading
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    """One server's figures. No label holds anything that a client chose."""

    def __init__(self) -> None:
        registry = CollectorRegistry()
        self.registry = registry
        ProcessCollector(registry=registry)
        self.under_way = Gauge("ranker_requests_under_way", "Requests waiting or being worked on.", registry=registry)
        self.tokens = Counter("ranker_input_tokens", "Tokens that the provider read.", registry=registry)
        self._requests = Counter("ranker_requests", "Requests finished.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "ranker_request_seconds",
            "Time to answer, waiting included.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )

    def record(self, route: str, status: int, seconds: float) -> None:
        """Count one request. Refusals are quick, and would flatter the times."""
        self._requests.labels(route, status).inc()
        if status == 200:
            self._seconds.labels(route).observe(seconds)


class Progress(logging.Handler):
    """As a handler of the library's log, it hears how many texts each thread has embedded. It keeps no text."""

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
