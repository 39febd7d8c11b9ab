"""Where a service is, and which key may be sent there."""

import ipaddress
import logging
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from ranker.base.errors import InputError
from ranker.providers.options import FoundAddress

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A route and its key. Messages use `shown`, since an address's query may hold a secret too."""

    url: str = field(repr=False)
    key: str | None = field(repr=False)
    #: The flags and variables that set them, for messages.
    address_from: str
    key_from: str
    needs_key: bool
    #: The variable whose key was kept back from this address.
    withheld: str | None
    model_from: str = "--model"

    @property
    def shown(self) -> str:
        return self.scrub(urlsplit(self.url)._replace(query="").geturl())

    @property
    def loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return host == "localhost" or ipaddress.ip_address(host).is_loopback
        except ValueError:
            return False

    def check_key(self) -> None:
        """Before the first request: refuse a missing key, and warn of one that is withheld or exposed."""
        host = urlsplit(self.url).hostname
        if self.withheld:
            _log.warning(
                "%s is not sent to %s, since that address comes from a config file that was only found in "
                "this folder; if you trust the file, name it with --configFile",
                self.withheld,
                host,
            )
        if self.key is None and self.needs_key:
            raise InputError(f"{host} needs a key; set {self.key_from}, or pass {self.address_from} for another server")
        if self.key is not None and self.url.startswith("http:") and not self.loopback:
            _log.warning("the key travels to %s unencrypted; use an https address", host)

    def scrub(self, text: str) -> str:
        """Return text from the service without the key, which some echo."""
        for secret in (self.key, urlsplit(self.url).query):
            if secret:
                # A placeholder key such as "x" must not eat every x in a sentence.
                pattern = re.escape(secret) if len(secret) >= 8 else rf"\b{re.escape(secret)}\b"
                text = re.sub(pattern, "[key]", text)
        return text


def environment(name: str | None) -> str | None:
    """Return a variable's value. A blank one counts as unset."""
    return (os.environ.get(name, "").strip() or None) if name else None


def chosen_address(given: str | None, variable: str, default: str) -> str:
    """Return a flag's address, else a variable's. A blank flag, as an unset shell variable gives, stays blank."""
    return (environment(variable) or default) if given is None else given


def resolve(
    address: str,
    route: Callable[[str], str],
    key: str | None,
    *,
    hosted: Mapping[str, str],
    variable: str | None,
    flags: tuple[str, str] = ("--baseUrl", "--apiKey"),
) -> Endpoint:
    """Return the endpoint at `address`, whose path `route` completes.

    Without a `key`, a host in `hosted` gets the one in its own variable, and any host the one in `variable`.
    """
    parts = _parsed(address, flags[0])
    own_variable = hosted.get(parts.hostname or "") if parts.scheme == "https" else None
    if key is None:
        key = environment(own_variable)
    withheld = variable if key is None and environment(variable) and isinstance(address, FoundAddress) else None
    if key is None and not withheld:
        key = environment(variable)
    key, key_from = (key or "").strip() or None, " or ".join(filter(None, (own_variable or variable, flags[1])))
    if key is not None and not re.fullmatch("[!-~]+", key):
        raise InputError(f"the key holds a space or a character that no key has; check {key_from}")
    url = parts._replace(path=route(parts.path.rstrip("/")), fragment="").geturl()
    return Endpoint(url, key, flags[0], key_from, needs_key=own_variable is not None, withheld=withheld)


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
