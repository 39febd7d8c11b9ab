"""Put an embedder's cosines on the scale for which their weights were fitted.

Some models give every text a cosine between 0.7 and 0.9, and others use the whole range. Beside BM25, the first kind
would count for little.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ranker.models.backends import Floats

#: What `spread` gives for all-MiniLM-L6-v2.
FITTED_SPREAD = 0.143

PAIRS = {
    "When does the library close?": "Reading rooms are open until nine on weekdays.",
    "How do I reset my password?": "Follow the link in the email to choose a new one.",
    "Can I get my money back?": "Unused tickets are refunded within thirty days.",
    "What causes tides?": "The moon's gravity pulls the oceans towards it.",
    "Who may end the contract?": "Either party can terminate by giving written notice.",
    "Why does the build fail?": "The compiler stops when a header file is missing.",
    "How long should rice be cooked?": "Simmer the grains, covered, for twelve minutes.",
    "Is the medicine safe for children?": "Do not give these tablets to anyone under twelve.",
}


def spread(question: Callable[[str], Floats], passages: Callable[[Sequence[str]], list[Floats]]) -> float:
    """Return the standard deviation of a question's cosines with sample passages, averaged over sample questions."""
    cosines = np.stack(list(map(question, PAIRS))) @ np.concatenate(passages(list(PAIRS.values()))).T
    return float(cosines.std(axis=1).mean())
