"""Where a server listens, who is answered, and what the others are told."""

import hmac
import ipaddress
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Self

from ranker.base.checks import Options
from ranker.base.errors import InputError
from splitters.declared import option

KEY_VARIABLE = "RANKER_SERVER_KEY"

_NOT_FORMS = ("application/json", "application/octet-stream")
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    413: "request_too_large",
    429: "rate_limit_error",
    499: "client_left",
    502: "provider_error",
}


@dataclass(eq=False)
class Refusal(Exception):
    """A request that gets no answer. `faults` locate what is wrong in the body, for status 422."""

    status: int
    message: str
    headers: Mapping[str, str] = field(default_factory=dict)
    faults: Sequence[Mapping[str, Any]] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the reply's body, which both Cohere and System One clients can read."""
        if self.status == 422:
            faults = self.faults or [{"loc": ["body"], "msg": self.message, "type": "value_error"}]
            return {"message": self.message, "detail": faults}
        kind = _ERROR_TYPES.get(self.status) or HTTPStatus(self.status).name.lower()
        return {"message": self.message, "detail": {"error_type": kind, "message": self.message}}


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
        if self.server_key is not None and not re.fullmatch("[!-~]+", self.server_key):
            raise InputError("the server's key must be printable ASCII without spaces, so that it fits in a header")
        if self.server_key and self.no_key:
            raise InputError(f"--noKey contradicts --serverKey and {KEY_VARIABLE}; leave one of them out")
        if not (is_loopback(self.host) or self.server_key or self.no_key):
            remedy = f"set {KEY_VARIABLE} to a key, or pass --noKey to answer anyone"
            raise InputError(f"--host {self.host!r:.60} can be reached from other machines; {remedy}")

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """Return the options for some flags, with the environment's key unless they have one."""
        return cls(**{"server_key": os.environ.get(KEY_VARIABLE, "").strip() or None, **given})

    def check_access(self, headers: Mapping[str, str]) -> None:
        """Refuse a request without the key or, where there is none, one that another site made a browser send."""
        if self.server_key:
            scheme, _, key = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(key.strip().encode(), self.server_key.encode()):
                message = "the key is missing or wrong; send the server's key as Authorization: Bearer KEY"
                raise Refusal(401, message, {"WWW-Authenticate": "Bearer"})
        # A site can point its own name at 127.0.0.1, and its scripts could then read the replies.
        elif not self.no_key and not is_loopback(re.sub(r":\d*$", "", headers.get("host", "localhost"))):
            raise Refusal(403, "without a key only localhost is served; behind a proxy, pass --serverKey or --noKey")
        # Browsers let other sites post forms, but ask first before they post these, and this server never agrees.
        elif "origin" in headers and headers.get("content-type", "").split(";")[0].strip().lower() not in _NOT_FORMS:
            raise Refusal(403, "a browser must send Content-Type: application/json")


def is_loopback(host: str) -> bool:
    """Tell whether a name or address can only mean this machine. No name is looked up."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower().rstrip(".") == "localhost"
