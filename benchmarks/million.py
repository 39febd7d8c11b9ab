"""Index a million blocks, and time a shortlist, beside bm25s and rank-bm25.

    python -m benchmarks.million build SCIFACT WORK [--blocks N]
    python -m benchmarks.million query SCIFACT WORK

SCIFACT is that BEIR folder. Each block is two of its sentences, drawn with a fixed seed, and a word of its
own, so that the vocabulary keeps growing. The questions are its claims. WORK takes about 1.5 GB.
The peers get our terms, but neither split nor store the text. Builds are CPU time, each in a new process.
"""

import argparse
import json
import random
import resource
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from ranker.retrieval.filters import Filter
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.terms import question_terms, terms

FILES, BLOCKS_A_RECORD, SHORTLIST, QUESTIONS = 100, 10, 150, 200


def write_corpus(scifact: Path, folder: Path, blocks: int) -> list[Path]:
    abstracts = [json.loads(line) for line in (scifact / "corpus.jsonl").read_bytes().splitlines()]
    pieces = (" ".join(piece.split()) for abstract in abstracts for piece in abstract["text"].split(". "))
    sentences = [piece.rstrip(".") + "." for piece in pieces if 40 < len(piece) < 300 and piece[0].isalpha()]
    draw, records = random.Random(0), blocks // FILES // BLOCKS_A_RECORD
    folder.mkdir(parents=True)
    for file in range(FILES):
        with (folder / f"{file:03}.jsonl").open("w") as output:
            for number in range(file * records, (file + 1) * records):
                texts = (f"{' '.join(draw.sample(sentences, 2))} r{number}x{n}" for n in range(BLOCKS_A_RECORD))
                output.write(json.dumps({"_id": f"d{number}", "text": "\n\n".join(texts)}) + "\n")
    return sorted(folder.iterdir())


def block_terms(files: list[Path]) -> Iterator[list[str]]:
    for file in files:
        for line in file.read_bytes().splitlines():
            yield from (terms(text, "en") for text in json.loads(line)["text"].split("\n\n"))


def questions(scifact: Path) -> list[str]:
    claims = [json.loads(line)["text"] for line in (scifact / "queries.jsonl").read_bytes().splitlines()]
    return random.Random(0).sample(claims, QUESTIONS)


def add(index: Path, files: list[Path]) -> str:
    changes, info = Index(index).add(files), Index(index).info()
    return f"{info['blocks']:,} blocks, {info['bytes'] / 1e6:.0f} MB on disk, {changes['unchanged']} files unchanged"


def build_bm25s(saved: Path, files: list[Path]) -> str:
    import bm25s

    peer = bm25s.BM25(k1=1.2, b=0.75)
    peer.index(list(block_terms(files)), show_progress=False)
    peer.save(saved)
    return ""


def build_rank_bm25(files: list[Path], asked: list[str]) -> str:
    from rank_bm25 import BM25Okapi

    peer = BM25Okapi(block_terms(files), k1=1.2, b=0.75)
    started = time.process_time()
    for question in asked:
        peer.get_scores(question_terms(question, "en")).argpartition(-SHORTLIST)
    return f"includes {len(asked)} shortlists at {(time.process_time() - started) / len(asked) * 1000:.0f} ms each"


def measured(job: Callable[..., str], *arguments: Any) -> tuple[float, float, str]:
    started = time.process_time()
    note = job(*arguments)
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, note


def report(name: str, job: Callable[..., str], *arguments: Any) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, megabytes, note = pool.submit(measured, job, *arguments).result()
    print(f"| {name} | {seconds:.1f} | {megabytes:.0f} | {note} |", flush=True)
    return seconds


def build(scifact: Path, work: Path, blocks: int) -> None:
    for name in ("corpus", "tenth", "index", "bm25s"):
        shutil.rmtree(work / name, ignore_errors=True)
    files = write_corpus(scifact, work / "corpus", blocks)
    print("| Job | CPU seconds | Peak MB | |\n|---|---:|---:|---|")
    tenth = report("noulrank, a tenth", add, work / "tenth", files[: FILES // 10])
    whole = report("noulrank", add, work / "index", files)
    with files[-1].open("a") as file:
        file.write('{"_id": "late", "text": "One more block."}\n')
    report("noulrank, one file changed", add, work / "index", files)
    report("bm25s", build_bm25s, work / "bm25s", files)
    report("rank-bm25", build_rank_bm25, files, questions(scifact)[:3])
    print(f"Ten times the data took {whole / tenth:.1f} times as long.")


def query(scifact: Path, work: Path) -> None:
    import bm25s

    index, peer = Index(work / "index"), bm25s.BM25.load(work / "bm25s")
    times: dict[str, list[float]] = {"noulrank": [], "bm25s": []}
    shared = []
    for question in questions(scifact) * 2:
        started = time.perf_counter()
        found = store_of(index).query(question, Filter.of({})).matching(SHORTLIST)
        ours = sorted(found, key=lambda match: (-match.bm25, match.place))[:SHORTLIST]
        between = time.perf_counter()
        theirs = peer.retrieve([question_terms(question, "en")], k=SHORTLIST, show_progress=False).documents[0]
        times["bm25s"].append(time.perf_counter() - between)
        times["noulrank"].append(between - started)
        places = {f"r{place // BLOCKS_A_RECORD}x{place % BLOCKS_A_RECORD}" for place in theirs}
        shared.append(sum(match.block.text.rpartition(" ")[2] in places for match in ours) / SHORTLIST)
    print("| Shortlist | Mean ms | Median ms | 95th percentile ms |\n|---|---:|---:|---:|")
    for name, seconds in times.items():
        warm = [1000 * second for second in seconds[QUESTIONS:]]
        slow = statistics.quantiles(warm, n=20)[-1]
        print(f"| {name} | {statistics.mean(warm):.1f} | {statistics.median(warm):.1f} | {slow:.1f} |")
    print(f"The two shortlists share {statistics.mean(shared):.0%} of their blocks.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("build", "query"))
    parser.add_argument("scifact", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--blocks", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.step == "build":
        build(arguments.scifact, arguments.work, arguments.blocks)
    else:
        query(arguments.scifact, arguments.work)


if __name__ == "__main__":
    main()
