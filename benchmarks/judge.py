"""Time the local judge beside sentence-transformers on a document's first 150 blocks, in the same run.

python -m benchmarks.judge DOCUMENT.md
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import splitters
from ranker.judgment import Candidate
from ranker.providers.local import cross_encoder, embedder, models
from ranker.providers.local.judge import LocalJudge
from ranker.providers.options import ProviderOptions

QUESTION = "What is the refund policy?"
SPEC = models.CROSS_ENCODER
PEER = "sentence-transformers CrossEncoder.predict"
PEER_START = (
    "from sentence_transformers import CrossEncoder;"
    f"CrossEncoder({SPEC.name!r}, revision={SPEC.revision!r}, local_files_only=True)"
)


def medians(work: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Return each call's median seconds when warm. They take turns, so that a slow moment hits all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds + 1):
        for name, call in work.items():
            started = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken[1:]) for name, taken in seconds.items()}


def process(*arguments: str) -> tuple[float, float]:
    """Return the median seconds and peak megabytes of a Python process, after one run that warms its caches."""
    runs = []
    for _ in range(4):
        started = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{arguments} failed")
        runs.append((time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6))
    return statistics.median(seconds for seconds, _ in runs[1:]), max(peak for _, peak in runs[1:])


def whole_commands(document: Path) -> None:
    peer, peak = process("-c", PEER_START)
    print(f"{'sentence-transformers, import and load only':52} {peer:6.2f} s {peak:6.0f} MB")
    for flags in ("--provider bm25", "--provider local --model fast", "--provider local --model balanced"):
        seconds, peak = process("-m", "ranker", "rank", QUESTION, str(document), *flags.split())
        print(f"{'ranker rank ' + flags:52} {seconds:6.2f} s {peak:6.0f} MB  {seconds / peer:.2f} of that start-up")


def warm_calls(document: Path, rounds: int) -> None:
    import torch
    from sentence_transformers import CrossEncoder

    blocks = [Candidate.of(block) for block in splitters.split(document.read_text("utf-8"))[:150]]
    texts = [block.context for block in blocks]
    peer = CrossEncoder(SPEC.name, revision=SPEC.revision, activation_fn=torch.nn.Identity())
    pairs = [(QUESTION, text) for text in texts]
    expected = peer.predict(pairs)
    for precision in ("float32", "int8"):
        machine = models.Machine(ProviderOptions(precision=precision))
        logits, tokens = cross_encoder.relevance(machine.load(SPEC), QUESTION, texts, machine.threads)
        error = abs(expected - logits)
        print(
            f"{precision}, {tokens} tokens: logits are off PyTorch's by {error.mean():.1e}, at most {error.max():.1e}"
        )
    fast, balanced = (LocalJudge(ProviderOptions(model=name)) for name in ("fast", "balanced"))
    work = {
        PEER: lambda: peer.predict(pairs),
        "fast": lambda: fast.judge(QUESTION, blocks),
        "balanced, first question": lambda: (embedder._recent.clear(), balanced.judge(QUESTION, blocks)),
        "balanced, later questions": lambda: balanced.judge(QUESTION, blocks),
    }
    seconds = medians(work, rounds)
    for name, taken in seconds.items():
        print(f"{name:52} {taken:6.2f} s  {seconds[PEER] / taken:.1f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=("commands", "calls"))
    options = parser.parse_args()
    # Commands first: a child's peak memory starts from its parent's, which is small until PyTorch loads.
    if options.only != "calls":
        whole_commands(options.document)
    if options.only != "commands":
        warm_calls(options.document, options.rounds)
