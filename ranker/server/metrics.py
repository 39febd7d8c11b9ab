"""What the server reports to Prometheus. No label holds anything that a client chose."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    """One server's figures."""

    def __init__(self, under_way: Callable[[], float]) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("ranker_requests_under_way", "Requests waiting or being worked on.", registry=registry).set_function(
            under_way
        )
        self._requests = Counter("ranker_requests", "Requests finished.", ("route", "status"), registry=registry)
        self._seconds = Histogram(
            "ranker_request_seconds",
            "Time to answer, waiting included.",
            ("route",),
            buckets=_SECONDS,
            registry=registry,
        )
        self._tokens = Counter("ranker_input_tokens", "Tokens that the provider read.", registry=registry)

    def record(self, route: str, status: int, seconds: float) -> None:
        """Count one request. Refusals are quick, and would flatter the times."""
        self._requests.labels(route, status).inc()
        if status == 200:
            self._seconds.labels(route).observe(seconds)

    def count_tokens(self, tokens: int) -> None:
        """Add to the tokens read."""
        self._tokens.inc(tokens)

    def render(self) -> bytes:
        """Return the figures in the text format."""
        return generate_latest(self._registry)
