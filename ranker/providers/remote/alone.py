"""A chat server as the reader of every block that it is given, or of those that the local reader is unsure of."""

import dataclasses
from collections.abc import Sequence

from ranker.base.judgment import Candidate, Judgment, Scale, Usage
from ranker.providers.local.alone import LocalAlone, by_itself
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.cascade import SURE
from ranker.providers.remote.reader import ChatReader, Recent
from ranker.providers.spending import Estimate


class ChatAlone:
    """A block's score is the chance that it is not silent: 1 or 0 from a server that gives only labels."""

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
        windows, usage = 0, Usage(passages_sent=0)
        while waiting:
            readings, requests, used = self._reader.read(question, [by_itself(blocks[at]).context for at in waiting])
            for at, reading in zip(waiting, readings, strict=False):
                scores[at] = reading.stated
            waiting, windows, usage = waiting[len(readings) :], windows + requests, usage + used
        return Judgment(scores=scores, answered=max(scores), windows=windows, usage=usage)
