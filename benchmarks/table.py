"""Time a table beside the separate calls that give the same cells, in one process.

    python -m benchmarks.table DATA [--documents 20] [--model balanced]

DATA is a folder with sites.dev.jsonl. Each side starts with the models loaded and nothing embedded.
"""

import argparse
import json
import os
import random
import tempfile
import time
from pathlib import Path

import ranker
from ranker.models import embedder
from ranker.pipeline import opening
from ranker.pipeline.ranker import Ranker
from ranker.tables.columns import Column
from ranker.tables.filling import Table

QUESTIONS = (
    "Do I need my manager's approval?",
    "Can I work from home?",
    "Is the time off paid?",
    "Does this apply to part-time staff?",
    "Must I keep receipts?",
    "Who should I contact?",
    "How much notice must I give?",
    "What is the spending limit?",
    "Which form do I fill in?",
    "When is the deadline?",
)


def separately(options, columns, path):
    for column in columns:
        (ranker.check if column.kind == "verdict" else ranker.locate)(column.question, path, **options)


def together(options, columns, path):
    Table(Ranker.of(options), columns).row(path.name, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=20)
    parser.add_argument("--model", default="balanced")
    arguments = parser.parse_args()
    sites = map(json.loads, (arguments.data / "sites.dev.jsonl").read_text("utf-8").splitlines())
    pages = [page for site in sites if site["id"] in ("clef", "18f") for page in site["documents"]]
    texts = random.Random(0).sample([p["text"] for p in pages if 2000 < len(p["text"]) < 8000], arguments.documents)
    options, columns = {"provider": "local", "model": arguments.model}, list(map(Column.of, QUESTIONS))
    ranker.check("It is ready.", "It is ready.", **options)
    seconds = {side: [0.0, 0.0] for side in (separately, together)}
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts, 1):
            (path := Path(folder, f"{number}.md")).write_text(text, "utf-8")
            # By turns, so that other work on the machine slows both alike.
            for side, spent in seconds.items():
                os.environ["RANKER_VECTOR_CACHE"] = str(Path(folder, side.__name__))
                embedder._recent.clear()
                opening._remembered.cache_clear()
                cpu, wall = time.process_time(), time.perf_counter()
                side(options, columns, path)
                spent[:] = spent[0] + time.process_time() - cpu, spent[1] + time.perf_counter() - wall
            (calls, calls_wall), (table, table_wall) = seconds.values()
            print(
                f"{number} documents: calls {calls:.1f} s of CPU, table {table:.1f} s, "
                f"ratio {table / calls:.2f}; of wall time {table_wall / calls_wall:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
