"""One attempt at an HTTP request, bounded in time and size."""

import os
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import httpx

from ranker.base.background import within
from ranker.base.certificates import trusted_context
from ranker.base.errors import InputError, ReplyError, TransportError
from ranker.base.waiting import check_wanted
from ranker.providers.remote.endpoint import Endpoint

# 400 questions of 255 options each come to about 6 MB.
MOST_REPLY_BYTES = 16 * 2**20
_MOST_REDIRECTS = 3


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole response, of any status. Header names are in lower case."""

    status: int
    headers: Mapping[str, str]
    body: bytes


class Interrupted(TransportError):
    """No whole response came. `sent` says whether the service may have done, and charged for, the work."""

    def __init__(self, message: str, *, sent: bool) -> None:
        super().__init__(message)
        self.sent = sent


def post(endpoint: Endpoint, body: bytes, *, timeout_seconds: float, concurrency: int) -> Reply:
    """Send JSON and return the response. Waiting for one of the `concurrency` places is not timed."""
    try:
        url = httpx.URL(endpoint.url)
    except httpx.InvalidURL:
        raise InputError(f"{endpoint.address_from} is not a usable address; check it") from None
    client, places = _line(endpoint, url, concurrency)
    with places:
        check_wanted()
        deadline = time.monotonic() + timeout_seconds
        # Causes are not chained, because httpx's exceptions hold the request and so the key.
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                reply = within(deadline, partial(_send, client, url, endpoint, body, deadline))
                if reply.status not in (307, 308):
                    return reply
                url = _redirected(url, reply, endpoint)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = f"{endpoint.shown} could not be reached ({endpoint.scrub(str(error)):.120})"
            raise Interrupted(f"{cause}; check {endpoint.address_from} and the network", sent=False) from None
        except (httpx.TimeoutException, TimeoutError):
            cause = f"{endpoint.shown} timed out after {timeout_seconds:g} s"
            raise Interrupted(f"{cause}; try again later, or raise --timeout", sent=True) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            cause = f"the reply from {endpoint.shown} was cut short or garbled ({type(error).__name__})"
            raise Interrupted(f"{cause}; try again later", sent=True) from None
    raise TransportError(f"{endpoint.shown} redirects again and again; check {endpoint.address_from}")


def _send(client: httpx.Client, url: httpx.URL, endpoint: Endpoint, body: bytes, deadline: float) -> Reply:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json",
        # Uncompressed, so that the cap on a reply's size is a cap on memory.
        "Accept-Encoding": "identity",
        "User-Agent": "noulrank",
    } | ({"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {})
    timeout = httpx.Timeout(max(deadline - time.monotonic(), 0.001))
    # Not built by the client, which is shared and would add one caller's cookies to another's request.
    request = httpx.Request("POST", url, headers=headers, content=body, extensions={"timeout": timeout.as_dict()})
    response = client.send(request, stream=True)
    try:
        received = bytearray()
        for chunk in response.iter_raw():
            received += chunk
            if len(received) > MOST_REPLY_BYTES:
                raise ReplyError(
                    f"the reply from {endpoint.shown} is larger than {MOST_REPLY_BYTES // 2**20} MiB; "
                    f"check {endpoint.address_from}"
                )
            # Nobody is waiting any more, so the connection can go.
            if time.monotonic() > deadline:
                raise TimeoutError
    finally:
        response.close()
    return Reply(response.status_code, dict(response.headers), bytes(received))


def _redirected(url: httpx.URL, reply: Reply, endpoint: Endpoint) -> httpx.URL:
    target = url.join(reply.headers.get("location", ""))
    if (target.scheme, target.netloc) != (url.scheme, url.netloc):
        elsewhere = endpoint.scrub(f"{target.scheme}://{target.netloc.decode()}")
        raise TransportError(
            f"{endpoint.shown} redirects to {elsewhere:.100}, and neither key nor text is sent on to another "
            f"host; if you trust it, pass it as {endpoint.address_from}"
        )
    return target


# Kept for the process, so that calls reuse connections and the limit holds over all of them together.
_lines: dict[tuple[object, ...], tuple[httpx.Client, threading.Semaphore]] = {}
_opening = threading.Lock()


def _line(endpoint: Endpoint, url: httpx.URL, concurrency: int) -> tuple[httpx.Client, threading.Semaphore]:
    # A forked process must not share its parent's sockets.
    name = os.getpid(), url.scheme, url.netloc, concurrency
    with _opening:
        if name not in _lines:
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=concurrency)
            try:
                # A proxy cannot reach this machine's own servers, and should not see their traffic.
                client = httpx.Client(verify=trusted_context(), limits=limits, trust_env=not endpoint.loopback)
            except (ImportError, OSError, ValueError, httpx.InvalidURL):
                raise TransportError(
                    "the proxy or certificate settings cannot be used; check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
                ) from None
            _lines[name] = client, threading.Semaphore(concurrency)
        return _lines[name]
