"""Split inputs that stall or crash parsers, each in a process of its own, at a tenth of its size and whole.

    python -m benchmarks.stress [NAME...]

An input passes if it takes under 10 s and 1 GB by blocks and by sentences, and if ten times the input costs at
most 13 times the time. Times are CPU seconds, the median of three or more runs.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import splitters

MOST_SECONDS, MOST_MEGABYTES, MOST_GROWTH = 10, 1000, 13


def _prose(chars: int) -> str:
    text = " ".join((Path(__file__).parent.parent / "LICENSE").read_text().split()) + " "
    return (text * (chars // len(text) + 1))[:chars]


def _page(body: str) -> str:
    return f"<html><body>{body}<p>The end.</p>"


def _sparse_table(columns: int, rows: int) -> str:
    return "|a" * columns + "|\n" + "|-" * columns + "|\n" + "|b|\n" * rows + "\n"


#: Each takes 10 for the whole input and 1 for a tenth of it.
INPUTS: dict[str, Callable[[int], str]] = {
    "restarting-quotes": lambda n: "> # a\nb\n" * 500 * n,
    "table-rows": lambda n: "|a|b|c|\n|-|-|-|\n" + "| aa | bb | c |\n" * 10_000 * n,
    "sparse-tables": lambda n: _sparse_table(256, 256) * n,
    "wide-table": lambda n: _sparse_table(1000, 60 * n),
    "list-items": lambda n: "- item text\n" * 10_000 * n,
    "lazy-quote": lambda n: ">" * 19 + " a\n" + "b\n" * 5000 * n,
    "deep-quote": lambda n: ">" * 10_000 * n + " a",
    "deep-list": lambda n: "- " * 10_000 * n + "a",
    "one-line": lambda n: "plain words " * 41_667 * n,
    "json-line": lambda n: json.dumps([{"id": 1000, "name": "a b"}] * 3310 * n),
    "brackets": lambda n: "[" * 5000 * n,
    "open-links": lambda n: "[a](" * 2000 * n,
    "definitions": lambda n: "".join(f"[r{number}]: /u\n" for number in range(2000 * n)),
    "digits-reference": lambda n: "a.[" + "1" * 4 * n + "] B",
    "citation-run": lambda n: "Fact.[" + ", ".join(str(101 + number) for number in range(n)) + "] Next.",
    "lettered-list": lambda n: "a) one b) two c) three " * 200 * n,
    "numbered-list": lambda n: " ".join(f"{number + 1}. the item" for number in range(300 * n)),
    "abbreviations": lambda n: "Dr. A met Mr. B, e.g. at no. 5. " * 400 * n,
    "short-sentences": lambda n: "It works. " * 300 * n,
    "open-brackets": lambda n: "(a. " * 1000 * n,
    "open-quotes": lambda n: "“a. " * 10_000 * n,
    "one-paragraph": lambda n: _prose(5000 * n),
    "open-tags": lambda n: _page("<a " * 5000 * n),
    "open-tags-markdown": lambda n: "<a " * 5000 * n,
    "marked-sections": lambda n: _page("<![x]>" * 500 * n),
    "deep-divs": lambda n: _page("<div>" * 3000 * n + "deep" + "</div>" * 3000 * n),
    "open-comments": lambda n: "<!-- a\n\n" * 2000 * n,
    "open-scripts": lambda n: "# A\n\n" + "<script>\n\n" * 2000 * n,
    "open-components": lambda n: "<Tabs a={\n\n" * 2000 * n,
    "open-admonitions": lambda n: ":::note\n" * 2000 * n,
    "long-heading": lambda n: "# " + "word " * 2000 * n + "\n\n" + "Body.\n\n" * 1000 * n,
    "emphasis": lambda n: "*a **b " * 3000 * n,
    "base64": lambda n: "iVBORw0KGgoAAAANSUhEUgAAADIAAAAyCAYAAAAeP4ixAAAC" * 10_000 * n,
}


def measure(name: str, granularity: str) -> dict[str, float]:
    """Return the input's size and seconds, its cost in tenths of itself, and this process's peak megabytes."""
    splitters.split("# A\n\nDr. B *came*. He left[^1].", granularity="sentence")
    tenth, whole = INPUTS[name](1), INPUTS[name](10)
    rounds: list[tuple[float, float]] = []
    # Both sides of a round take about as long, so that a busy machine slows them alike.
    while len(rounds) < 3 or (len(rounds) < 9 and sum(map(sum, rounds)) < 1):
        rounds.append((_seconds([tenth] * 10, granularity) / 10, _seconds([whole], granularity)))
    return {
        "chars": len(whole),
        "seconds": statistics.median(large for _, large in rounds),
        "growth": statistics.median(large / small for small, large in rounds),
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
    }


def _seconds(texts: list[str], granularity: str) -> float:
    started = time.process_time()
    for text in texts:
        splitters.split(text, granularity=granularity)
    return time.process_time() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(INPUTS)}")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.names[0], arguments.measure)))
        return 0
    failed = 0
    print(f"{'input':20}{'unit':10}{'chars':>10}{'seconds':>9}{'MB':>6}{'growth':>8}")
    for name in arguments.names or INPUTS:
        for granularity in ("block", "sentence"):
            command = [sys.executable, "-m", "benchmarks.stress", name, "--measure", granularity]
            found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout)
            seconds, growth = found["seconds"], found["growth"]
            passed = seconds < MOST_SECONDS and found["megabytes"] < MOST_MEGABYTES and growth <= MOST_GROWTH
            failed += not passed
            print(
                f"{name:20}{granularity:10}{found['chars']:10,}{seconds:9.3f}{found['megabytes']:6.0f}"
                f"{growth:7.1f}x{'' if passed else '  FAILED'}",
                flush=True,
            )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
