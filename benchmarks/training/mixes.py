"""What each shipped adapter is trained on, round by round. A later round adds the kinds that were missed."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.training.material import from_contracts, from_crowds, written
from ranker.models import published
from ranker.tuning.examples import Example

#: Each round's examples and its learning rate.
Rounds = Iterator[tuple[list[Example], float]]


def piles(data: Path) -> dict[str, list[Example]]:
    """Return the examples by kind, shuffled."""
    found, draw = {**written(data), "contracts": from_contracts(data), "crowds": from_crowds(data)}, random.Random(0)
    ours = found["single"] + found["grouped"]
    # Without questions on another subject, a model that learns paraphrases comes to take everything for one.
    pairs = zip(draw.sample(ours, 2000), draw.sample(ours, 2000), strict=True)
    found["strangers"] = [
        Example(one.question, other.passage, "silent")
        for one, other in pairs
        if one.passage.partition("\n")[0] != other.passage.partition("\n")[0]
    ]
    found["stated"] = [one for one in ours if one.label != "silent"]
    found["near"] = [one for one in ours if one.label == "silent"]
    return {kind: draw.sample(examples, len(examples)) for kind, examples in found.items()}


def reader(data: Path) -> Rounds:
    of = piles(data)
    yield of["single"] + of["crowds"] + of["contracts"][:350], 1e-3
    yield of["grouped"][:5000] + of["neighbours"][:650] + of["contracts"][350:600] + of["strangers"][:100], 1e-3
    short = sorted(of["grouped"][5000:] + of["neighbours"][650:1200], key=lambda one: len(one.passage))
    capitals = [one._replace(passage=one.passage.upper()) for one in short[1000:1050]]
    yield of["invented"] + short[:1000] + capitals + of["contracts"][600:770], 6e-4


def large_reader(data: Path) -> Rounds:
    of = piles(data)
    yield of["single"][:750] + of["crowds"][:54] + of["contracts"][:150], 1e-3
    yield of["invented"][:150] + of["strangers"][:70] + of["neighbours"][:24] + of["stated"][:60], 6e-4


def cross_encoder(data: Path) -> Rounds:
    of = piles(data)
    silent = of["near"][:1100] + of["neighbours"][:2950] + of["strangers"][:1070]
    yield of["stated"][:4150] + silent + of["crowds"][:140] + of["contracts"][:215], 1e-3
    silent = of["near"][1100:2400] + of["neighbours"][2950:5250] + of["strangers"][1070:]
    yield of["stated"][4150:] + silent + of["invented"] + of["crowds"] + of["contracts"][215:365], 8e-4


MIXES = {
    "reader": (published.READER, reader),
    "large-reader": (published.LARGE_READER, large_reader),
    "cross-encoder": (published.CROSS_ENCODER, cross_encoder),
}
