"""Time `ranker run --rows` beside one command a row, in CPU seconds, and compare their answers.

python -m benchmarks.rows DATA [--set agnews] [--model fast] [--rows 1000] [--separate 20]

Only the first `--separate` rows get a command of their own, and their mean stands for all. DATA is as for
benchmarks.decisions.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.decisions import OUT_OF_SCOPE, SEED, read_set
from ranker.evaluation.rows import sampled


def timed(*arguments: str) -> tuple[float, bytes]:
    """Return the CPU seconds that a command took, and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.run([sys.executable, "-m", "ranker", *arguments], check=True, capture_output=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="agnews")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--separate", type=int, default=20)
    arguments = parser.parse_args()
    rows, instructions, labels = read_set(arguments.data, arguments.set)
    labels.pop(OUT_OF_SCOPE, None)
    rows, question = sampled(rows, arguments.rows, SEED), {"type": "choice", "instructions": instructions}
    command = "run", "--questions", json.dumps({"q": question | {"options": labels}})
    command += "--provider", "local", "--model", arguments.model, "--threads", "1"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.jsonl")
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        together, printed = timed(*command, "--rows", str(file))
    alone = [timed(*command, f"--state={row['state']}") for row in rows[: arguments.separate]]
    each = sum(seconds for seconds, _ in alone) / len(alone)
    pairs = zip(alone, printed.splitlines(), strict=False)
    same = sum(json.loads(response)["answers"] == json.loads(line)["answers"] for (_, response), line in pairs)
    print(f"{len(rows)} rows: {together:.1f} s. A command: {each:.2f} s. Ratio: {each * len(rows) / together:.1f}")
    print(f"every number the same for {same} of {len(alone)}")


if __name__ == "__main__":
    main()
