"""The verdict that a caller gets."""

from dataclasses import dataclass, field
from typing import Any

from ranker.base.judgment import OUTCOMES, Chances, Outcome, Scale, Usage
from ranker.base.ranking import Hit
from splitters.block import Block, Unread


def likeliest(chances: Chances) -> Outcome:
    """Return the outcome with the highest probability. A tie goes to the more careful: unstated, then no."""
    return max(reversed(OUTCOMES), key=chances.__getitem__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence(Hit):
    """A hit, with what it says of the claim. `score` is still the ranking's."""

    verdict: Outcome
    probabilities: Chances = field(hash=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form. A caller's own `verdict` and `probabilities` are prefixed `input`, as `score` is."""
        hit, ours = Hit.to_dict(self), {"verdict": self.verdict, "probabilities": dict(self.probabilities)}
        theirs = {f"input{name.title()}": hit.pop(name) for name in ours if name in hit}
        return {"id": hit["id"], **ours, **hit, **theirs}


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """Whether a text says that a claim holds (`yes`), says otherwise (`no`) or does not settle it (`unstated`).

    `blocks` has the deciding block first; with `unstated` they are the nearest misses. `conflict` is true when
    confident blocks disagree, and one of each side then comes first.
    """

    provider: str
    model: str | None
    scale: Scale
    claim: str
    verdict: Outcome
    probabilities: Chances = field(hash=False)
    conflict: bool
    blocks: tuple[Evidence, ...]
    usage: Usage
    revision: str | None = None
    #: Unless it is `unstated`: every block that it rests on, in the document's order, and the sentence that decides.
    rests_on: tuple[Block, ...] = ()
    sentence: Block | None = None
    #: As in a ranking. The verdict is on the rest of the text.
    unread: tuple[Unread, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return exactly the command's JSON."""
        return {
            "provider": self.provider,
            "model": self.model,
            **({"revision": self.revision} if self.revision else {}),
            "scale": self.scale,
            "claim": self.claim,
            "verdict": self.verdict,
            "probabilities": dict(self.probabilities),
            "conflict": self.conflict,
            "blocks": [block.to_dict() for block in self.blocks],
            **({"restsOn": [block.to_dict() for block in self.rests_on]} if self.rests_on else {}),
            **({"sentence": self.sentence.to_dict()} if self.sentence else {}),
            "usage": self.usage.to_dict(),
            **({"unread": [one.to_dict() for one in self.unread]} if self.unread else {}),
        }


def deciding_blocks(verdict: Verdict) -> tuple[Evidence, ...]:
    """Return the blocks to quote: one of each side in a conflict, none for silence, and else the one that decides."""
    return verdict.blocks[: 2 if verdict.conflict else int(verdict.verdict != "unstated")]
