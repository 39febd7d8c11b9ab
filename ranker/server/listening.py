"""Open the port, unless that would answer other machines without a key."""

import socket

from ranker.base.errors import InputError
from ranker.server.access import is_loopback
from ranker.server.options import KEY_VARIABLE, ServerOptions


def listen(options: ServerOptions) -> socket.socket:
    """Return the listening socket, or raise InputError."""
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


def address_of(listener: socket.socket) -> str:
    """Return the URL at which a socket listens."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
