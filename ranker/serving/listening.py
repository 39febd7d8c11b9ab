"""Open the port, unless that would answer other machines without a key."""

import logging
import signal
import socket
from collections.abc import Callable

import uvicorn

from ranker.base.background import in_background
from ranker.base.errors import InputError
from ranker.serving.access import is_loopback
from ranker.serving.options import KEY_VARIABLE, ListenOptions

_log = logging.getLogger("ranker")


def run(server: uvicorn.Server, options: ListenOptions, warm_up: Callable[[], None], path: str = "") -> None:
    """Answer until SIGINT or SIGTERM, while the models load. Call it from the main thread."""
    # uvicorn ends by passing a signal on to the handler from before, whose default would fail the exit status.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    with _listen(options) as listener:
        host, port = listener.getsockname()[:2]
        _log.info("listening on http://%s:%s%s", f"[{host}]" if ":" in host else host, port, path)
        in_background(warm_up)
        server.run([listener])


def _listen(options: ListenOptions) -> socket.socket:
    host = options.host.strip("[]")
    if not (is_loopback(host) or options.server_key or options.no_key):
        raise InputError(
            f"--host {host!r:.60} can be reached from other machines; set {KEY_VARIABLE} to a key, "
            "or pass --noKey to answer anyone"
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, options.port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise InputError(
            f"cannot listen on {host:.60} at port {options.port} ({error}); choose another --host or --port"
        ) from error
    # Connections inherit this. Without it a reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
