"""The result of looking for every passage that answers."""

from dataclasses import dataclass
from typing import Any, Literal

from ranker.base.ranking import Ranking

Stop = Literal["end", "dry", "limit"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings(Ranking):
    """A ranking in which each `score` is that block's own chance of answering, whatever the other blocks say.

    `blocks` are those at or above `threshold`, best first, and `documents` holds the same in reading order.
    `judged` is how many were read, and `answered` the highest score among those.
    """

    threshold: float
    #: Why reading stopped: the text came to its `end`, hits ran `dry`, or a server's `limit` was reached.
    stopped: Stop

    @property
    def summary(self) -> str:
        """What was found and how far the text was read, in words."""
        hits, documents = len(self.blocks), len(self.documents or ())
        found = f"{hits:,} passage{'s' * (hits != 1)} in {documents:,} document{'s' * (documents != 1)}"
        read = {
            "end": f"Every passage was read ({self.judged:,}).",
            "dry": f"The likeliest {self.judged:,} of {self.candidates:,} blocks were read, until hits dried up.",
            "limit": f"Reading stopped at its limit, {self.judged:,} of {self.candidates:,} blocks; there may be more.",
        }
        return f"{found if hits else 'No passage'} at {self.threshold:g} or above. {read[self.stopped]}"

    def to_dict(self) -> dict[str, Any]:
        """Return exactly the command's JSON."""
        return Ranking.to_dict(self) | {"threshold": self.threshold, "stopped": self.stopped}
