"""The routes, and the path that every request takes: access, a place in the queue, the body, a worker."""

import datetime
import threading
import time
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import metadata, resources
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException

from ranker.server import bodies, cohere, metrics, native, replies, system_one
from ranker.server.access import check_access
from ranker.server.refusals import Refusal, refusal_for
from ranker.server.service import Service
from ranker.server.workers import Workers
from ranker.sources.json_text import dumps, loads

_Translator = Callable[[Service, Any], dict[str, Any]]
_Endpoint = Callable[[Request], Awaitable[Response]]

_POSTS: dict[str, tuple[str, type[BaseModel], _Translator, type[BaseModel]]] = {
    "/v1/rank": ("Find the blocks that answer a question", native.RankRequest, native.rank, replies.Ranking),
    "/v1/locate": (
        "Find the sentences that answer a question",
        native.RankRequest,
        partial(native.rank, locating=True),
        replies.Ranking,
    ),
    "/v1/check": ("Say whether the text confirms a claim", native.CheckRequest, native.check, replies.Verdict),
    "/v1/split": ("Split text into blocks", native.SplitRequest, native.split, replies.Split),
    "/v1/rerank": ("Rerank, as Cohere's version 1", cohere.RerankRequest, cohere.rerank, replies.Reranking),
    "/v2/rerank": ("Rerank, as Cohere's version 2", cohere.RerankRequest, cohere.rerank, replies.Reranking),
    "/v1/systemone": ("Answer typed questions", system_one.SystemOneRequest, system_one.decide, replies.Decision),
}
_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/marking.js": ("marking.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# TypeSafe's client raises when it is asked for the id of a reply that has none.
_WITH_REQUEST_ID = ("/v1/systemone", "/v1/models")
_SCHEMAS = "#/components/schemas/{model}"
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": replies.Error, "description": "The request was refused. 413 and 429 come with Retry-After."},
    "5XX": {"model": replies.Error, "description": "The server or its provider failed, or is not ready."},
}


def create_app(service: Service, ready: threading.Event) -> FastAPI:
    """Return the application. `ready` is set once the models are loaded."""
    routes = _Routes(service, ready)
    # The interactive documentation would load its scripts from another site.
    app = FastAPI(title="noulrank", version=routes.version, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_exception_handler(HTTPException, _refuse)
    app.add_middleware(bodies.draining, service.options)
    # This only tells the OpenAPI document about the key.
    keyed = [Depends(HTTPBearer(auto_error=False))] if service.options.server_key else []

    def add(method: str, path: str, summary: str, endpoint: _Endpoint, reply: Any, **more: Any) -> None:
        public = path in ("/health", "/ready")
        app.add_api_route(
            path,
            endpoint if public else routes.guarded(path, endpoint),
            methods=[method],
            summary=summary,
            operation_id=path.strip("/").replace("/", "_"),
            response_model=reply,
            responses=_ERRORS if reply else {},
            dependencies=[] if public else keyed,
            **more,
        )

    for path, (summary, request, translate, reply) in _POSTS.items():
        schema = {"$ref": _SCHEMAS.format(model=request.__name__)}
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        add("POST", path, summary, routes.queued(request, translate), reply, openapi_extra={"requestBody": body})
    add("GET", "/v1/models", "List the models", routes.models, replies.Models)
    add("GET", "/v1/info", "Show the provider and the limits", routes.info, replies.Info)
    add("GET", "/health", "Say that the server is up", routes.health, replies.Status)
    add("GET", "/ready", "Say whether the models are loaded", routes.readiness, replies.Status)
    # Some load balancers probe with HEAD.
    add("HEAD", "/health", "", routes.health, None, include_in_schema=False)
    add("HEAD", "/ready", "", routes.readiness, None, include_in_schema=False)
    add("GET", "/metrics", "Report to Prometheus", routes.report, None, include_in_schema=False)
    for path, (name, kind) in _PAGE.items():
        app.add_route(path, _file(name, kind), include_in_schema=False)
    # FastAPI never sees these models, since bodies are bounded and parsed away from the event loop.
    requests = dict.fromkeys(request for _, request, _, _ in _POSTS.values())
    schemas = models_json_schema([(request, "validation") for request in requests], ref_template=_SCHEMAS)[1]
    app.openapi()["components"]["schemas"].update(schemas["$defs"])
    return app


class _Routes:
    def __init__(self, service: Service, ready: threading.Event) -> None:
        self._service, self._options, self._ready = service, service.options, ready
        self._workers = Workers(self._options.workers, self._options.max_queue)
        self._metrics = metrics.Metrics(lambda: self._workers.admitted)
        self._started = datetime.date.today().isoformat()
        self.version = metadata.version("noulrank")

    def guarded(self, path: str, endpoint: _Endpoint) -> _Endpoint:
        async def answer(request: Request) -> Response:
            started = time.monotonic()
            try:
                check_access(request.headers, self._options)
                response = await endpoint(request)
            except Exception as error:
                response = await _refuse(request, error)
            if path in _WITH_REQUEST_ID:
                response.headers["X-TypeSafe-Request-Id"] = str(uuid.uuid4())
            if request.method == "POST":
                self._metrics.record(path, response.status_code, time.monotonic() - started)
            return response

        return answer

    def queued(self, model: type[BaseModel], translate: _Translator) -> _Endpoint:
        def work(data: bytes, encoding: str) -> Response:
            body = model.model_validate(loads(bodies.decompress(data, encoding, self._options)))
            reply = translate(self._service, body)
            usage = reply.get("usage") or reply.get("meta", {}).get("tokens", {})
            self._metrics.count_tokens(usage.get("input_tokens", 0))
            return _json(reply)

        async def answer(request: Request) -> Response:
            encoding = bodies.encoding_of(request, self._options)
            with self._workers.place():
                data = await bodies.receive(request, self._options)
                return await self._workers.run(partial(work, data, encoding), request.is_disconnected)

        return answer

    async def models(self, request: Request) -> Response:
        return _json(
            {
                "models": [
                    {"name": name, "description": description, "release_date": self._started}
                    for name, description in self._service.models.items()
                ]
            }
        )

    async def info(self, request: Request) -> Response:
        return _json(
            {
                "version": self.version,
                "provider": self._service.scorer.name,
                "model": self._service.scorer.model,
                "index": self._service.index is not None,
                "maxBodyBytes": self._options.max_body_bytes,
                "maxBlocks": self._options.max_blocks,
                "maxJudged": self._options.max_judged,
            }
        )

    async def health(self, request: Request) -> Response:
        return _json({"status": "ok"})

    async def readiness(self, request: Request) -> Response:
        if self._ready.is_set():
            return _json({"status": "ok"})
        return await _refuse(request, Refusal(503, "the models are still loading; wait", headers={"Retry-After": "1"}))

    async def report(self, request: Request) -> Response:
        return Response(self._metrics.render(), media_type=metrics.CONTENT_TYPE, headers=_HEADERS)


def _file(name: str, kind: str) -> _Endpoint:
    content = resources.files("ranker.server").joinpath("page", name).read_bytes()

    async def answer(request: Request) -> Response:
        return Response(content, media_type=kind, headers=_HEADERS)

    return answer


def _json(value: Any) -> Response:
    return Response(dumps(value), media_type="application/json", headers=_HEADERS)


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = refusal_for(error)
    response = _json(refusal.to_dict())
    response.status_code = refusal.status
    response.headers.update(refusal.headers or {})
    return response
