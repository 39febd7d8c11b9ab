"""Receive and decompress a request's body, never holding more of it than the limit."""

import asyncio
import contextlib
import gzip
import io
import sys
import zlib
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ranker.server.options import ServerOptions
from ranker.server.refusals import too_large
from ranker.serving.refusal import Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# HTTP's zstd coding allows windows of up to 8 MB (RFC 9659), which bounds a decoder's memory.
_ZSTD_LIMITS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 23}
_ENCODINGS = ("identity", "gzip", "zstd")
# A client that has sent nothing for this long has seen its refusal, or is gone.
_SILENCE_SECONDS = 2


class Limit(NamedTuple):
    """The most that a body may hold, and the flag that says so."""

    size: int
    flag: str

    def refusal(self) -> Refusal:
        return too_large("the body's bytes", self.size, self.flag, "send less text")


def encoding_of(request: Request, limit: Limit) -> str:
    """Return the body's content coding, having refused what the headers alone rule out."""
    encoding = ", ".join(request.headers.getlist("content-encoding")).strip().lower() or "identity"
    if encoding not in _ENCODINGS:
        raise Refusal(
            415,
            f"the Content-Encoding {encoding!r:.40} is not supported; use gzip, zstd or none",
            headers={"Accept-Encoding": "gzip, zstd"},
        )
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise Refusal(415, "this server reads only text in a JSON body; leave out files, images and other assets")
    if int(request.headers.get("content-length", 0)) > limit.size:
        raise limit.refusal()
    return encoding


async def receive(request: Request, limit: Limit, options: ServerOptions) -> bytes:
    """Return the body as it was sent."""
    data = bytearray()
    try:
        async with asyncio.timeout(options.body_timeout):
            async for chunk in request.stream():
                data += chunk
                if len(data) > limit.size:
                    raise limit.refusal()
    except TimeoutError:
        raise Refusal(
            408,
            f"the body did not arrive within {options.body_timeout:g} seconds; send it again",
            headers={"Connection": "close"},
        ) from None
    except ClientDisconnect:
        raise Refusal(400, "the body was cut short; send it again") from None
    return bytes(data)


def decompress(data: bytes, encoding: str, limit: Limit) -> bytes:
    """Return the body without its content coding."""
    if encoding == "identity":
        return data
    packed = io.BytesIO(data)
    try:
        with gzip.open(packed) if encoding == "gzip" else zstd.ZstdFile(packed, options=_ZSTD_LIMITS) as stream:
            data = stream.read(limit.size + 1)
    except (OSError, EOFError, zlib.error, zstd.ZstdError):
        raise Refusal(400, f"the body is not valid {encoding}; compress it again, or send it plain") from None
    if len(data) > limit.size:
        raise limit.refusal()
    return data


def draining(app: ASGIApp, options: ServerOptions) -> ASGIApp:
    """Wrap `app` so that what is left of a refused body is read and thrown away, after the reply is sent.

    Many clients read nothing until they have sent everything. Closing on them gives a reset in place of the reply.
    """

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        unread = True

        async def receiving() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            if unread and message["type"] == "http.response.body":
                await send({**message, "more_body": True})
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(options.body_timeout):
                        while unread:
                            await asyncio.wait_for(receiving(), _SILENCE_SECONDS)
                message = {**message, "body": b""}
            await send(message)

        await app(scope, receiving, sending)

    return answer
