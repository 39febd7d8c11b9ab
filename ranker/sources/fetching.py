"""Fetch one URL, bounded in time, redirects and size."""

import hashlib
import time
from collections.abc import Mapping
from email.message import Message
from functools import partial
from typing import NamedTuple

import httpx

from ranker.base.background import within
from ranker.base.certificates import trusted_context
from ranker.base.errors import InputError
from ranker.sources.detours import Glance
from ranker.sources.options import ReadOptions
from ranker.sources.reading import unpacked
from ranker.sources.signed import shown

_MOST_REDIRECTS = 10
_HEADERS = {
    # Sites that can send Markdown then spare us their navigation.
    "Accept": "text/markdown, text/html;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip",
    "User-Agent": "noulrank",
}
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
# A proxy cannot reach this machine's own servers.
_DIRECT = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))


class Fetched(NamedTuple):
    """A reply's content, decompressed, and what the server said of it."""

    data: bytes
    #: The file name that the server gave it, if any, and the path that it came from after any redirects.
    names: tuple[str, ...]
    media_type: str
    charset: str | None
    #: The headers that ask whether it has changed.
    conditions: Mapping[str, str]
    has_password: bool
    #: A hash of where redirects led, which may be a secret. None if at most the scheme or the query changed.
    landed: str | None = None


class Known(NamedTuple):
    """An earlier reply's `conditions`. They say nothing of the pages on the way to it."""

    landed: str | None
    conditions: Mapping[str, str]


class Unchanged(Exception):
    """The server says that its content is as it was."""


def fetch(url: str, options: ReadOptions, known: Known | None = None) -> Fetched:
    """Return what a URL holds, or raise InputError. With `known`, it may raise Unchanged."""
    try:
        target = httpx.URL(url)
        # A host that is not valid IDNA raises only when it is asked for.
        _ = target.host
    except (httpx.InvalidURL, ValueError):
        raise InputError("a URL is malformed; check its host and port") from None
    _check(target, "", options)
    name, deadline = shown(url), time.monotonic() + options.fetch_timeout
    # Causes are not chained, because httpx's exceptions hold the query, and a signed link's key is in that.
    try:
        return within(deadline, partial(_follow, target, name, known, options, deadline))
    except InputError:
        raise
    except (httpx.TimeoutException, TimeoutError):
        raise InputError(
            f"{name} did not arrive within {options.fetch_timeout:g} s; try again later, or raise --fetchTimeout"
        ) from None
    except (httpx.ConnectError, httpx.ProxyError) as error:
        raise InputError(f"{name} could not be reached ({error!s:.120}); check the URL and the network") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        cause = f"the reply from {name} was cut short or garbled ({type(error).__name__})"
        raise InputError(f"{cause}; try again later") from None


def _follow(url: httpx.URL, name: str, known: Known | None, options: ReadOptions, deadline: float) -> Fetched:
    try:
        client = httpx.Client(mounts=_DIRECT, timeout=options.fetch_timeout, verify=trusted_context())
    except (ImportError, OSError, ValueError, httpx.InvalidURL):
        raise InputError(
            "the proxy or certificate settings cannot be used; check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
        ) from None
    first = _place(url)
    with client:
        for _ in range(_MOST_REDIRECTS + 1):
            landed = None if _place(url) == first else hashlib.sha256(_place(url).encode()).hexdigest()[:16]
            conditions = known.conditions if known and known.landed == landed else {}
            # A validator is any bytes, which were read as Latin-1.
            headers = {key.encode(): value.encode("latin-1") for key, value in {**_HEADERS, **conditions}.items()}
            with client.stream("GET", url, headers=headers) as reply:
                if reply.status_code == 304 and conditions:
                    raise Unchanged
                if reply.next_request:
                    url = reply.next_request.url
                else:
                    found = _page(reply, _content(reply, name, options, deadline), first, name)
                    if isinstance(found, Fetched):
                        return found._replace(landed=landed)
                    url = found
            _check(url, f"{name} redirects, and ", options)
            if time.monotonic() > deadline:
                raise TimeoutError
    raise InputError(f"{name} redirects more than {_MOST_REDIRECTS} times, perhaps in a loop; check it in a browser")


def _page(reply: httpx.Response, data: bytes, first: str, name: str) -> Fetched | httpx.URL:
    """Return what a reply holds, or the URL to which its page sends a browser on."""
    said = {key.decode("latin-1").lower(): value.decode("latin-1") for key, value in reply.headers.raw}
    media_type = said.get("content-type", "").partition(";")[0].strip().lower()
    url = reply.url
    may_be_html = "html" in media_type or not media_type
    page = Glance(data, reply.headers.get("refresh", "")) if may_be_html else Glance(b"")
    if (onward := url.join(page.moved_to or "").copy_with(fragment=None)) != url.copy_with(fragment=None):
        return onward
    if may_be_html and page.asks_to_sign_in(first, _place(url)):
        raise InputError(f"{name} redirects to a sign-in page; save the page from a browser, and name the file")
    disposition = Message()
    disposition["content-disposition"] = said.get("content-disposition", "")
    # A date cannot tell two changes of one second apart, so it is used only where there is no ETag.
    conditions = next(({ask: said[key]} for key, ask in _CONDITIONS.items() if key in said), {})
    names = disposition.get_filename(""), url.path
    return Fetched(data, names, media_type, reply.charset_encoding, conditions, page.has_password)


def _place(url: httpx.URL) -> str:
    return url.netloc.decode() + url.path


def _check(url: httpx.URL, prefix: str, options: ReadOptions) -> None:
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise InputError(f"{prefix}only http and https URLs with a valid host and port are fetched; check the URL")
    if url.userinfo:
        raise InputError(f"{prefix}a URL with a password in it would show in every citation; download the file first")
    if not any(options.allows(spelling, url.port) for spelling in (url.host, url.raw_host.decode())):
        host = f"{url.netloc.decode():.260}"
        raise InputError(f"{prefix}{host} is not an allowed host; to fetch from it, start with --allowHost {host}")


def _content(reply: httpx.Response, name: str, options: ReadOptions, deadline: float) -> bytes:
    if reply.status_code not in (200, 203):
        status = f"{reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}".strip()
        remedy = "try again later" if reply.status_code == 429 or reply.status_code >= 500 else "check it in a browser"
        raise InputError(f"{name} answered {status}; {remedy}")
    encoding = reply.headers.get("content-encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise InputError(f"{name} came compressed as {encoding!r:.40}, though gzip was asked for; download it first")
    if int(reply.headers.get("content-length", 0)) > options.max_document_bytes:
        raise options.too_large(name)
    received = bytearray()
    # Raw, since httpx would expand each chunk in full before its size could be seen.
    for chunk in reply.iter_raw():
        received += chunk
        if len(received) > options.max_document_bytes:
            raise options.too_large(name)
        # Nobody is waiting any more, so the connection can go.
        if time.monotonic() > deadline:
            raise TimeoutError
    return unpacked(bytes(received), name, options)
