"""Count what would be sent to a service, and hold what is sent to a budget."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from ranker.base.errors import InputError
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


class Budget:
    """The input tokens that one call may spend, across its threads and steps."""

    def __init__(self, most: int | None) -> None:
        self.most = most
        self._spent = 0
        # Grows when a service counts more tokens than were estimated.
        self._rate = 1.0
        self._lock = threading.RLock()

    def check(self, estimate: int) -> int:
        """Return the tokens that `estimate` stands for, or raise InputError if they are too many."""
        with self._lock:
            tokens = math.ceil(estimate * self._rate)
            if self.most is not None and self._spent + tokens > self.most:
                raise InputError(
                    f"sending about {tokens} input tokens after {self._spent} so far would pass "
                    f"--maxInputTokens {self.most}; raise it, or send less (a ranking has --shortlist)"
                )
            return tokens

    def reserve(self, estimate: int) -> int:
        """Set tokens aside for a request that is about to be sent, and return how many."""
        with self._lock:
            reserved = self.check(estimate)
            self._spent += reserved
            return reserved

    def settle(self, estimate: int, reserved: int, charged: int) -> None:
        """Replace a reservation by what the service charged."""
        with self._lock:
            self._spent += charged - reserved
            self._rate = max(self._rate, charged / estimate)
