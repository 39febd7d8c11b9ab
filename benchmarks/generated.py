"""Measure `check --each` on chatbot answers with planted errors.

    python -m benchmarks.generated DATA [--model balanced] [--rows N] [--outputs FILE] [--show]

DATA is a folder with generated.dev.jsonl and sites.dev.jsonl. Each answer is checked against its own page, as one
paragraph. A labelled sentence is flagged if any claim in it is not a yes, so one that was skipped is not flagged.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import ranker
from benchmarks.remembered import remember_outputs


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def failures(asker, row, page):
    """Yield each labelled sentence with the parts of it that failed."""
    support, start = asker.check_each(" ".join(sentence["text"] for sentence in row["sentences"]), page), 0
    for sentence in row["sentences"]:
        end = start + len(sentence["text"])
        yield sentence, [part for c in support.claims if c.start < end and start < c.end for part in c.failed]
        start = end + 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--rows", type=int, help="only the first answers")
    parser.add_argument("--outputs", type=Path, help="keep the models' outputs in this file")
    parser.add_argument("--show", action="store_true", help="print each sentence that was judged wrongly")
    arguments = parser.parse_args()
    if arguments.outputs:
        remember_outputs(arguments.outputs)
    sites = lines(arguments.data / "sites.dev.jsonl")
    pages = {(site["id"], page["path"]): page["text"] for site in sites for page in site["documents"]}
    asker, flagged = ranker.Ranker(provider="local", model=arguments.model), defaultdict(list)
    for row in lines(arguments.data / "generated.dev.jsonl")[: arguments.rows]:
        for sentence, failed in failures(asker, row, pages[row["site"], row["path"]]):
            for group in ["true sentences"] if sentence["supported"] else ["errors", f"errors: {sentence['error']}"]:
                flagged[group].append(bool(failed))
            if arguments.show and bool(failed) == sentence["supported"]:
                print(sentence["text"], [part.fault for part in failed] or f"missed: {sentence['error']}")
    for group, flags in sorted(flagged.items()):
        print(f"{group:<28} {sum(flags) / len(flags):.2f} flagged ({sum(flags)} of {len(flags)})")


if __name__ == "__main__":
    main()
