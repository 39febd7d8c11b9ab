"""Receive and decompress a request's body, never holding more of it than the limit."""

import asyncio
import contextlib
import gzip
import io
import sys
import zlib

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ranker.server.options import Limit
from ranker.serving.access import Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# HTTP's zstd coding allows windows of up to 8 MB (RFC 9659), which bounds a decoder's memory.
_ZSTD_LIMITS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 23}
# A client that has sent nothing for this long has seen its refusal, or is gone.
_SILENCE_SECONDS = 2


class Arrival:
    """A body on its way. Making one refuses what the headers alone rule out."""

    def __init__(self, request: Request, limit: Limit) -> None:
        self._request = request
        self._limit = limit
        self._sent = bytearray()
        self._encoding = ", ".join(request.headers.getlist("content-encoding")).strip().lower() or "identity"
        if self._encoding not in ("identity", "gzip", "zstd"):
            message = f"the Content-Encoding {self._encoding!r:.40} is not supported; use gzip, zstd or none"
            raise Refusal(415, message, {"Accept-Encoding": "gzip, zstd"})
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise Refusal(415, "this server reads only text in a JSON body; leave out files, images and other assets")
        self._check(int(request.headers.get("content-length", 0)))

    async def receive(self, seconds: float) -> None:
        """Wait for all of it."""
        try:
            async with asyncio.timeout(seconds):
                async for chunk in self._request.stream():
                    self._sent += chunk
                    self._check(len(self._sent))
        except TimeoutError:
            message = f"the body did not arrive within {seconds:g} seconds; send it again"
            raise Refusal(408, message, {"Connection": "close"}) from None
        except ClientDisconnect:
            raise Refusal(400, "the body was cut short; send it again") from None

    def content(self) -> bytes:
        """Return what was received, without its content coding."""
        if self._encoding == "identity":
            return bytes(self._sent)
        packed = io.BytesIO(self._sent)
        try:
            with gzip.open(packed) if self._encoding == "gzip" else zstd.ZstdFile(packed, options=_ZSTD_LIMITS) as file:
                data = file.read(self._limit.most + 1)
        except (OSError, EOFError, zlib.error, zstd.ZstdError):
            raise Refusal(400, f"the body is not valid {self._encoding}; compress it again, or send it plain") from None
        self._check(len(data))
        return data

    def _check(self, size: int) -> None:
        self._limit.check(size, "the body's bytes", "send less text")


def draining(app: ASGIApp, seconds: float) -> ASGIApp:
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
                    async with asyncio.timeout(seconds):
                        while unread:
                            await asyncio.wait_for(receiving(), _SILENCE_SECONDS)
                message = {**message, "body": b""}
            await send(message)

        await app(scope, receiving, sending)

    return answer
