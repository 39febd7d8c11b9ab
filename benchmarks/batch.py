"""Time whole batch jobs with one worker and with two, beside plain `ranker split`, and watch their memory.

    python -m benchmarks.batch FOLDER [--megabytes 30] [--rounds 3]
    python -m benchmarks.batch FOLDER --memory
    python -m benchmarks.batch FOLDER --questions FILE [--provider local --model fast]

FOLDER holds Markdown files, which are copied until there are enough. Times include starting up.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    #: Of the largest single process.
    peak_megabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=float, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="split one corpus file, then one ten times as large")
    parser.add_argument("--questions", type=Path, help="rank these over an index; further flags go to the job")
    arguments, flags = parser.parse_known_args()
    texts = [path.read_text(encoding="utf-8") for path in sorted(arguments.folder.rglob("*.md"))]
    if not any(texts):
        parser.error(f"{arguments.folder} holds no Markdown")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.memory:
            measure_memory(texts, arguments.megabytes, Path(scratch))
        elif arguments.questions:
            measure_ranking(arguments.folder, arguments.questions, flags, Path(scratch))
        else:
            measure_splitting(texts, arguments.megabytes, arguments.rounds, Path(scratch))


def measure_splitting(texts: list[str], megabytes: float, rounds: int, scratch: Path) -> None:
    docs = scratch / "docs"
    docs.mkdir()
    for number, text in enumerate(repeated(texts, megabytes)):
        (docs / f"{number:06}.md").write_text(text, encoding="utf-8")
    plain = run(scratch, "split", docs).seconds
    runs: dict[int, list[Run]] = {1: [], 2: []}
    for _, workers in itertools.product(range(rounds), runs):
        runs[workers].append(job(scratch, "split", docs, "--workers", workers))
    blocks = summary(scratch)["rows"]
    written = sum(path.stat().st_size for path in (scratch / "out").glob("results-*"))
    print(f"{megabytes:g} MB in, {written / 1e6:.0f} MB out, {blocks} blocks")
    print(f"ranker split  {plain:6.2f} s  {blocks / plain:8.0f} blocks/s")
    medians = {workers: statistics.median(one.seconds for one in done) for workers, done in runs.items()}
    for workers, median in medians.items():
        each = ", ".join(f"{one.seconds:.2f} ({one.cpu_seconds:.2f} CPU)" for one in runs[workers])
        print(f"--workers {workers}   {median:6.2f} s  {blocks / median:8.0f} blocks/s  median of {each}")
    print(f"two workers are {medians[1] / medians[2]:.2f} times as fast as one")


def measure_memory(texts: list[str], megabytes: float, scratch: Path) -> None:
    for size in (megabytes, 10 * megabytes):
        with (scratch / "corpus.jsonl").open("w", encoding="utf-8") as corpus:
            for number, text in enumerate(repeated(texts, size)):
                corpus.write(json.dumps({"id": number, "text": text}) + "\n")
        done = job(scratch, "split", scratch / "corpus.jsonl")
        print(
            f"{size:g} MB  {summary(scratch)['rows']} blocks  {done.seconds:.1f} s  {done.peak_megabytes:.0f} MB peak"
        )


def measure_ranking(folder: Path, questions: Path, flags: list[str], scratch: Path) -> None:
    run(scratch, "index", "add", scratch / "index", folder)
    done = job(scratch, "rank", "--questions", questions, "--index", scratch / "index", *flags)
    results = [json.loads(line) for path in (scratch / "out").glob("results-*") for line in path.open("rb")]
    judged = sum(row["judged"] for row in results)
    print(f"{len(results)} questions over {results[0]['candidates']} blocks in {done.seconds:.1f} s")
    print(f"{len(results) / done.seconds:.2f} questions/s, {judged / done.seconds:.0f} blocks judged/s")


def repeated(texts: list[str], megabytes: float) -> Iterator[str]:
    size = 0
    for text in itertools.cycle(texts):
        if size >= megabytes * 1e6:
            return
        size += len(text.encode())
        yield text


def job(scratch: Path, *arguments: object) -> Run:
    shutil.rmtree(scratch / "out", ignore_errors=True)
    return run(scratch, "batch", *arguments, "--output", scratch / "out")


def run(scratch: Path, *arguments: object) -> Run:
    with (scratch / "printed").open("wb") as printed:
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "ranker", *map(str, arguments)], stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"ranker {arguments[0]} failed")
    seconds = time.perf_counter() - began
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def summary(scratch: Path) -> Any:
    return json.loads((scratch / "printed").read_bytes())


if __name__ == "__main__":
    main()
