"""The local cascade with a chat server as its reader, or behind its reader."""

import dataclasses
import functools
import hashlib
from collections.abc import Sequence

from ranker.base.judgment import Candidate, Chances, Judgment, Scale, Usage
from ranker.providers.local.judge import LocalAlone, LocalJudge, by_itself
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.reader import PROMPT, ChatReader, Recent, Said
from ranker.providers.spending import Estimate
from ranker.providers.traits import Traits
from ranker.retrieval.passages import passage_of

# With --escalate: the chance from which the local reader counts as sure, and the most passages that are passed on.
SURE, _MOST_ESCALATED = 0.85, 3
# The local score's share, which is enough to settle ties.
_TIE_BREAK = 1e-9
_NOTHING_SENT = Usage(passages_sent=0)


class ChatCascade:
    """The local models put the blocks in order, and the server reads the best few passages.

    With `verdicts`, the local reader must be sure of yes against no as well. `usage` counts only the server's tokens.
    """

    name = "local"
    #: A judgment is `relative` if the server turns out to give only labels.
    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None, recent: Recent, *, verdicts: bool) -> None:
        self._reader = ChatReader(options, dry_run, recent)
        self._escalates, self._verdicts = options.escalate, verdicts
        own = dataclasses.replace(options, reader=None, escalate=False)
        self._local = LocalJudge(own, verdicts=options.escalate, reads=options.escalate)
        self.model = f"{self._local.model}+chat:{options.chat_reader}"

    @functools.cached_property
    def traits(self) -> Traits:
        """Those of the local models, except that to ask again is not free."""
        local = self._local.traits
        method = hashlib.sha256(repr((local.method, PROMPT, SURE, _MOST_ESCALATED)).encode()).hexdigest()[:12]
        return dataclasses.replace(local, scores_compete=False, method=method)

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return a score for each block, and what those that were read say. If a request fails, so does this."""
        local = dataclasses.replace(self._local.judge(question, blocks), windows=0, usage=_NOTHING_SENT)
        if blocks[0].parent_score is not None:
            return dataclasses.replace(local, scores=_within_blocks(blocks, local.scores))
        if not (passages := self._worth_sending(blocks, local)):
            return local
        readings, requests, usage = self._reader.read(question, list(passages))
        read = list(zip(passages.values(), readings, strict=False))
        said = {at: reading for places, reading in read for at in places}
        scores = self._of_unsent(local, readings)
        for places, reading in read:
            for at in places:
                scores[at] = reading.stated * _share(blocks[at], local.scores[at], local.scores[places[0]], reading)
        # What the local reader says of a passage that stayed here counts for as much as its score.
        voices: list[tuple[float, Chances]] = [(reading.stated, reading.chances) for reading in readings]
        voices += [(scores[at], chances) for at, chances in local.chances.items() if at not in said]
        together, measured = _together(voices), all(reading.measured for reading in readings)
        served = ", ".join(sorted({reading.model for reading in readings if reading.model}))
        return Judgment(
            scores=[ours + _TIE_BREAK * (own - ours) for ours, own in zip(scores, local.scores, strict=True)],
            answered=1 - together["unstated"] if measured else None,
            scale="estimate" if measured else "relative",
            # A calibration is for one name, which must not depend on whether anything was sent.
            model=None if self._escalates else f"{self._local.model}+chat:{served}",
            revision=local.revision,
            windows=requests,
            usage=usage,
            chances={**local.chances, **{at: reading.chances for at, reading in said.items()}},
            together=together,
        )

    def _worth_sending(self, blocks: Sequence[Candidate], local: Judgment) -> dict[str, list[int]]:
        """Return passages with the positions of their blocks, both best first."""
        order = sorted(range(len(blocks)), key=lambda at: (-local.scores[at], blocks[at].context))
        passages: dict[str, list[int]] = {}
        # Bare headings state nothing.
        for at in [at for at in order if not blocks[at].pointer] or order:
            passages.setdefault(passage_of(blocks[at]).text, []).append(at)
        if not self._escalates:
            return passages
        unsure: dict[str, list[int]] = {}
        for text, places in passages.items():
            if chances := next((local.chances[at] for at in places if at in local.chances), None):
                stated = max(chances["yes"], chances["no"]) if self._verdicts else 1 - chances["unstated"]
                if stated >= SURE:
                    # What ranks below a sure answer could not change it.
                    break
                if chances["unstated"] < SURE and len(unsure) < _MOST_ESCALATED:
                    unsure[text] = places
        return unsure

    def _of_unsent(self, local: Judgment, readings: Sequence[Said]) -> list[float]:
        if self._escalates:
            # A local score is a share of the best block's reading, which the server may just have overruled.
            own = {at: 1 - chances["unstated"] for at, chances in local.chances.items()}
            least = min(own.values())
            return [min(score, own.get(at, least)) for at, score in enumerate(local.scores)]
        # A block that was passed over looked worse than all that were read.
        return [min(reading.stated for reading in readings) * score / 4 for score in local.scores]


class ChatAlone:
    """The server reads every block that it is given, or those that the local reader is unsure of.

    A block's score is the chance that it is not silent: 1 or 0 from a server that gives only labels.
    """

    name = "local"
    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None, recent: Recent) -> None:
        self._reader = ChatReader(options, dry_run, recent)
        own = dataclasses.replace(options, reader=None, escalate=False)
        self._local = LocalAlone(own) if options.escalate else None
        self.model = f"{f'{self._local.model}+' if self._local else ''}chat:{options.chat_reader}"

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return scores that do not depend on which other blocks are given. `usage` counts only the server's."""
        scores = list(self._local.judge(question, blocks).scores) if self._local else [0.5] * len(blocks)
        waiting = [at for at, score in enumerate(scores) if max(score, 1 - score) < SURE]
        windows = 0
        usage = _NOTHING_SENT
        while waiting:
            readings, requests, used = self._reader.read(question, [by_itself(blocks[at]).context for at in waiting])
            for at, reading in zip(waiting, readings, strict=False):
                scores[at] = reading.stated
            waiting, windows, usage = waiting[len(readings) :], windows + requests, usage + used
        return Judgment(scores=scores, answered=max(scores), windows=windows, usage=usage)


