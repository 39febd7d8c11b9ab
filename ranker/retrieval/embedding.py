"""Embed many texts a few at a time, and say how far it has come."""

import logging
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from ranker.retrieval.vectors import Codes, encoded

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

# About a second of work, which is all that a kill loses.
_BATCH = 128
_QUIET_TEXTS = 300
_REPORT_SECONDS = 5

_log = logging.getLogger("ranker")


def embed_each(embedder: "Embedder", texts: Iterable[tuple[int, str]], total: int) -> Iterator[dict[int, Codes]]:
    """Yield the vectors of `total` texts by their keys, in batches."""
    remaining, done = iter(texts), 0
    if total > _QUIET_TEXTS:
        _report(0, total, f"with {embedder.spec.name}")
    started = reported = time.monotonic()
    while batch := dict(islice(remaining, _BATCH)):
        yield dict(zip(batch, map(encoded, embedder.passages(list(batch.values()))), strict=True))
        done, now = done + len(batch), time.monotonic()
        # Less often as time goes by, so that hours of work do not fill a log.
        if done < total and now - reported > max(_REPORT_SECONDS, min((now - started) / 10, 60)):
            left = (now - started) * (total - done) / done
            _report(done, total, f"about {left / 60:.0f} min left" if left > 90 else f"about {left:.0f} s left")
            reported = now


def _report(done: int, total: int, note: str) -> None:
    _log.info(f"embedding: {done:,} of {total:,} texts, {note}", extra={"done": done, "total": total})
