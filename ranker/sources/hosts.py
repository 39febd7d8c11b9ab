"""Which hosts may be fetched from."""

import re
from collections.abc import Sequence

from ranker.base.errors import InputError

_PATTERN = re.compile(r"(?P<below>\*\.)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?")


def check_hosts(patterns: Sequence[object]) -> None:
    """Raise InputError unless each is `HOST` or `*.DOMAIN`, with or without a port."""
    for pattern in patterns:
        if not isinstance(pattern, str) or not _PATTERN.fullmatch(pattern.lower()):
            raise InputError("--allowHost takes a host alone, such as example.com, '*.example.com' or localhost:8080")


def is_allowed(host: str, port: int | None, patterns: Sequence[str]) -> bool:
    """Tell whether a pattern covers the host. One without a port covers only the scheme's own, given here as None."""
    for found in filter(None, (_PATTERN.fullmatch(pattern.lower()) for pattern in patterns)):
        wanted, named = found["host"].strip("[]").rstrip("."), host.lower().rstrip(".")
        at_port = int(found["port"]) in ((port,) if port else (80, 443)) if found["port"] else port is None
        if at_port and (named.endswith(f".{wanted}") if found["below"] else named == wanted):
            return True
    return False
