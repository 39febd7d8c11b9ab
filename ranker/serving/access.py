"""Decide who is answered."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers

from ranker.serving.options import ListenOptions
from ranker.serving.refusal import Refusal

_PORT = re.compile(r":\d*$")
_NOT_FORMS = ("application/json", "application/octet-stream")


def is_loopback(host: str) -> bool:
    """Tell whether a name or address can only mean this machine. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rstrip(".") == "localhost"


def check_access(headers: Headers, options: ListenOptions) -> None:
    """Refuse a request without the key or, where there is none, one that another site made a browser send."""
    if options.server_key:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(key.strip().encode(), options.server_key.encode()):
            raise Refusal(
                401,
                "the key is missing or wrong; send the server's key as Authorization: Bearer KEY",
                headers={"WWW-Authenticate": "Bearer"},
            )
        return
    # A site can point its own name at 127.0.0.1, and its scripts could then read the replies.
    if not options.no_key and not is_loopback(_PORT.sub("", headers.get("host", "localhost")).strip("[]")):
        raise Refusal(403, "without a key only localhost is served; behind a proxy, pass --serverKey or --noKey")
    # Browsers let other sites post forms, but ask first before they post these, and this server never agrees.
    if "origin" in headers and headers.get("content-type", "").split(";")[0].strip().lower() not in _NOT_FORMS:
        raise Refusal(403, "a browser must send Content-Type: application/json")
