"""How much one request may take."""

from dataclasses import dataclass
from typing import NamedTuple

from ranker.serving.access import ListenOptions, Refusal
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
        30.0, "the wait for a head or a body, or for a reply to be read", metavar="SECONDS", least=0.001, most=86_400
    )


class Limit(NamedTuple):
    """The most that a request may take of something, and the flag that raises it."""

    most: int
    flag: str

    def check(self, amount: float, what: str, remedy: str) -> None:
        """Refuse a request that takes more. A smaller one need not wait long."""
        if amount > self.most:
            message = f"{what} would pass the limit of {self.most}; {remedy}, or have the operator raise {self.flag}"
            raise Refusal(413, message, {"Retry-After": "1"})
