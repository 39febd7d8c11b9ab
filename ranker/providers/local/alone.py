"""The local reader without its cascade: it reads every block that it is given, each by itself."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ranker.base.judgment import Candidate, Judgment, Usage
from ranker.calibration.logistic import sigmoid
from ranker.models import reader
from ranker.providers.local import fusion
from ranker.providers.local.judge import LocalJudge
from ranker.providers.options import ProviderOptions


def by_itself(block: Candidate) -> Candidate:
    """Return a block without the neighbours whose answer it would be credited with. A list's lead-in stays."""
    return dataclasses.replace(block, lead=block.lead if block.sentence is None else None)


class LocalAlone(LocalJudge):
    """A block's score is the chance that it is not silent. A preset with no reader borrows one, as for verdicts."""

    def __init__(self, options: ProviderOptions) -> None:
        super().__init__(options, verdicts=True)

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return scores that do not depend on which other blocks are given."""
        self._check_script(question, blocks)
        model = self._loader.load(self._preset.specs[-1])
        texts = [by_itself(block).context for block in blocks]
        odds, tokens = reader.read(model, question, texts, self._loader.threads)
        # As `answered` is for a text of this one block.
        stated = fusion.weigh(self._fit("block").answered or {}, {"verdict": np.array([one.stated for one in odds])})
        scores = sigmoid(stated).tolist()
        return Judgment(scores=scores, answered=max(scores), revision=model.prepared.revision, usage=Usage(tokens))
