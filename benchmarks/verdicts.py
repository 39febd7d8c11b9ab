"""Measure verdicts, and how far they depend on wording, each set with parameters fitted without it.

python -m benchmarks.verdicts DATA --remember outputs.db [--model balanced] [--only claims wordings ...]

DATA is a folder of the public sets that docs/quality.md names.
"""

import argparse
import random
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.fit import judge_without
from benchmarks.question_sets import CLAIMS, misplaced_claims, sample
from benchmarks.remembered import remember_outputs
from benchmarks.training.material import VERDICTS, contracts, lines, texts
from ranker.base.judgment import OUTCOMES
from ranker.pipeline.ranker import Ranker


def asked(data, model, without, claim, text):
    """Return the verdict on a claim, and `answered` as `rank` gives it."""
    reading = Ranker.of({"provider": judge_without(data, model, without)}).ask(claim, text)
    return reading.verdict(), reading.ranking().answered


def of_page(data, model, row, claim):
    return asked(data, model, row["site"], claim, texts(data)[row["site"], row["path"]])


def report(title, results):
    """Print the figures of labels, verdicts and spans of evidence."""
    pairs = Counter((label, verdict.verdict) for label, verdict, _ in results)
    stated = [(verdict.blocks[0], spans) for label, verdict, spans in results if label != "unstated"]
    right, opposite = sum(pairs[name, name] for name in OUTCOMES), pairs["yes", "no"] + pairs["no", "yes"]
    found = fmean(any(first.start < end and start < first.end for start, end in spans) for first, spans in stated)
    print(f"{title}: {len(results)}, right {right / len(results):.3f}; of those stated, opposite", end=" ")
    print(f"{opposite / len(stated):.3f}, first block on the evidence {found:.3f}")
    for label in OUTCOMES:
        print(f"  labelled {label:<9}", *(f"{got} {pairs[label, got]:<3}" for got in OUTCOMES), flush=True)


def claims(data, model, per_site=48):
    pages = (page for name in CLAIMS for page in sample(data, name, per_site, narrow=True))
    rows = ((page, claim) for page in pages for claim in page.questions)
    report("claims", [(c.kind, asked(data, model, page.id, c.question, page.text)[0], c.evidence) for page, c in rows])


def misplaced(data, model):
    verdicts = (asked(data, model, row["site"], row["text"], text)[0] for row, text in misplaced_claims(data))
    silent = [verdict.verdict == "unstated" for verdict in verdicts]
    print(f"claims asked of another page: {len(silent)}, unstated {fmean(silent):.3f}", flush=True)


def wordings(data, model):
    rows = lines(data, "rewordings.dev")
    groups = [[of_page(data, model, row, wording) for wording in row["wordings"]] for row in rows]
    figures = {
        "one verdict": [len({verdict.verdict for verdict, _ in group}) == 1 for group in groups],
        "one side of 0.5": [len({answered >= 0.5 for _, answered in group}) == 1 for group in groups],
        "answered agrees with the verdict": [(v.verdict != "unstated") == (a >= 0.5) for g in groups for v, a in g],
        "right": [v.verdict == row["verdict"] for row, group in zip(rows, groups, strict=True) for v, _ in group],
    }
    print(
        f"groups of wordings: {len(rows)}", *(f"{k} {fmean(v):.3f}" for k, v in figures.items()), sep=", ", flush=True
    )


def together(data, model):
    rows = lines(data, "together.dev")
    right = [of_page(data, model, row, row["text"])[0].verdict == row["verdict"] for row in rows]
    print(f"claims that need several blocks: {len(rows)}, right {fmean(right):.3f}", flush=True)


def contractnli(data, model, count=8):
    results = [
        (
            VERDICTS.get(row["verdict"], "unstated"),
            asked(data, model, "contractnli.dev", row["hypothesis"], contract["text"])[0],
            row["evidence"],
        )
        for contract in random.Random(0).sample(contracts(data, held_out=True), count)
        for row in contract["questions"]
    ]
    report("ContractNLI", results)


def fewer(data, model):
    """Half of the claims and three contracts, which is what `best` is asked, since it is slow."""
    claims(data, model, 24)
    contractnli(data, model, 3)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (claims, misplaced, wordings, together, contractnli, fewer)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--remember", type=Path, required=True, help="a file for the models' outputs")
    arguments = parser.parse_args()
    remember_outputs(arguments.remember)
    for part in arguments.only:
        parts[part](arguments.data, arguments.model)
