"""Make a user's labels into training examples, and measure a ranker on those that are held out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ranker.base.errors import InputError
from ranker.evaluation.asking import Trial
from ranker.evaluation.verdict_report import CheckedClaim
from ranker.retrieval.passages import passages_of
from ranker.tuning.examples import Example, Label
from splitters.block import Block

FEWEST_LABELS = 20
_HELD_OUT_SHARE = 4
_NEGATIVES = 2
_LABELS: dict[str, Label] = {"yes": "yes", "no": "no", "unstated": "silent"}


@dataclass(frozen=True, slots=True)
class Case:
    """A labelled question or claim, and what a ranker made of it."""

    document: str
    question: str
    label: Label
    #: Best first, and whether each holds the evidence. None where no evidence was given.
    blocks: Sequence[Block]
    holding: Sequence[bool] | None
    right: bool
    #: The probability that was given to the label.
    chance: float

    @classmethod
    def of(cls, result: Trial | CheckedClaim) -> "Case":
        if isinstance(result, Trial):
            asked, answered = result.question, result.answered or 0.0
            label: Label = "answers" if asked.answerable else "silent"
            right = (answered >= 0.5 and any(result.right[:1])) if asked.answerable else answered < 0.5
            chance = answered if asked.answerable else 1 - answered
            return cls(result.document, asked.question, label, result.blocks, result.right, right, chance)
        claim, wanted, verdict = result.labelled.claim, result.labelled.verdict, result.verdict
        right, chance = verdict.verdict == wanted, verdict.probabilities[wanted]
        return cls(result.document, claim, _LABELS[wanted], result.blocks, result.holding, right, chance)

    def examples(self) -> list[Example]:
        """Return the best passage of evidence, and the best few that the ranker could take for it."""
        texts = [passage.text for passage in passages_of(self.blocks)]
        stating = [at for at, block in enumerate(self.blocks) if not block.pointer]
        # A verdict that comes with no quote is taken to rest on the best block, and says nothing of the others.
        found = stating[:1] if self.holding is None else [at for at in stating if self.holding[at]]
        right = [] if self.label == "silent" else [texts[at] for at in found]
        wrong = [] if right and self.holding is None else [texts[at] for at in stating if texts[at] not in right]
        return [
            *(Example(self.question, text, self.label) for text in right[:1]),
            *(Example(self.question, text, "silent") for text in list(dict.fromkeys(wrong))[:_NEGATIVES]),
        ]


def held_out(cases: Sequence[Case], seed: int) -> list[bool]:
    """Return which cases are only measured on: a quarter of the documents or, of a few, a quarter of the questions."""
    if len(cases) < FEWEST_LABELS:
        raise InputError(
            f"there are {len(cases)} labels, too few to train on and to check; give {FEWEST_LABELS} or more"
        )
    by_document = len({case.document for case in cases}) >= _HELD_OUT_SHARE
    keys = [case.document if by_document else (case.document, case.question) for case in cases]
    distinct = list(dict.fromkeys(keys))
    unseen = set(random.Random(seed).sample(distinct, max(1, len(distinct) // _HELD_OUT_SHARE)))
    return [key in unseen for key in keys]


def figures(cases: Sequence[Case]) -> dict[str, Any]:
    """Return the share that is right, and the mean squared distance of the label's probability from 1."""
    return {"right": fmean(case.right for case in cases), "brier": fmean((1 - case.chance) ** 2 for case in cases)}


def is_worse(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """Say whether fewer are right, or as many with poorer probabilities."""
    return (after["right"], -after["brier"]) < (before["right"], -before["brier"])
