"""Listen, load the models, and stop once the requests under way are answered."""

import logging
import signal
import socket
import threading

import uvicorn

from ranker.base.errors import InputError
from ranker.server.access import is_loopback
from ranker.server.app import create_app
from ranker.server.connections import timed_protocol
from ranker.server.options import KEY_VARIABLE, ServerOptions
from ranker.server.service import Service

_log = logging.getLogger("ranker")


def serve(service: Service) -> None:
    """Answer until SIGINT or SIGTERM, or raise what kept the models from loading. Call it from the main thread."""
    ready = threading.Event()
    failures: list[Exception] = []
    app, protocol = create_app(service, ready), timed_protocol(service.options.body_timeout)
    config = uvicorn.Config(app, http=protocol, log_config=None, access_log=False, lifespan="off", ws="none")
    server = uvicorn.Server(config)

    def load() -> None:
        try:
            service.warm_up()
        except Exception as error:
            failures.append(error)
            server.should_exit = True
        else:
            ready.set()
            _log.info("ready")

    # uvicorn ends by passing a signal on to the handler from before, whose default would fail the exit status.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    with _listen(service.options) as listener:
        host, port = listener.getsockname()[:2]
        _log.info("listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        # A daemon, so that stopping does not wait for a download.
        threading.Thread(target=load, daemon=True).start()
        server.run([listener])
    for failure in failures:
        raise failure


def _listen(options: ServerOptions) -> socket.socket:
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
