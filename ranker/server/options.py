"""Where the server listens, who may ask, and how much one request may take."""

from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from splitters.declared import option

KEY_VARIABLE = "RANKER_SERVER_KEY"


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerOptions(Options):
    """The settings that only the server has. No request can change them."""

    host: str = option("127.0.0.1", "where to listen; beyond loopback needs a key or --noKey", metavar="ADDRESS")
    port: int = option(8000, "the port; 0 takes a free one", least=0, most=65_535)
    server_key: str | None = option(
        None, f"the key that clients must send; {KEY_VARIABLE} is safer", metavar="KEY", secret=True
    )
    no_key: bool = option(False, "answer anyone who can reach the address, under any host name")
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

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        key = self.server_key
        if key is not None and not (key and all("!" <= character <= "~" for character in key)):
            raise InputError("the server's key must be printable ASCII without spaces, so that it fits in a header")
        if key and self.no_key:
            raise InputError(f"--noKey contradicts --serverKey and {KEY_VARIABLE}; leave one of them out")

    @property
    def file_bytes(self) -> int:
        """The number that `max_file_bytes` stands for. A PDF is many times the size of its text."""
        return self.max_file_bytes or 8 * self.max_body_bytes
