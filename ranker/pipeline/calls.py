"""One question, with no Ranker to keep. The options are the call's, so a mistake in them is explained as such."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from ranker.base.findings import Findings
from ranker.base.ranking import Ranking
from ranker.base.verdict import Verdict
from ranker.base.waiting import waiting
from ranker.pipeline.ranker import Ranker

if TYPE_CHECKING:
    from ranker.base.support import Support
    from ranker.decisions.decision import Decision
    from ranker.pipeline.opening import Source

R = TypeVar("R")


def rank(question: str, source: "Source", **options: Any) -> Ranking:
    """Return the blocks of `source` that answer `question`, verbatim and best first. See `Ranker.rank`."""
    return Ranker.of({}).rank(question, source, **options)


def locate(question: str, source: "Source", **options: Any) -> Ranking:
    """Return the sentences that answer `question`, from the best few blocks. See `Ranker.locate`."""
    return Ranker.of({}).locate(question, source, **options)


def find(question: str, source: "Source", **options: Any) -> Findings:
    """Return every block of `source` that answers `question`, each with its own probability. See `Ranker.find`."""
    return Ranker.of({}).find(question, source, **options)


def check(claim: str, source: "Source", **options: Any) -> Verdict:
    """Return whether `source` says that `claim` holds, with the blocks that show it. See `Ranker.check`."""
    return Ranker.of({}).check(claim, source, **options)


def check_each(text: str | os.PathLike[str], source: "Source", **options: Any) -> "Support":
    """Return a verdict for each sentence of `text`, and the parts that failed. See `Ranker.check_each`."""
    return Ranker.of({}).check_each(text, source, **options)


def decide(state: Any, questions: Mapping[str, Any], **options: Any) -> "Decision":
    """Return exactly one answer for each named question about `state`, or raise. See `Ranker.decide`."""
    return Ranker.of({}).decide(state, questions, **options)


async def arank(question: str, source: "Source", **options: Any) -> Ranking:
    """Return what `rank` returns, from a thread. Once the task is cancelled, no further request is sent."""
    return await _in_thread(lambda: rank(question, source, **options))


async def acheck(claim: str, source: "Source", **options: Any) -> Verdict:
    """Return what `check` returns, from a thread. Once the task is cancelled, no further request is sent."""
    return await _in_thread(lambda: check(claim, source, **options))


async def acheck_each(text: str | os.PathLike[str], source: "Source", **options: Any) -> "Support":
    """Return what `check_each` returns, from a thread. Once the task is cancelled, no further request is sent."""
    return await _in_thread(lambda: check_each(text, source, **options))


async def adecide(state: Any, questions: Mapping[str, Any], **options: Any) -> "Decision":
    """Return what `decide` returns, from a thread. Once the task is cancelled, no further request is sent."""
    return await _in_thread(lambda: decide(state, questions, **options))


async def _in_thread(call: Callable[[], R]) -> R:
    # Importing asyncio takes as long as a small ranking, so only its users pay for it.
    import asyncio

    with waiting():
        return await asyncio.to_thread(call)
