"""Where a server listens, and who may ask."""

import os
from dataclasses import dataclass
from typing import Any, Self

from ranker.base.checks import Options
from ranker.base.errors import InputError
from splitters.declared import option

KEY_VARIABLE = "RANKER_SERVER_KEY"


@dataclass(frozen=True, slots=True, kw_only=True)
class ListenOptions(Options):
    """The settings of any server that speaks HTTP."""

    host: str = option("127.0.0.1", "where to listen; beyond loopback needs a key or --noKey", metavar="ADDRESS")
    port: int = option(8000, "the port; 0 takes a free one", least=0, most=65_535)
    server_key: str | None = option(
        None, f"the key that clients must send; {KEY_VARIABLE} is safer", metavar="KEY", secret=True
    )
    no_key: bool = option(False, "answer anyone who can reach the address, under any host name")

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        key = self.server_key
        if key is not None and not (key and all("!" <= character <= "~" for character in key)):
            raise InputError("the server's key must be printable ASCII without spaces, so that it fits in a header")
        if key and self.no_key:
            raise InputError(f"--noKey contradicts --serverKey and {KEY_VARIABLE}; leave one of them out")

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """Return the options for some flags, with the environment's key unless they have one."""
        return cls(**{"server_key": os.environ.get(KEY_VARIABLE, "").strip() or None, **given})
