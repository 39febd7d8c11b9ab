"""The local reader without its cascade: it reads every block that it is given, each by itself."""

import dataclasses
from collections.abc import Sequence

from ranker.base.judgment import Candidate, Judgment, Usage
from ranker.providers.local import fusion
from ranker.providers.local.cascade import gather, pointers_of
from ranker.providers.local.judge import LocalJudge
from ranker.providers.local.presets import Stage
from ranker.providers.options import ProviderOptions


def by_itself(block: Candidate) -> Candidate:
    """Return a block without the neighbours whose answer it would be credited with. A list's lead-in stays."""
    return dataclasses.replace(block, read_with=None, lead=block.lead if block.sentence is None else None)


class LocalAlone(LocalJudge):
    """A block's score is the chance that it is not silent. A preset with no reader borrows one, as for verdicts."""

    def __init__(self, options: ProviderOptions) -> None:
        super().__init__(options, verdicts=True)

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return scores that do not depend on which other blocks are given."""
        self._check_script(question, blocks)
        last = self._preset.stages["block"][-1]
        reading = [Stage(last.signal, last.model)]
        signals, tokens = gather(question, list(map(by_itself, blocks)), reading, (), self._loader)
        fit = dataclasses.replace(self._fit("block"), merit=({last.signal: 1.0},))
        each, _ = fusion.chances(fit, signals, pointers_of(blocks))
        scores = [1 - each[at]["unstated"] for at in range(len(blocks))]
        revision = self._loader.load(last.model).prepared.revision
        return Judgment(scores=scores, answered=max(scores), revision=revision, usage=Usage(tokens), chances=each)
