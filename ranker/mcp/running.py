"""Speak the protocol on the standard streams or over HTTP, while the models load in the background."""

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from ranker.base.background import in_background
from ranker.mcp.service import Service
from ranker.mcp.tools import create_server
from ranker.serving.access import ListenOptions, Refusal
from ranker.serving.listening import listen

# A client may hold a stream open for ever.
_STOP_SECONDS = 3


def serve(service: Service, http: ListenOptions | None) -> None:
    """Answer until standard input ends or, over HTTP, until SIGINT or SIGTERM. Call it from the main thread."""
    server = create_server(service)
    if http is None:
        in_background(service.warm_up)
        return server.run("stdio")
    # `check_access` guards against rebinding, by the same rules as for `ranker serve`.
    app = server.streamable_http_app(
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False)
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                http.check_access(Headers(scope=scope))
        except Refusal as refusal:
            await JSONResponse(refusal.to_dict(), refusal.status, refusal.headers)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return listen(guarded, http, service.warm_up, "/mcp", timeout_graceful_shutdown=_STOP_SECONDS)
