"""Run requests on a few threads, off the event loop, behind a queue of bounded length."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from ranker.base.waiting import waiting
from ranker.serving.access import Refusal

T = TypeVar("T")

_LONGEST_RETRY_SECONDS, _POLL_SECONDS = 30, 0.25
# The status that proxies log for a client that left. Nobody receives it.
_CLIENT_LEFT = 499


class Workers:
    """First come, first served. Use it from one event loop."""

    def __init__(self, count: int, max_queue: int) -> None:
        self._count = count
        self._places = count + max_queue
        self._usual_seconds = 0.0
        self._threads = ThreadPoolExecutor(count, thread_name_prefix="ranker")
        self._idle = asyncio.Semaphore(count)
        #: Requests that are arriving, waiting or being worked on.
        self.admitted = 0

    @contextlib.contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place for a request, or refuse it. Take it before reading the body, so that memory is bounded."""
        if self.admitted >= self._places:
            # Half the queue should have cleared by then.
            wait = math.ceil(self._usual_seconds * self._places / self._count / 2)
            seconds = min(max(wait, 1), _LONGEST_RETRY_SECONDS)
            raise Refusal(429, f"the server is busy; try again in {seconds} s", {"Retry-After": str(seconds)})
        self.admitted += 1
        try:
            yield
        finally:
            self.admitted -= 1

    async def run(self, work: Callable[[], T], abandoned: Callable[[], Awaitable[bool]]) -> T:
        """Return what `work` returns, when its turn comes. Work that nobody waits for any more is dropped."""
        async with self._idle:
            if await abandoned():
                raise Refusal(_CLIENT_LEFT, "the client left before its turn")
            started = time.monotonic()
            with waiting():
                outcome = asyncio.wrap_future(self._threads.submit(copy_context().run, work))
                while not outcome.done() and not await abandoned():
                    await asyncio.wait([outcome], timeout=_POLL_SECONDS)
            if outcome.done():
                self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / 4
                return outcome.result()
            # The work ends at its next check, and has the worker until then.
            await asyncio.gather(outcome, return_exceptions=True)
            raise Refusal(_CLIENT_LEFT, "the client left before its answer")
