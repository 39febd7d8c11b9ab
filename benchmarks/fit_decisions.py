"""Fit the local decider's weights on decision_examples.yaml, and print them for ranker/providers/local/decider.py.

python -m benchmarks.fit_decisions [--remember FILE]
"""

import argparse
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import yaml

import ranker
from benchmarks.remembered import remember_outputs
from ranker.decisions.answers import softmax

EXAMPLES = Path(__file__).with_name("decision_examples.yaml")
# So few examples would otherwise give weights that are too sure of themselves. It applies to standardised signals.
RIDGE = 1.0

#: The signals of each outcome, which outcome is right, and the example's weight.
Case = tuple[list[dict[str, float]], int, float]


def examples() -> list[tuple[dict[str, Any], str, Any, float]]:
    """Return each example's question, state, label and weight. The label is None where no option applies.

    Every question has the same say, however many states were written for it.
    """
    found = []
    for entry in yaml.safe_load(EXAMPLES.read_text()):
        by_label = entry["states"] | {None: entry.get("outside", [])}
        labelled = [(state, label) for label, states in by_label.items() for state in states]
        found += [(entry["question"], state, label, 1 / len(labelled)) for state, label in labelled]
    return found


def cases(preset: str, threads: int | None) -> dict[str, list[Case]]:
    """Return the cases for each set of weights, from the signals that `explain` shows."""
    found: dict[str, list[Case]] = defaultdict(list)
    for question, state, label, weight in examples():
        if preset == "fast" and question["type"] != "choice":
            continue
        decision = ranker.decide(state, {"q": question}, provider="local", model=preset, threads=threads, explain=True)
        shown = decision.explanations["q"]
        if question["type"] == "noul":
            found["noul"].append(yes_or_no(shown, label, weight))
        elif question["type"] == "score":
            found["score"].append((list(shown["levels"].values()), label, weight))
        else:
            options = list(shown["options"].values())
            if label is not None:
                found["choice"].append((options, list(shown["options"]).index(label), weight))
            best = {kind: max(option[kind] for option in options) for kind in options[0]}
            found["fit"].append(
                yes_or_no(best | {"log_options": math.log(len(options)), "bias": 1.0}, label is not None, weight)
            )
    return found


def yes_or_no(signals: dict[str, float], truth: bool, weight: float) -> Case:
    return [dict.fromkeys(signals, 0.0), signals], int(truth), weight


def fit(cases: list[Case]) -> dict[str, float]:
    """Return the weights of a conditional logit model (McFadden 1974), by Newton's method."""
    kinds = list(cases[0][0][0])
    tables = [np.array([[outcome[kind] for kind in kinds] for outcome in outcomes]) for outcomes, *_ in cases]
    shares = np.array([share for *_, share in cases])
    shares /= shares.mean()
    penalty = RIDGE * np.concatenate(tables).var(axis=0) * [kind != "bias" for kind in kinds]
    weights = np.zeros(len(kinds))
    for _ in range(100):
        gradient, curvature = penalty * weights, np.diag(penalty)
        for table, (_, right, _), share in zip(tables, cases, shares, strict=True):
            chances = np.array(softmax((table @ weights).tolist()))
            centred = table - chances @ table
            gradient, curvature = gradient - share * centred[right], curvature + share * (centred.T * chances) @ centred
        # Half steps, since a whole one can overshoot from so far off.
        weights -= np.linalg.solve(curvature, gradient) / 2
    return {kind: round(float(weight), 2) for kind, weight in zip(kinds, weights, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remember", type=Path, help="keep the models' outputs in this file")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    if arguments.remember:
        remember_outputs(arguments.remember)
    for preset in ("balanced", "fast"):
        for what, found in cases(preset, arguments.threads).items():
            print(f"{preset:9}{what:7}{len(found):4} examples  {fit(found)}")


if __name__ == "__main__":
    main()
