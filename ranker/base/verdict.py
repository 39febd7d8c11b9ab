"""What a checker is asked and what it answers, and the verdict that a caller gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ranker.base.judgment import Candidate, Provider, Scale, Usage
from ranker.base.ranking import Hit

Outcome = Literal["yes", "no", "unstated"]
OUTCOMES: tuple[Outcome, ...] = ("yes", "no", "unstated")
#: A probability for each outcome.
Chances = Mapping[Outcome, float]


def likeliest(chances: Chances) -> Outcome:
    """Return the outcome with the highest probability. A tie goes to the more careful: unstated, then no."""
    return max(reversed(OUTCOMES), key=chances.__getitem__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """What some blocks say of a claim: together, and each by itself in the order given."""

    together: Chances
    each: Sequence[Chances]
    scale: Scale = "estimate"
    #: What really answered, where that differs from the checker's `model`.
    model: str | None = None
    revision: str | None = None
    usage: Usage = field(default_factory=Usage)


class Checker(Provider, Protocol):
    """Weighs a claim against the best blocks of its ranking. It never sorts or thresholds, and keeps no state."""

    @property
    def blocks(self) -> int:
        """The most blocks that it reads."""
        ...

    @property
    def method(self) -> str | None:
        """Stands for whatever decides the numbers besides the models. A calibration holds for one method only."""
        ...

    def check(self, claim: str, blocks: Sequence[Candidate]) -> Findings:
        """Read each block by its `context`. They come best first, and there is at least one."""
        ...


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
            "usage": self.usage.to_dict(),
        }


def deciding_blocks(verdict: Verdict) -> tuple[Evidence, ...]:
    """Return the blocks to quote: one of each side in a conflict, none for silence, and else the one that decides."""
    return verdict.blocks[: 2 if verdict.conflict else int(verdict.verdict != "unstated")]
