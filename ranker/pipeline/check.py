"""One claim, with no Ranker to keep."""

from typing import Unpack

from ranker.base.verdict import Verdict
from ranker.pipeline.keywords import RankKeywords
from ranker.pipeline.opening import Source
from ranker.pipeline.ranker import FrontEndRanker


def check(claim: str, source: Source, **options: Unpack[RankKeywords]) -> Verdict:
    """Return whether `source` says that `claim` holds, with the blocks that show it. See `Ranker.check`."""
    # The options are the call's, so that a mistake in them is explained as one of checking and not of ranking.
    return FrontEndRanker.of({}).check(claim, source, **options)
