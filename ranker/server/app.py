"""The routes, and the path that every request takes: access, a place in the queue, the body, a worker."""

import logging
import time
import traceback
import uuid
from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib import resources
from typing import Any

from prometheus_client import generate_latest
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from ranker.base.errors import InputError, ProviderError, RankerError
from ranker.base.findings import Findings
from ranker.base.json_values import dumps, loads
from ranker.base.ranking import Ranking
from ranker.base.verdict import Verdict
from ranker.server import cohere, fields, native, openapi, system_one
from ranker.server.bodies import Arrival, draining
from ranker.server.connections import TimedProtocol
from ranker.server.desk import routes as page
from ranker.server.desk.documents import Desk
from ranker.server.metrics import Metrics
from ranker.server.openapi import Route
from ranker.server.options import Limit
from ranker.server.service import Service
from ranker.server.workers import Workers
from ranker.serving.access import Refusal
from ranker.serving.listening import listen
from splitters.errors import SplitError

PUBLIC = {
    "/v1/rank": Route(native.rank, Ranking, native.RankRequest),
    "/v1/locate": Route(native.locate, Ranking, native.RankRequest),
    "/v1/find": Route(native.find, Findings, native.RankRequest),
    "/v1/check": Route(native.check, Verdict | openapi.Support, native.CheckRequest),
    "/v1/split": Route(native.split, openapi.Split, native.SplitRequest),
    "/v1/rerank": Route(cohere.rerank, openapi.Reranking, cohere.RerankRequest),
    "/v2/rerank": Route(cohere.rerank, openapi.Reranking, cohere.RerankRequest),
    "/v1/systemone": Route(system_one.decide, openapi.Decision, system_one.SystemOneRequest),
    "/v1/models": Route(system_one.models, openapi.Models),
    "/v1/info": Route(native.info, openapi.Info),
    "/health": Route(native.health, openapi.Status),
    "/ready": Route(native.ready, openapi.Status),
}

_PROMETHEUS = "text/plain; version=0.0.4"
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    # With Trusted Types and no policy, the browser refuses to turn any string into markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

_log = logging.getLogger("ranker")


def serve(service: Service) -> None:
    """Answer until SIGINT or SIGTERM, or raise what kept the models from loading. Call it from the main thread."""
    _log.addHandler(service.progress)
    protocol = partial(TimedProtocol, service.options.body_timeout)
    listen(create_app(service), service.options, service.warm_up, http=protocol, lifespan="off")


def create_app(service: Service) -> Starlette:
    """Return the application."""
    routes = _Routes(service)
    desk = Desk(service)
    guarded = PUBLIC.keys() - {"/health", "/ready"}
    for path, (answer, _, body) in PUBLIC.items():
        if body:
            routes.post(path, partial(_translated, partial(answer, service), body), service.body_limit)
        else:
            routes.get(path, partial(answer, service), guarded=path in guarded)
    described = partial(openapi.document, PUBLIC, guarded if service.options.server_key else ())
    routes.get("/openapi.json", cache(described), guarded=False)
    routes.get("/metrics", lambda: Response(generate_latest(routes.metrics.registry), 200, _HEADERS, _PROMETHEUS))
    for path, answer in page.POSTS.items():
        routes.post(path, page.answering(desk, answer), service.body_limit)
    routes.post("/page/file", partial(page.upload, desk), service.file_limit)
    routes.get("/page/offer", partial(page.offer, service))
    routes.get("/page/progress", partial(page.progress, service))
    for file in resources.files("ranker.server").joinpath("page").iterdir():
        if kind := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            content = partial(Response, file.read_bytes(), 200, _HEADERS, kind)
            routes.get("/" if file.name == "index.html" else f"/{file.name}", content, guarded=False)
    return routes.app


class _Routes:
    """Adds routes for functions that return a result, JSON, a file's content or a response."""

    def __init__(self, service: Service) -> None:
        self.app = Starlette(exception_handlers={HTTPException: lambda request, error: _refused(error)})
        self.app.router.redirect_slashes = False
        self.app.add_middleware(draining, service.options.body_timeout)
        self._service = service
        self.metrics = Metrics()
        self._workers = Workers(service.options.workers, service.options.max_queue)
        self.metrics.under_way.set_function(lambda: self._workers.admitted)

    def get(self, path: str, answer: Callable[[], Any], *, guarded: bool = True) -> None:
        async def respond(request: Request) -> Response:
            return self._response(answer())

        self._add("GET", path, respond, guarded)

    def post(self, path: str, answer: Callable[[bytes, Any], Any], limit: Limit) -> None:
        def work(request: Request, body: Arrival) -> Response:
            with self._service.progress.followed():
                return self._response(answer(body.content(), request.query_params))

        async def respond(request: Request) -> Response:
            body = Arrival(request, limit)
            with self._workers.place():
                await body.receive(self._service.options.body_timeout)
                return await self._workers.run(partial(work, request, body), request.is_disconnected)

        self._add("POST", path, respond, guarded=True)

    def _add(self, method: str, path: str, respond: Callable[[Request], Awaitable[Response]], guarded: bool) -> None:
        async def endpoint(request: Request) -> Response:
            started = time.monotonic()
            try:
                if guarded:
                    self._service.options.check_access(request.headers)
                response = await respond(request)
            except Exception as error:
                response = _refused(error)
            # TypeSafe's client raises when it is asked for the id of a reply that has none.
            if path in ("/v1/systemone", "/v1/models"):
                response.headers["X-TypeSafe-Request-Id"] = str(uuid.uuid4())
            if method == "POST":
                self.metrics.record(path, response.status_code, time.monotonic() - started)
            return response

        self.app.add_route(path, endpoint, [method])

    def _response(self, reply: Any) -> Response:
        if isinstance(reply, Response):
            return reply
        if isinstance(reply, bytes):
            return Response(reply, 200, _HEADERS, "application/octet-stream")
        reply = reply if isinstance(reply, dict) else reply.to_dict()
        usage = reply.get("usage") or reply.get("meta", {}).get("tokens", {})
        self.metrics.tokens.inc(usage.get("input_tokens", 0))
        return Response(dumps(reply), 200, _HEADERS, "application/json")


def _translated(answer: Callable[[Any], Any], body: type[BaseModel], data: bytes, query: Any) -> Any:
    return answer(body.model_validate(loads(data)))


def _refused(error: Exception) -> Response:
    refusal = refusal_for(error)
    return Response(dumps(refusal.to_dict()), refusal.status, {**_HEADERS, **refusal.headers}, "application/json")


def refusal_for(error: Exception) -> Refusal:
    """Return the reply to any exception. The server's own failures are logged, and not described to clients."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ValidationError):
        return fields.invalid(error)
    if isinstance(error, InputError | SplitError):
        return Refusal(422, fields.in_field_names(str(error)))
    if isinstance(error, HTTPException):
        return Refusal(
            error.status_code, f"{error.detail.lower()}; /openapi.json lists the routes", error.headers or {}
        )
    # Their messages may name the operator's files and addresses.
    if isinstance(error, RankerError):
        _log.error("a request failed: %s", error)
    else:
        # Its message could quote a request, so the log gets the place instead.
        place = traceback.extract_tb(error.__traceback__)[-1]
        _log.error("a request failed with an internal %s at %s:%s", type(error).__name__, place.filename, place.lineno)
    if isinstance(error, ProviderError):
        return Refusal(502, "the server's provider could not answer; the server's log has the cause")
    return Refusal(500, "the server failed; its log has the cause")
