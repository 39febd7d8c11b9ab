"""Measure the local deciders on seeded samples of labelled sets. Nothing is fitted here.

python -m benchmarks.decisions local DATA [--remember FILE]
python -m benchmarks.decisions local DATA --model fast --sets clinc150 agnews
python -m benchmarks.decisions lm DATA --precision bfloat16 --rows 50

DATA holds <set>.<split>.jsonl, with a `state` and a `label` a line, and <set>.labels.json.
"""

import argparse
import json
import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import ranker
from benchmarks.remembered import remember_outputs
from ranker.calibration.reliability import auroc, ece, ranks
from ranker.evaluation.rows import sampled
from ranker.providers.lm.ballot import combine, listing

SEED = 0
OUT_OF_SCOPE = "oos"

Row = dict[str, Any]


def read_set(folder: Path, name: str) -> tuple[list[Row], str, dict[str, str]]:
    """Return a set's rows, its question and its labels' descriptions."""
    [file] = folder.glob(f"{name}.*.jsonl")
    described = json.loads((folder / f"{name}.labels.json").read_bytes())
    return list(map(json.loads, file.read_bytes().splitlines())), described["question"], described["labels"]


def report(name: str, measure: Any, *columns: Sequence[Any]) -> None:
    """Print a figure with its 95% bootstrap interval."""
    arrays = [np.array(column) for column in columns]
    draws = np.random.default_rng(SEED).integers(len(arrays[0]), size=(1000, len(arrays[0])))
    low, high = np.percentile([measure(*(array[draw] for array in arrays)) for draw in draws], [2.5, 97.5])
    print(f"{name:48} {measure(*arrays):.3f}  ({low:.2f} to {high:.2f}, {len(arrays[0])} rows)", flush=True)


def spearman(first: Any, second: Any) -> float:
    return float(np.corrcoef(ranks(first), ranks(second))[0, 1])


def shuffled(options: dict[str, Any], seed: int) -> dict[str, Any]:
    return dict(random.Random(seed).sample(list(options.items()), len(options)))


def answer(row: Row, question: Any, options: dict[str, Any]) -> Any:
    return ranker.decide(row["state"], {"q": question}, provider="local", **options).answers["q"]


def choices(folder: Path, name: str, count: int, options: dict[str, Any]) -> None:
    rows, instructions, labels = read_set(folder, name)
    # Declining is the job of `fit`, so "none of these" is not offered.
    labels.pop(OUT_OF_SCOPE, None)
    question = ranker.Choice(instructions, labels)
    inside = sampled([row for row in rows if row["label"] in labels], count, SEED)
    answers = [answer(row, question, options) for row in inside]
    right = [given.choice == row["label"] for given, row in zip(answers, inside, strict=True)]
    report(f"{name}: accuracy", np.mean, right)
    report(f"{name}: ECE of the chosen option", ece, [max(given.scores.values()) for given in answers], right)
    report(f"{name}: in scope, fit at least 0.5", np.mean, [given.fit >= 0.5 for given in answers])
    if outside := [answer(row, question, options) for row in rows if row["label"] == OUT_OF_SCOPE]:
        applies = [True] * len(answers) + [False] * len(outside)
        report(f"{name}: out of scope, fit at least 0.5", np.mean, [given.fit >= 0.5 for given in outside])
        report(f"{name}: AUROC of fit", auroc, [given.fit for given in answers + outside], applies)
    again = (answer(row, ranker.Choice(instructions, shuffled(labels, n)), options) for n, row in enumerate(inside))
    changed = [first != second for first, second in zip(answers, again, strict=True)]
    report(f"{name}: any number changed by reordering", np.mean, changed)


def nouls(folder: Path, name: str, count: int, options: dict[str, Any]) -> None:
    rows = sampled(read_set(folder, name)[0], count, SEED)
    truth = [row["label"] == "yes" for row in rows]
    chances = [answer(row, ranker.Noul(row["question"]), options).noul for row in rows]
    report(f"{name}: AUROC", auroc, chances, truth)
    report(f"{name}: ECE", ece, chances, truth)


def scores(folder: Path, name: str, count: int, options: dict[str, Any]) -> None:
    rows, instructions, labels = read_set(folder, name)
    rows, question = sampled(rows, count, SEED), ranker.Score(instructions, list(labels.values()))
    truth = [list(labels).index(row["label"]) for row in rows]
    report(f"{name}: Spearman", spearman, [answer(row, question, options).score for row in rows], truth)


MEASURES = {"clinc150": choices, "agnews": choices, "boolq": nouls, "sst5": scores}


def flips(folder: Path, count: int, options: dict[str, Any]) -> None:
    """Show the model a listing other than name order, which no caller's reordering can do."""
    rows, instructions, labels = read_set(folder, "agnews")
    rows, asker = sampled(rows, count, SEED), ranker.Ranker(**options | {"provider": "lm"}, explain=True)
    named = listing(ranker.Choice(instructions, labels))
    rotations = [[*named][shift:] + [*named][:shift] for shift in range(len(named))]

    def log_scores(state: str, texts: dict[str, str]) -> list[dict[str, float]]:
        # A score's levels are listed as they are given, in the prompt that a choice would have.
        shown = asker.decide(state, {"q": ranker.Score(instructions, [*texts.values()])}).explanations["q"]["orders"]
        return [dict(zip(texts, map(math.log, order["probabilities"].values()), strict=True)) for order in shown]

    logs = []
    for number, row in enumerate(rows):
        others = (shuffled(named, number * 100 + attempt) for attempt in range(100))
        # A rotation would give the very same prompts, and so could not flip.
        texts = next(texts for texts in others if [*texts] not in rotations)
        logs.append({"named": log_scores(row["state"], named), "shuffled": log_scores(row["state"], texts)})
    for name, orders in (("one order", 1), ("all rotations", None)):
        chosen = [{shown: best(combine(log[shown][:orders])) for shown in log} for log in logs]
        report(f"agnews, {name}: flips", np.mean, [pair["named"] != pair["shuffled"] for pair in chosen])
        right = [pair["named"] == row["label"] for pair, row in zip(chosen, rows, strict=True)]
        report(f"agnews, {name}: accuracy", np.mean, right)


def best(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("provider", choices=("local", "lm"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--sets", nargs="+", choices=MEASURES, default=list(MEASURES), help="for local")
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--precision")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--remember", type=Path, help="for local: keep the models' outputs in this file")
    arguments = parser.parse_args()
    options = {"model": arguments.model, "precision": arguments.precision, "threads": arguments.threads}
    if arguments.provider == "lm":
        flips(arguments.data, arguments.rows, options)
        return
    if arguments.remember:
        remember_outputs(arguments.remember)
    for name in arguments.sets:
        MEASURES[name](arguments.data, name, arguments.rows, options)


if __name__ == "__main__":
    main()
