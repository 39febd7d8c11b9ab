"""Measure a table's typed values.

    python -m benchmarks.values DATA [--model balanced] [--inferred] [--rows N] [--outputs FILE] [--show]

DATA is a folder with values.dev.jsonl and sites.dev.jsonl. Each question is one cell of its own page's row. A value
is right if it equals the label's, durations by their length. Text is right at a word overlap (F1) of 0.5 or more.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

import ranker
from benchmarks.generated import lines
from benchmarks.remembered import remember_outputs
from ranker.tables import values
from ranker.tables.columns import Column
from ranker.tables.filling import Table


def overlap(one, other):
    ours, theirs = (Counter(re.findall(r"\w+", text.casefold())) for text in (one, other))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def is_right(cell, row):
    if not cell["stated"]:
        return False
    if row["value"] is None or cell["type"] == "answer":
        return overlap(cell["answer"], row["answer"]) >= 0.5
    ours, theirs = cell["value"], row["value"]
    if cell["type"] == row["type"] == "duration" and ours:
        return values.days(ours) == values.days(theirs)
    return ours == theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--inferred", action="store_true", help="give no column its type")
    parser.add_argument("--rows", type=int, help="only the first questions")
    parser.add_argument("--outputs", type=Path, help="keep the models' outputs in this file")
    parser.add_argument("--show", action="store_true", help="print each cell that is wrong")
    arguments = parser.parse_args()
    if arguments.outputs:
        remember_outputs(arguments.outputs)
    sites = lines(arguments.data / "sites.dev.jsonl")
    pages = {(site["id"], page["path"]): page["text"] for site in sites for page in site["documents"]}
    asker, counts = ranker.Ranker(provider="local", model=arguments.model), defaultdict(list)
    for row in lines(arguments.data / "values.dev.jsonl")[: arguments.rows]:
        kind = None if arguments.inferred else "answer" if row["type"] == "text" else row["type"]
        table = Table(asker, [Column.of(row["question"], kind=kind)])
        [cell] = table.row(row["path"], pages[row["site"], row["path"]])["cells"]
        if row["answer"] is None:
            # Words that are kept as text are an answer too.
            counts["unanswerable: given"].append(is_wrong := cell["stated"])
        else:
            is_wrong = not is_right(cell, row)
            counts["answerable: right"].append(not is_wrong)
            counts[f"answerable: right, {row['type']}"].append(not is_wrong)
            counts["answerable: given"].append(cell["stated"])
        if arguments.show and is_wrong:
            print(row["question"], [row["answer"], cell["answer"], cell.get("value"), cell["plain"]])
    for group, marks in sorted(counts.items()):
        print(f"{group:<30} {sum(marks) / len(marks):.2f} ({sum(marks)} of {len(marks)})")


if __name__ == "__main__":
    main()
