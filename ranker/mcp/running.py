"""Speak the protocol on the standard streams or over HTTP, while the models load in the background."""

import logging

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from ranker.base.background import in_background
from ranker.mcp.service import Service
from ranker.mcp.tools import create_server
from ranker.serving import listening
from ranker.serving.access import check_access
from ranker.serving.options import ListenOptions
from ranker.serving.refusal import Refusal

# A client may hold a stream open for ever.
_STOP_SECONDS = 3

_log = logging.getLogger("ranker")


def serve(service: Service, http: ListenOptions | None) -> None:
    """Answer until standard input ends or, over HTTP, until SIGINT or SIGTERM. Call it from the main thread."""
    server = create_server(service)
    _log.addHandler(service.work)
    try:
        if http is None:
            in_background(service.get_ready)
            server.run("stdio")
        else:
            _serve_http(server, service, http)
    finally:
        _log.removeHandler(service.work)


def _serve_http(server: MCPServer, service: Service, options: ListenOptions) -> None:
    # `check_access` guards against rebinding, by the same rules as for `ranker serve`.
    app = server.streamable_http_app(
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False)
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                check_access(Headers(scope=scope), options)
        except Refusal as refusal:
            await JSONResponse(refusal.to_dict(), refusal.status, refusal.headers)(scope, receive, send)
        else:
            await app(scope, receive, send)

    config = uvicorn.Config(
        guarded, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_STOP_SECONDS
    )
    listening.run(uvicorn.Server(config), options, service.get_ready, "/mcp")
