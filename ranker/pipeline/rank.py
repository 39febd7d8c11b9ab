"""One question, with no Ranker to keep."""

from typing import Unpack

from ranker.base.ranking import Ranking
from ranker.pipeline.keywords import RankKeywords
from ranker.pipeline.opening import Source
from ranker.pipeline.ranker import Ranker


def rank(question: str, source: Source, **options: Unpack[RankKeywords]) -> Ranking:
    """Return the blocks of `source` that answer `question`, verbatim and best first. See `Ranker.rank`."""
    return Ranker(**options).rank(question, source)


def locate(question: str, source: Source, **options: Unpack[RankKeywords]) -> Ranking:
    """Return the sentences that answer `question`, from the best few blocks. See `Ranker.locate`."""
    return Ranker(**options).locate(question, source)
