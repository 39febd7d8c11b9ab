"""Time the whole job beside the usual hybrid recipe: build an index, answer from a cold start, answer again.

    python -m benchmarks.whole_job DATA WORK [--questions 100] [--rounds 3]

DATA holds sites.dev.jsonl. The recipe runs on sentence-transformers, and on fastembed with an int8 export of the same
weights. Times are wall times, so the machine must be idle. Building and later answers leave out imports and loading.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import splitters
from benchmarks import peers
from ranker.evaluation.questions import read_question_set
from ranker.models.published import CROSS_ENCODER, EMBEDDER

PEERS = ("sentence-transformers", "fastembed")
OURS = ("hybrid", "fast", "balanced")


def lay_out(data: Path, work: Path, count: int) -> list:
    """Write each site's pages, and its blocks for the peers. Return the answerable questions with their sites."""
    sites, asked = read_question_set(data / "sites.dev.jsonl"), {}
    for site in sites:
        shutil.rmtree(work / site.id, ignore_errors=True)
        blocks = []
        for name, span in site.files.items():
            (page := work / site.id / "pages" / name).parent.mkdir(parents=True, exist_ok=True)
            page.write_bytes(site.text[slice(*span)].encode())
            found = splitters.split(site.text[slice(*span)])
            blocks += [(block.text, str(page), block.start, block.end) for block in found]
        (work / site.id / "blocks.json").write_text(json.dumps(blocks))
        asked[site.id] = [question for question in site.questions if question.answerable][: count // len(sites)]
    (work / "questions.json").write_text(json.dumps({id: [q.question for q in some] for id, some in asked.items()}))
    (work / "models.json").write_text(json.dumps([(spec.name, spec.revision) for spec in (EMBEDDER, CROSS_ENCODER)]))
    # Elsewhere, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for spec, folder in ((EMBEDDER, work / "embedder"), (CROSS_ENCODER, work / "reranker")):
            if not (folder / "int8.onnx").exists():
                pool.submit(peers.export, spec, folder).result()
    return [(site, question) for site in sites for question in asked[site.id]]


def run(*arguments: object) -> tuple[float, int, object]:
    """Return a new process's seconds, its peak megabytes and the JSON that it printed."""
    # An installed package has its bytecode, whatever this environment says about writing it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command, started = [sys.executable, "-m", *map(str, arguments)], time.perf_counter()
    child = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    printed, (_, status, usage) = child.stdout.read(), os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - started, round(usage.ru_maxrss * 1024 / 1e6), json.loads(printed)


def measure(work: Path, asked: list, rounds: int) -> None:
    def first(name: str) -> float:
        if name in PEERS:
            return run("benchmarks.contenders", name, "first", work)[0]
        site, question = asked[0]
        provider = ["hybrid"] if name == "hybrid" else ["local", "--model", name]
        return run("ranker", "rank", question.question, "--index", work / site.id / "ours", "--provider", *provider)[0]

    def is_right(site, question, source: str, start: int, end: int) -> bool:
        shift = site.files[Path(source).relative_to(work / site.id / "pages").as_posix()][0]
        return question.is_answered_by(start + shift, end + shift)

    built = {name: run("benchmarks.contenders", name, "build", work) for name in (*PEERS, OURS[0])}
    # By turns, after one round that fills the caches.
    cold = [{name: first(name) for name in PEERS + OURS} for _ in range(rounds + 1)][1:]
    print("| | Build, s | Peak MB | Cold start, s | Later answer, ms | Peak MB | Hit@1 |\n|---|" + "---:|" * 6)
    for name in PEERS + OURS:
        _, build_peak, (build, _) = built.get(name, built[OURS[0]])
        _, peak, (seconds, answers) = run("benchmarks.contenders", name, "ask", work)
        hits = statistics.fmean(is_right(*pair, *answer) for pair, answer in zip(asked, answers, strict=True))
        start, later = statistics.median(one[name] for one in cold), 1000 * seconds / len(asked)
        print(f"| {name} | {build:.1f} | {build_peak} | {start:.2f} | {later:.0f} | {peak} | {hits:.3f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    work = options.work.resolve()
    measure(work, lay_out(options.data, work, options.questions), options.rounds)
