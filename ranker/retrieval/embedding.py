"""Embed many texts a few at a time, and say how far it has come."""

import contextlib
import contextvars
import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from ranker.base.waiting import waiting
from ranker.retrieval.vectors import Codes, encoded

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

# About a second of work. A kill loses that, or at most the head start.
_BATCH, _HEAD_START = 128, 2048
_QUIET_TEXTS = 300
_REPORT_SECONDS = 5

_Batch = Future[dict[int, Codes]]


class Embedding(contextlib.ExitStack):
    """Embeds on a thread of its own, so that no core waits while the caller reads or writes. Closing it stops that."""

    def __init__(self, embedder: "Embedder") -> None:
        super().__init__()
        self._embedder, self._thread = embedder, self.enter_context(ThreadPoolExecutor(1))
        self.enter_context(waiting())
        self._early: set[int] = set()
        self._filling: dict[int, str] = {}
        self._begun: deque[_Batch] = deque()

    def offer(self, key: int, text: str) -> None:
        """Give a text a head start on `batches`, if it is among the first."""
        if len(self._early) < _HEAD_START and key not in self._early:
            self._early.add(key)
            self._add(key, text)

    def batches(self, keys: Collection[int], text_of: Callable[[int], str]) -> Iterator[dict[int, Codes]]:
        """Yield the vectors of texts by their keys, with those of any that were offered."""
        total, done = len(keys), 0
        if total > _QUIET_TEXTS:
            _report(0, total, f"with {self._embedder.spec.name}")
        started = reported = time.monotonic()
        for batch in self._results(keys, text_of):
            yield batch
            done, now = done + len(batch), time.monotonic()
            # Less often as time goes by, so that hours of work do not fill a log.
            if done < total and now - reported > max(_REPORT_SECONDS, min((now - started) / 10, 60)):
                left = (now - started) * (total - done) / done
                _report(done, total, f"about {left / 60:.0f} min left" if left > 90 else f"about {left:.0f} s left")
                reported = now

    def _results(self, keys: Collection[int], text_of: Callable[[int], str]) -> Iterator[dict[int, Codes]]:
        for key in keys:
            if key not in self._early:
                self._add(key, text_of(key))
            while len(self._begun) > 1:
                yield self._begun.popleft().result()
        if self._filling:
            self._begin()
        yield from map(Future.result, self._begun)

    def _add(self, key: int, text: str) -> None:
        self._filling[key] = text
        # A small first batch sets the cores to work sooner.
        if len(self._filling) >= (_BATCH if self._begun else _BATCH // 4):
            self._begin()

    def _begin(self) -> None:
        # Loaded on the caller's thread, where a download can be interrupted.
        _ = self._embedder.model
        texts, self._filling, before = self._filling, {}, self._begun[-1] if self._begun else None
        self._begun.append(self._thread.submit(contextvars.copy_context().run, self._embed, texts, before))

    def _embed(self, texts: dict[int, str], before: _Batch | None) -> dict[int, Codes]:
        if before:
            before.result()  # One failure ends the work.
        return dict(zip(texts, map(encoded, self._embedder.passages(list(texts.values()))), strict=True))


def _report(done: int, total: int, note: str) -> None:
    logging.getLogger("ranker").info(
        f"embedding: {done:,} of {total:,} texts, {note}", extra={"done": done, "total": total}
    )
