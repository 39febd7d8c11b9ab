"""Know what a service would be sent, before it is paid for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from ranker.decisions.questions import Request


@dataclass(slots=True)
class Estimate:
    """The requests that a dry run would have sent. Its services return placeholders, to be discarded."""

    provider: str | None = None
    model: str | None = None
    #: The estimated tokens of each.
    requests: list[int] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON that --estimate prints."""
        counts = {"requests": len(self.requests), "input_tokens": sum(self.requests)}
        return {"provider": self.provider, "model": self.model, **counts}


@runtime_checkable
class Metered(Protocol):
    """A decider that can refuse a whole plan before paying for any part of it."""

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Return the tokens that the requests would take from the budget, or raise InputError if it has too few."""
        ...
