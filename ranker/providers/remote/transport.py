"""One attempt at an HTTP request, bounded in time and size."""

import os
import ssl
import threading
import time
from contextlib import closing
from functools import partial

import httpx

from ranker.base.background import within
from ranker.base.certificates import trusted_context
from ranker.base.errors import InputError, ReplyError, TransportError
from ranker.base.waiting import check_wanted
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.remote.refusals import Passing, refusal

# 400 questions of 255 options each come to about 6 MB.
MOST_REPLY_BYTES = 16 * 2**20
_MOST_REDIRECTS = 3
# A reply is asked for uncompressed, so that the cap on its size is a cap on memory.
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "noulrank"}

# Kept for the process, so that calls reuse connections and the limit holds over all of them together.
_lines: dict[tuple[object, ...], tuple[httpx.Client, threading.Semaphore]] = {}
_opening = threading.Lock()


def post(endpoint: Endpoint, body: bytes, timeout_seconds: float, concurrency: int) -> bytes:
    """Send JSON and return a successful response's body. Waiting for one of the `concurrency` places is not timed."""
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
                response, received = within(deadline, partial(_send, client, url, endpoint, body, deadline))
                if response.is_success:
                    return received
                if response.status_code not in (307, 308):
                    raise refusal(response.status_code, response.headers, received, endpoint)
                url = _redirected(url, response.headers.get("location", ""), endpoint)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = f"{endpoint.shown} could not be reached ({endpoint.scrub(str(error)):.120})"
            raise Passing(f"{cause}; check {endpoint.address_from} and the network") from None
        except (httpx.TimeoutException, TimeoutError):
            cause = f"{endpoint.shown} timed out after {timeout_seconds:g} s"
            raise Passing(f"{cause}; try again later, or raise --timeout", charged=True) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            cause = f"the reply from {endpoint.shown} was cut short or garbled ({type(error).__name__})"
            raise Passing(f"{cause}; try again later", charged=True) from None
    raise TransportError(f"{endpoint.shown} redirects again and again; check {endpoint.address_from}")


def _send(
    client: httpx.Client, url: httpx.URL, endpoint: Endpoint, body: bytes, deadline: float
) -> tuple[httpx.Response, bytes]:
    headers = {"Content-Type": "application/json", **_HEADERS}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    timeout = httpx.Timeout(max(deadline - time.monotonic(), 0.001))
    # Not built by the client, which is shared and would add one caller's cookies to another's request.
    request = httpx.Request("POST", url, headers=headers, content=body, extensions={"timeout": timeout.as_dict()})
    received = bytearray()
    with closing(client.send(request, stream=True)) as response:
        for chunk in response.iter_raw():
            received += chunk
            if len(received) > MOST_REPLY_BYTES:
                size = f"larger than {MOST_REPLY_BYTES // 2**20} MiB"
                raise ReplyError(f"the reply from {endpoint.shown} is {size}; check {endpoint.address_from}")
            # Nobody is waiting any more, so the connection can go.
            if time.monotonic() > deadline:
                raise TimeoutError
    return response, bytes(received)


def _redirected(url: httpx.URL, location: str, endpoint: Endpoint) -> httpx.URL:
    target = url.join(location)
    if (target.scheme, target.netloc) != (url.scheme, url.netloc):
        elsewhere = endpoint.scrub(f"{target.scheme}://{target.netloc.decode()}")
        raise TransportError(
            f"{endpoint.shown} redirects to {elsewhere:.100}, and neither key nor text is sent on to another "
            f"host; if you trust it, pass it as {endpoint.address_from}"
        )
    return target


def _line(endpoint: Endpoint, url: httpx.URL, concurrency: int) -> tuple[httpx.Client, threading.Semaphore]:
    # A forked process must not share its parent's sockets.
    name = os.getpid(), url.scheme, url.netloc, concurrency
    with _opening:
        if name not in _lines:
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=concurrency)
            try:
                # Loading certificates takes 30 ms, so a line that has no use for them believes none.
                plain = endpoint.loopback and url.scheme == "http"
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else trusted_context()
                # A proxy cannot reach this machine's own servers, and should not see their traffic.
                client = httpx.Client(verify=context, limits=limits, trust_env=not endpoint.loopback)
            except (ImportError, OSError, ValueError, httpx.InvalidURL):
                raise TransportError(
                    "the proxy or certificate settings cannot be used; check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
                ) from None
            _lines[name] = client, threading.Semaphore(concurrency)
        return _lines[name]
