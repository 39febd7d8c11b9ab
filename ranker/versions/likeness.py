"""Find which of many texts are alike, without comparing each with every other."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from itertools import chain

from ranker.versions.sequences import Pair

Features = Set[Hashable]

# A feature that more texts share says little about any, and following it would take quadratic time.
_MOST_SHARING, _MOST_CANDIDATES = 12, 4


def likeness(one: Features, other: Features) -> float:
    """Return the share of features that two texts have in common (Dice's coefficient)."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def candidates(old: Mapping[int, Features], new: Mapping[int, Features]) -> Iterator[Pair]:
    """Yield each old text with the few new ones that share most of its rare features."""
    holders = defaultdict(list)
    for j, features in new.items():
        for feature in features:
            holders[feature].append(j)
    for i, features in old.items():
        lists = (holders.get(feature, ()) for feature in features)
        votes = Counter(chain.from_iterable(found for found in lists if len(found) <= _MOST_SHARING))
        yield from ((i, j) for j in sorted(votes, key=lambda j: (-votes[j], j))[:_MOST_CANDIDATES])


def best_pairs(scores: Mapping[Pair, float]) -> list[Pair]:
    """Return pairs that share no member, the best first."""
    ours, theirs, chosen = set(), set(), []
    for i, j in sorted(scores, key=lambda pair: (-scores[pair], pair)):
        if i not in ours and j not in theirs:
            ours.add(i)
            theirs.add(j)
            chosen.append((i, j))
    return chosen


def equal_pairs(old: Mapping[int, Hashable], new: Mapping[int, Hashable]) -> list[Pair]:
    """Return pairs with the same key. Where several have one, the first goes with the first."""
    waiting = defaultdict(list)
    for j in reversed(list(new)):
        waiting[new[j]].append(j)
    return [(i, waiting[key].pop()) for i, key in old.items() if waiting.get(key)]
