"""Join a Ray cluster, or start a local Ray that neither listens nor calls beyond this machine."""

import contextlib
import logging
import os
import secrets
import socket
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ranker.base.errors import InputError, ProviderError, missing_extra
from ranker.batch.locations import cause
from ranker.batch.worker import environment

#: Ray reads these when it is imported, in each of its processes.
LOOPBACK_VARIABLES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name this holds on Linux too. Without it Ray takes the interface that leads to a public
    # name server for its own address, even when it is given 127.0.0.1, and then listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would copy the working folder and install the environment again.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
#: Ray asks Google's metadata server about a TPU that it detects, and does not look for one whose count is given.
NO_TPU = {"TPU": 0}

_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.CRITICAL}
_CONNECT_SECONDS = 5


@contextlib.contextmanager
def session(address: str | None, cpus: int) -> Iterator[Any]:
    """Yield the `ray` module, connected to `address` or else to a new local Ray with this many CPUs."""
    variables = {"RAY_USAGE_STATS_ENABLED": "0"}
    if address is None:
        # A token keeps this machine's other users off Ray's ports. Left to itself, Ray would store one in ~/.ray.
        variables = LOOPBACK_VARIABLES | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # Ray prints a traceback for each retry on standard output, which belongs to the summary. Its logs keep them.
    with environment(variables), open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        try:
            import ray
        except ImportError as error:
            raise missing_extra("--executor ray", "ray") from error
        try:
            if address is None:
                _start(ray, cpus)
            else:
                _join(ray, address)
            yield ray
        finally:
            ray.shutdown()


@contextlib.contextmanager
def without_dashboard() -> Iterator[None]:
    """Keep a head node that starts within the block from starting the dashboard's process.

    Ray starts it even with the dashboard and usage reporting off, and it then asks the metadata addresses of
    three clouds where it is. No setting prevents that.
    """
    from ray._private import ray_constants
    from ray._private.node import Node

    start = getattr(Node, "start_api_server", None)
    if start is None or getattr(ray_constants, "ENABLE_RAY_CLUSTER", True):
        raise InputError("this Ray cannot be kept to 127.0.0.1; start a cluster yourself and pass --address")
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        Node.start_api_server = start  # type: ignore[method-assign]


def _start(ray: Any, cpus: int) -> None:
    alone = {"include_dashboard": False, "_node_ip_address": "127.0.0.1", "resources": dict(NO_TPU)}
    with without_dashboard():
        try:
            # "local" makes it pass over RAY_ADDRESS and any Ray that happens to be running.
            ray.init("local", num_cpus=cpus, **alone, **_QUIET)
        except Exception as error:
            raise ProviderError(f"Ray did not start ({cause(error)}); use --executor local") from error


def _join(ray: Any, address: str) -> None:
    place = None if address == "auto" else _host_and_port(address)
    try:
        if place:
            # Ray would keep trying a wrong address for minutes.
            socket.create_connection(place, _CONNECT_SECONDS).close()
        ray.init(address, **_QUIET)
    except Exception as error:
        remedy = "check the address, and that RAY_AUTH_MODE and RAY_AUTH_TOKEN are the cluster's"
        raise ProviderError(f"the Ray cluster at {address} cannot be joined ({cause(error)}); {remedy}") from error


def _host_and_port(address: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.hostname and parts.port and parts.scheme in ("", "ray") and "@" not in address:
            return parts.hostname, parts.port
    raise InputError("--address takes HOST:PORT, ray://HOST:PORT or auto")
