"""Drop a client that stalls outside a request's body: in the head, or over the reply. uvicorn times neither."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol


class TimedProtocol(H11Protocol):
    """HTTP in which a head may take `seconds`, and a reply may lie unread for as long."""

    def __init__(self, seconds: float, **settings: Any) -> None:
        super().__init__(**settings)
        self._seconds = seconds
        self._stopping = False
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # Any byte that cannot be sent at once then pauses writing. Closing would wait for that byte for ever.
        transport.set_write_buffer_limits(0)
        self._time_head()

    def data_received(self, data: bytes) -> None:
        # Between requests uvicorn's own timer runs, but the first byte of the next one stops it.
        self._time_head()
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._cancel("head")
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._time_reply()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._cancel("reply")

    def shutdown(self) -> None:
        self._stopping = True
        super().shutdown()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel("head")
        self._cancel("reply")
        super().connection_lost(exc)

    def _awaits_head(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _time_head(self) -> None:
        if "head" not in self._timers and self._awaits_head():
            self._timers["head"] = self.loop.call_later(self._seconds, self._check_head)

    def _check_head(self) -> None:
        if self._awaits_head():
            self.transport.close()

    def _time_reply(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        self._timers["reply"] = self.loop.call_later(self._seconds, self._check_reply, unsent)

    def _check_reply(self, unsent: int) -> None:
        # A slow reader may go on, unless the server is waiting for it in order to stop.
        if self.transport.get_write_buffer_size() < unsent and not self._stopping:
            self._time_reply()
        else:
            self.transport.abort()

    def _cancel(self, name: str) -> None:
        if timer := self._timers.pop(name, None):
            timer.cancel()
