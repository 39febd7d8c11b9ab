"""One decision, with no Ranker to keep."""

from collections.abc import Mapping
from typing import Any, Unpack

from ranker.decisions.decision import Decision
from ranker.pipeline.keywords import DecideKeywords
from ranker.pipeline.ranker import FrontEndRanker


def decide(state: Any, questions: Mapping[str, Any], **options: Unpack[DecideKeywords]) -> Decision:
    """Return exactly one answer for each named question about `state`, or raise. See `Ranker.decide`."""
    # The options are the call's, so that a mistake in them is explained as one of deciding and not of ranking.
    return FrontEndRanker.of({}).decide(state, questions, **options)
