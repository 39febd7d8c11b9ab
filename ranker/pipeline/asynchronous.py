"""The same calls for async code. The work runs in a thread, so the event loop is never blocked."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, Unpack

from ranker.base.ranking import Ranking
from ranker.decisions.decision import Decision
from ranker.pipeline.decide import decide
from ranker.pipeline.keywords import DecideKeywords, RankKeywords
from ranker.pipeline.opening import Source
from ranker.pipeline.rank import rank
from ranker.providers.parallel import waiting

R = TypeVar("R")


async def arank(question: str, source: Source, **options: Unpack[RankKeywords]) -> Ranking:
    """Return what `rank` returns. Once the task is cancelled, no further request is sent."""
    return await _in_thread(lambda: rank(question, source, **options))


async def adecide(state: Any, questions: Mapping[str, Any], **options: Unpack[DecideKeywords]) -> Decision:
    """Return what `decide` returns. Once the task is cancelled, no further request is sent."""
    return await _in_thread(lambda: decide(state, questions, **options))


async def _in_thread(call: Callable[[], R]) -> R:
    # Importing asyncio takes as long as a small ranking, so only its users pay for it.
    import asyncio

    with waiting():
        return await asyncio.to_thread(call)
