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

from ranker.base.findings import Findings
from ranker.base.ranking import Ranking
from ranker.base.verdict import Verdict
from ranker.server import bodies, cohere, metrics, native, replies, system_one
from ranker.server.desk import routes as desk
from ranker.server.desk.documents import Documents
from ranker.server.desk.progress import Progress
from ranker.server.refusals import refusal_for
from ranker.server.service import Service
from ranker.server.workers import Workers
from ranker.serving.access import check_access
from ranker.serving.refusal import Refusal
from ranker.sources.json_text import dumps, loads

_Translator = Callable[[Service, Any], dict[str, Any]]
_Endpoint = Callable[[Request], Awaitable[Response]]

_RANKING, _VERDICT = replies.shape(Ranking), replies.shape(Verdict) | replies.Support
_POSTS: dict[str, tuple[str, type[BaseModel], _Translator, type[BaseModel]]] = {
    "/v1/rank": ("Find the blocks that answer a question", native.RankRequest, native.rank, _RANKING),
    "/v1/locate": (
        "Find the sentences that answer a question",
        native.RankRequest,
        partial(native.rank, locating=True),
        _RANKING,
    ),
    "/v1/find": ("Find every block that answers", native.RankRequest, native.find, replies.shape(Findings)),
    "/v1/check": ("Say whether the text confirms a claim", native.CheckRequest, native.check, _VERDICT),
    "/v1/split": ("Split text into blocks", native.SplitRequest, native.split, replies.Split),
    "/v1/rerank": ("Rerank, as Cohere's version 1", cohere.RerankRequest, cohere.rerank, replies.Reranking),
    "/v2/rerank": ("Rerank, as Cohere's version 2", cohere.RerankRequest, cohere.rerank, replies.Reranking),
    "/v1/systemone": ("Answer typed questions", system_one.SystemOneRequest, system_one.decide, replies.Decision),
}
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    # With Trusted Types and no policy, the browser refuses to turn any string into markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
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


def create_app(service: Service, ready: threading.Event, progress: Progress | None = None) -> FastAPI:
    """Return the application. `ready` is set once the models are loaded, and `progress` hears of embedding."""
    routes = _Routes(service, ready, progress or Progress())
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
        add("POST", path, summary, routes.translated(request, translate), reply, openapi_extra={"requestBody": body})
    add("GET", "/v1/models", "List the models", routes.models, replies.Models)
    add("GET", "/v1/info", "Show the provider and the limits", routes.info, replies.Info)
    add("GET", "/health", "Say that the server is up", routes.health, replies.Status)
    add("GET", "/ready", "Say whether the models are loaded", routes.readiness, replies.Status)
    # Some load balancers probe with HEAD.
    add("HEAD", "/health", "", routes.health, None, include_in_schema=False)
    add("HEAD", "/ready", "", routes.readiness, None, include_in_schema=False)
    add("GET", "/metrics", "Report to Prometheus", routes.report, None, include_in_schema=False)
    for path, (request, answer) in desk.POSTS.items():
        add("POST", path, "", routes.for_page(request, answer), None, include_in_schema=False)
    add("POST", "/page/file", "", routes.uploading(), None, include_in_schema=False)
    add("GET", "/page/offer", "", routes.offer, None, include_in_schema=False)
    add("GET", "/page/progress", "", routes.progress, None, include_in_schema=False)
    for file in resources.files("ranker.server").joinpath("page").iterdir():
        if kind := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/{file.name}"
            app.add_route(path, _file(file.read_bytes(), kind), include_in_schema=False)
    # FastAPI never sees these models, since bodies are bounded and parsed away from the event loop.
    requests = dict.fromkeys(request for _, request, _, _ in _POSTS.values())
    schemas = models_json_schema([(request, "validation") for request in requests], ref_template=_SCHEMAS)[1]
    app.openapi()["components"]["schemas"].update(schemas["$defs"])
    return app


class _Routes:
    def __init__(self, service: Service, ready: threading.Event, progress: Progress) -> None:
        self._service, self._options, self._ready, self._progress = service, service.options, ready, progress
        self._documents = Documents(service, progress)
        self._body_limit = bodies.Limit(self._options.max_body_bytes, "--maxBodyBytes")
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

    def translated(self, model: type[BaseModel], translate: _Translator) -> _Endpoint:
        def work(request: Request, data: bytes) -> Response:
            reply = translate(self._service, model.model_validate(loads(data)))
            usage = reply.get("usage") or reply.get("meta", {}).get("tokens", {})
            self._metrics.count_tokens(usage.get("input_tokens", 0))
            return _json(reply)

        return self._queued(work, self._body_limit)

    def for_page(self, model: type[BaseModel], answer: Callable[[Documents, Any], Any]) -> _Endpoint:
        def work(request: Request, data: bytes) -> Response:
            reply = answer(self._documents, model.model_validate(loads(data)))
            if isinstance(reply, bytes):
                return Response(reply, media_type="application/octet-stream", headers=_HEADERS)
            self._metrics.count_tokens(reply.get("usage", {}).get("input_tokens", 0))
            return _json(reply)

        return self._queued(work, self._body_limit)

    def uploading(self) -> _Endpoint:
        def work(request: Request, data: bytes) -> Response:
            return _json(desk.upload(self._documents, desk.FileName.model_validate(dict(request.query_params)), data))

        return self._queued(work, bodies.Limit(self._options.file_bytes, "--maxFileBytes"))

    def _queued(self, work: Callable[[Request, bytes], Response], limit: bodies.Limit) -> _Endpoint:
        def followed(request: Request, data: bytes, encoding: str) -> Response:
            with self._progress.followed():
                return work(request, bodies.decompress(data, encoding, limit))

        async def answer(request: Request) -> Response:
            encoding = bodies.encoding_of(request, limit)
            with self._workers.place():
                data = await bodies.receive(request, limit, self._options)
                return await self._workers.run(partial(followed, request, data, encoding), request.is_disconnected)

        return answer

    async def offer(self, request: Request) -> Response:
        return _json(desk.offer(self._service))

    async def progress(self, request: Request) -> Response:
        done, total = self._progress.counts()
        return _json({"ready": self._ready.is_set(), "done": done, "total": total})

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
                "index": self._service.collection is not None,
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


def _file(content: bytes, kind: str) -> _Endpoint:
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
