"""What a judge is asked and what it answers."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self, runtime_checkable

from ranker.base.checks import chance, finite, is_truth
from ranker.base.errors import ReplyError
from splitters.block import Block

Scale = Literal["relative", "estimate", "probability"]
SCALES: tuple[Scale, ...] = ("relative", "estimate", "probability")

Outcome = Literal["yes", "no", "unstated"]
OUTCOMES: tuple[Outcome, ...] = ("yes", "no", "unstated")
#: A probability for each outcome.
Chances = Mapping[Outcome, float]

_BLOCK_FIELDS = tuple(one.name for one in dataclasses.fields(Block))


@dataclass(frozen=True, slots=True)
class Passage:
    """One or more blocks of a document that are read together, in the document's order."""

    blocks: tuple[Block, ...]

    @property
    def text(self) -> str:
        """The blocks as they are read. What several share, such as their heading or lead-in, is said once."""
        if len(self.blocks) == 1:
            return self.blocks[0].context
        lines: dict[str, str] = {}
        for block in self.blocks:
            above, _, own = block.context.rpartition(block.plain) if block.plain else ("", "", block.context)
            lines |= {line: line for line in (above + own).splitlines() if not any(line in said for said in lines)}
            # A reader's tokenizer drops line ends, so that short items would run together.
            lines[block.plain] = block.plain + ";" * block.plain[-1:].isalnum()
        return "\n".join(filter(None, lines.values()))


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate(Block):
    """A shortlisted block, with its BM25 score: 0 when it shares no term with the question."""

    bm25: float = 0.0
    #: Its cosine with the question, where the search was by meaning too. A judge gets only its own embedder's.
    similarity: float | None = None
    #: In the sentence step of `locate`, the score that the sentence's block was given.
    parent_score: float | None = None
    #: The block with those that it depends on, for a judge that reads them together.
    read_with: Passage | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, block: Block, **values: Any) -> Self:
        """Return `block` as this class, with `values` added or replaced."""
        return cls(**{name: getattr(block, name) for name in _BLOCK_FIELDS} | values)


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens that a request used. `cost` is None unless a service reported one."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    forward_passes: int | None = None
    #: With a chat server as the reader: how many passages it was sent.
    passages_sent: int | None = None

    def __add__(self, other: "Usage") -> "Usage":
        pairs = ((getattr(self, name), getattr(other, name)) for name in self.__slots__)
        sums: list[Any] = [ours if theirs is None else (ours or 0) + theirs for ours, theirs in pairs]
        return Usage(*sums)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, without the values that nobody reported."""
        return {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgment:
    """One score a block, in the order given, and `answered` for the set.

    On the `relative` scale `answered` is None. On the others every number lies from 0 to 1.
    """

    scores: Sequence[float]
    answered: float | None
    scale: Scale = "estimate"
    #: What really answered, where that differs from the judge's `model`.
    model: str | None = None
    revision: str | None = None
    windows: int = 1
    usage: Usage = Usage()
    #: From a judge that can tell yes from no: what each block that it read says, by position, and what they all do.
    chances: Mapping[int, Chances] = field(default_factory=dict, hash=False)
    together: Chances | None = field(default=None, hash=False)
    #: From a judge whose best block scores `answered`: the chance that this block, and no rival, is the right one.
    best_share: float = 1.0
    #: After a calibration: the provider's own judgment, which the next one must be fitted on.
    uncalibrated: "Judgment | None" = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise ReplyError(f"the judge gave the scale {self.scale!r}; it must be one of {', '.join(SCALES)}")
        if (self.answered is None) != (self.scale == "relative"):
            raise ReplyError("a judge must give `answered` unless its scale is relative, and none if it is")
        object.__setattr__(self, "scores", tuple(self._checked(score) for score in self.scores))
        if self.answered is not None:
            object.__setattr__(self, "answered", self._checked(self.answered))

    @property
    def stated(self) -> float | None:
        """`answered`, or where a reader gave only labels, 1 or 0 as they have it."""
        return 1 - self.together["unstated"] if self.answered is None and self.together else self.answered

    def _checked(self, value: float) -> float:
        # A judge that answers with true and false means 1 and 0.
        number = float(value) if is_truth(value) else value
        return (finite if self.scale == "relative" else chance)(number, f"the judge's {self.scale} score")


class Provider(Protocol):
    """What a judge and a decider both say of themselves before any model loads."""

    @property
    def name(self) -> str: ...

    @property
    def model(self) -> str | None: ...

    @property
    def scale(self) -> Scale: ...


@runtime_checkable
class Judge(Provider, Protocol):
    """Scores a set of blocks for a question. It never sorts or thresholds, and keeps no state.

    `name`, `model` and `scale` are known before any model loads, so that bad requests are refused early.
    """

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Score each block by its `context`. There is at least one block."""
        ...
