"""Open the port, and answer while the models load."""

import logging
import signal
import socket
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import uvicorn

from ranker.base.background import in_background
from ranker.base.errors import InputError
from ranker.serving.access import ListenOptions


def listen(app: Any, options: ListenOptions, warm_up: Callable[[], None], path: str = "", **settings: Any) -> None:
    """Answer until SIGINT or SIGTERM, or raise what `warm_up` does. Call it from the main thread."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none", **settings))

    def stop_if_failed(work: Future[None]) -> None:
        if work.exception():
            server.should_exit = True

    # uvicorn ends by passing a signal on to the handler from before, whose default would fail the exit status.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    with _listener(options.host.strip("[]"), options.port) as listener:
        host, port = listener.getsockname()[:2]
        logging.getLogger("ranker").info(
            "listening on http://%s:%s%s", f"[{host}]" if ":" in host else host, port, path
        )
        warming = in_background(warm_up)
        warming.add_done_callback(stop_if_failed)
        server.run([listener])
    if warming.done():
        warming.result()


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        remedy = "choose another --host or --port"
        raise InputError(f"cannot listen on {host:.60} at port {port} ({error}); {remedy}") from error
    # Connections inherit this. Without it a reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
