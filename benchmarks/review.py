"""Measure what `needs review` is worth: the share of a table's cells that it marks, and of the rest that are right.

python -m benchmarks.review DATA --remember outputs.db [--model balanced] [--only contracts] [--rows N]

DATA is a folder of the public sets that docs/quality.md names. No model was trained on them, but the few
weights of the last step were fitted on samples that include them.
"""

import argparse
import random
from pathlib import Path

from benchmarks.remembered import remember_outputs
from benchmarks.training import material
from ranker.pipeline.ranker import Ranker
from ranker.tables import layout
from ranker.tables.columns import Column
from ranker.tables.filling import SURE, Table
from ranker.tables.values import days


def contracts(data):
    """Yield each cell's set or site, its document, its column, and what tells whether it is right."""
    for contract in material.contracts(data, held_out=True):
        for row in contract["questions"]:
            label = material.VERDICTS.get(row["verdict"], "unstated")
            yield "contractnli.dev", contract["text"], Column.of(row["hypothesis"], kind="verdict"), {"verdict": label}


def claims(data):
    for row in material.lines(data, "verdicts.dev"):
        yield row["site"], material.texts(data)[row["site"], row["path"]], Column.of(row["text"], kind="verdict"), row


def values(data):
    for row in material.lines(data, "values.dev"):
        column = Column.of(row["question"], kind="answer" if row["type"] == "text" else row["type"])
        yield row["site"], material.texts(data)[row["site"], row["path"]], column, row


def is_right(cell, label):
    if cell["type"] == "verdict":
        return cell["verdict"] == label["verdict"]
    if label["answer"] is None or not cell["stated"]:
        return label["answer"] is None and not cell["stated"]
    if cell["type"] == "answer":
        return set(layout.words(label["answer"])) <= set(layout.words(cell["answer"]))
    if cell["type"] == "duration" and cell["value"] and label["value"]:
        return days(cell["value"]) == days(label["value"])
    return cell["value"] == label["value"]


def report(title, results):
    """Print the figures of pairs that say whether a cell is marked, and whether it is right."""

    def share(flags):
        return f"{sum(flags)}/{len(flags)} = {sum(flags) / len(flags):.3f}" if flags else "none"

    print(f"{title}: marked {share([marked for marked, _ in results])}", end="; ")
    print(f"right among the rest {share([right for marked, right in results if not marked])}", end="; ")
    print(f"right among the marked {share([right for marked, right in results if marked])}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (contracts, claims, values)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--rows", type=int, help="a seeded sample of this many cells from each set")
    parser.add_argument("--remember", type=Path, required=True, help="a file for the models' outputs")
    arguments = parser.parse_args()
    remember_outputs(arguments.remember)
    print(f"a cell under {SURE} needs review")
    pooled = []
    for part in arguments.only:
        cells, results = list(parts[part](arguments.data)), []
        chosen = random.Random(0).sample(cells, min(arguments.rows or len(cells), len(cells)))
        for _, text, column, label in sorted(chosen, key=lambda one: one[:2]):
            options = {"provider": "local", "model": arguments.model}
            [cell] = Table(Ranker.of(options), [column]).row("", text)["cells"]
            results.append((cell["review"], is_right(cell, label)))
        report(part, results)
        pooled += results
    report("all", pooled)