def _within_blocks(sentences: Sequence[Candidate], scores: Sequence[float]) -> list[float]:
    """Give each block's best sentence the block's score, so that the local models cannot overrule the server."""
    best: dict[tuple[str | None, str | None], float] = {}
    for one, score in zip(sentences, scores, strict=True):
        best[one.source, one.block] = max(score, best.get((one.source, one.block), 0.0))
    return [
        (one.parent_score or 0.0) * (score / (best[one.source, one.block] or 1))
        for one, score in zip(sentences, scores, strict=True)
    ]


def _share(block: Candidate, score: float, best: float, reading: Said) -> float:
    """Return how much of its passage's reading a block gets. The items of a list share one, but not evenly."""
    share = score / best if best else 1.0
    if reading.measured:
        return share
    # Labels tie, so one that the model could back with the block's own words goes first.
    return 1.0 if reading.quote and reading.quote in block.context else share / 2


def _together(voices: Sequence[tuple[float, Chances]]) -> Chances:
    """Return the chances of passages, given best first. Each speaks by how likely it is to answer, and by its place."""
    stated = max(loudness for loudness, _ in voices)
    yes = no = 0.0
    for place, (loudness, chances) in enumerate(voices, 1):
        weight = loudness / place / ((chances["yes"] + chances["no"]) or 1)
        yes, no = yes + weight * chances["yes"], no + weight * chances["no"]
    return {"yes": stated * yes / (yes + no or 1), "no": stated * no / (yes + no or 1), "unstated": 1 - stated}
