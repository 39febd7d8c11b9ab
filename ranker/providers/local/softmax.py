"""Turn log-scores into a distribution whose every bit is the same in whatever order they come."""

import math
from collections.abc import Sequence


def softmax(logits: Sequence[float]) -> list[float]:
    """Return probabilities in proportion to exp(logit)."""
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    # An exact sum: an ordinary one rounds differently for each order of its terms.
    total = math.fsum(weights)
    return [weight / total for weight in weights]
