"""How much one request may take."""

from dataclasses import dataclass

from ranker.serving.options import ListenOptions
from splitters.declared import option


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerOptions(ListenOptions):
    """The settings that only the server has. No request can change them."""

    index: str | None = option(None, "search this stored index when a request brings no text", metavar="INDEX")
    workers: int = option(2, "requests worked on at once", least=1, most=256)
    max_queue: int = option(64, "further requests that may wait; beyond that the reply is 429", least=0)
    max_body_bytes: int = option(4 * 2**20, "refuse a larger body, after decompression too", least=1, most=2**40)
    max_file_bytes: int | None = option(
        None, "refuse a larger file on the page (default: 8 times --maxBodyBytes)", least=1, most=2**40
    )
    max_blocks: int = option(10_000, "refuse a request that brings or asks for more blocks", least=1)
    max_judged: int = option(1000, "refuse to have a model read more blocks, documents or options at once", least=1)
    body_timeout: float = option(
        30.0,
        "seconds that a head or a body may take to arrive, or a reply may lie unread",
        metavar="SECONDS",
        least=0.001,
        most=86_400,
    )

    @property
    def file_bytes(self) -> int:
        """The number that `max_file_bytes` stands for. A PDF is many times the size of its text."""
        return self.max_file_bytes or 8 * self.max_body_bytes
