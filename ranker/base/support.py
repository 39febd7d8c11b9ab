"""What a caller gets for a whole text that was checked."""

from dataclasses import asdict, dataclass
from typing import Any

from ranker.base.judgment import OUTCOMES, SCALES, Usage
from ranker.base.verdict import Evidence, Verdict, deciding_blocks
from splitters.block import Skipped, Unread


@dataclass(frozen=True, slots=True)
class Unchecked:
    """A span of the text that claims nothing, and why."""

    id: str
    reason: str
    start: int
    end: int
    text: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """Some words of a sentence. Its verdict's `claim` is what was read for them."""

    text: str
    verdict: Verdict
    #: Its numbers, dates and names that the evidence does not bear out.
    missing: tuple[str, ...]
    #: True if the text calls it false, so that the verdict is the opposite of what its blocks say.
    denied: bool

    @property
    def blocks(self) -> tuple[Evidence, ...]:
        """The blocks that decide it, or that it differs from."""
        return self.verdict.blocks[:1] if self.missing else deciding_blocks(self.verdict)

    @property
    def fault(self) -> str:
        """Why it is not supported, for a person."""
        why = "contradicted" if self.verdict.verdict == "no" else "not stated"
        return f"{why}: {self.text}" + (f" (the evidence lacks {', '.join(self.missing)})" if self.missing else "")

    def to_dict(self) -> dict[str, Any]:
        said = {name: getattr(self.verdict, name) for name in ("claim", "verdict", "probabilities")}
        blocks = [block.to_dict() for block in self.blocks]
        return {"text": self.text, **said, "missing": list(self.missing), "denied": self.denied, "blocks": blocks}


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """A sentence of the text. Its verdict is that of its least supported part."""

    text: str
    start: int
    end: int
    line: int
    verdict: Verdict
    parts: tuple[Part, ...]

    @property
    def failed(self) -> tuple[Part, ...]:
        """The parts that are not supported."""
        return tuple(part for part in self.parts if part.verdict.verdict != "yes")

    @property
    def faults(self) -> list[str]:
        """What a person needs to know beyond the verdict."""
        return [part.fault for part in self.failed if self.parts[1:] or part.missing]

    @property
    def quoted(self) -> list[Evidence]:
        """The blocks that decide the failed parts or, if none failed, all parts."""
        return list({(b.source, b.id): b for part in self.failed or self.parts for b in part.blocks}.values())

    def to_dict(self) -> dict[str, Any]:
        place = {"text": self.text, "start": self.start, "end": self.end, "line": self.line}
        parts = {"failed": [part.text for part in self.failed], "parts": [part.to_dict() for part in self.parts]}
        return place | self.verdict.to_dict() | parts


@dataclass(frozen=True, slots=True, kw_only=True)
class Support:
    """How far some sources support a text: a verdict for each sentence that claims something."""

    claims: tuple[Claim, ...]
    skipped_spans: tuple[Unchecked | Skipped, ...]
    #: What could not be read, of the text or of its sources.
    unread: tuple[Unread, ...] = ()

    @property
    def supported(self) -> float:
        """The share of the claims whose verdict is yes."""
        return sum(not claim.failed for claim in self.claims) / len(self.claims)

    @property
    def summary(self) -> str:
        """The same, for a person."""
        return f"{sum(not claim.failed for claim in self.claims)} of {len(self.claims)} claims are supported"

    def to_dict(self) -> dict[str, Any]:
        """Return exactly the JSON of `ranker check --each`."""
        verdicts = [claim.verdict for claim in self.claims]
        return {
            "provider": verdicts[0].provider,
            "model": verdicts[0].model,
            "scale": min((verdict.scale for verdict in verdicts), key=SCALES.index),
            "supported": self.supported,
            "counts": {outcome: sum(verdict.verdict == outcome for verdict in verdicts) for outcome in OUTCOMES},
            "claims": [claim.to_dict() for claim in self.claims],
            "skippedSpans": [span.to_dict() for span in self.skipped_spans],
            **({"unread": [one.to_dict() for one in self.unread]} if self.unread else {}),
            "usage": sum((verdict.usage for verdict in verdicts), Usage()).to_dict(),
        }
