"""Where a service is, and which key may be sent there."""

import ipaddress
import logging
import os
import re
from collections.abc import Callable, Mapping
from urllib.parse import SplitResult, urlsplit

from ranker.base.errors import InputError
from ranker.providers.options import FoundAddress

_log = logging.getLogger("ranker")


class Endpoint:
    """The `address`, whose path `route` completes, and its key. Messages use `shown`, as a query may be secret too.

    Without a `key`, a host in `hosted` gets the one in its own variable, and any host the one in `variable`.
    """

    #: For messages, like `address_from` and `key_from`: the flag that names the model.
    model_from = "--model"

    def __init__(
        self,
        address: str,
        route: Callable[[str], str],
        key: str | None,
        hosted: Mapping[str, str],
        variable: str | None,
        flags: tuple[str, str] = ("--baseUrl", "--apiKey"),
    ) -> None:
        parts = _parsed(address, flags[0])
        parts = parts._replace(path=route(parts.path.rstrip("/")), fragment="")
        own = hosted.get(parts.hostname or "") if parts.scheme == "https" else None
        self._parts = parts
        self._own = own
        self.address_from = flags[0]
        self.key_from = " or ".join(filter(None, (own or variable, flags[1])))
        if key is None:
            key = environment(own)
        self._withheld = key is None and isinstance(address, FoundAddress) and environment(variable) and variable
        if key is None and not self._withheld:
            key = environment(variable)
        self.key = (key or "").strip() or None
        if self.key and not re.fullmatch("[!-~]+", self.key):
            raise InputError(f"the key holds a space or a character that no key has; check {self.key_from}")
        self.url = parts.geturl()
        self.shown = self.scrub(parts._replace(query="").geturl())
        try:
            self.loopback = parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
        except ValueError:
            self.loopback = False

    def check_key(self) -> None:
        """Before the first request: refuse a missing key, and warn of one that is withheld or exposed."""
        host = self._parts.hostname
        if self._withheld:
            _log.warning(
                f"{self._withheld} is not sent to {host}, since that address comes from a config file that was only "
                "found in this folder; if you trust the file, name it with --configFile"
            )
        if self.key is None and self._own:
            raise InputError(f"{host} needs a key; set {self.key_from}, or pass {self.address_from} for another server")
        if self.key and self._parts.scheme == "http" and not self.loopback:
            _log.warning("the key travels to %s unencrypted; use an https address", host)

    def scrub(self, text: str) -> str:
        """Return text from the service without the key, which some echo."""
        for secret in filter(None, (self.key, self._parts.query)):
            # A placeholder key such as "x" must not eat every x in a sentence.
            text = re.sub(re.escape(secret) if len(secret) >= 8 else rf"\b{re.escape(secret)}\b", "[key]", text)
        return text


def environment(name: str | None) -> str | None:
    """Return a variable's value. A blank one counts as unset."""
    return (os.environ.get(name, "").strip() or None) if name else None


def chosen_address(given: str | None, variable: str, default: str) -> str:
    """Return a flag's address, else a variable's. A blank flag, as an unset shell variable gives, stays blank."""
    return (environment(variable) or default) if given is None else given


def _parsed(address: str, flag: str) -> SplitResult:
    # The address is never quoted: a key pasted in its place would be printed.
    try:
        parts = urlsplit(address.strip())
        usable = parts.scheme in ("http", "https") and (parts.hostname or "").encode("idna") and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not address.strip().isprintable() or " " in address.strip():
        raise InputError(f"{flag}, or its variable, is not an address; give one such as http://127.0.0.1:8000")
    if "@" in parts.netloc:
        raise InputError(f"{flag} holds a user name or password; leave it out and give the key separately")
    return parts
