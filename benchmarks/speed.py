"""Time the product beside its peers in one run, and print a table of docs/performance.md.

python -m benchmarks.speed DOCUMENT.md

The judges read the document's first 150 blocks. Splitting is timed on every Markdown file in the document's folder.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from markdown_it import MarkdownIt

import splitters
from benchmarks import peers
from ranker.base.judgment import Candidate
from ranker.models import cross_encoder, embedder, published
from ranker.models.loader import ModelLoader
from ranker.providers.local.judge import LocalJudge
from ranker.providers.options import ProviderOptions

# The reader reads more blocks when the best are close, so balanced is timed over several questions.
QUESTIONS = (
    "What is the refund policy?",
    "Who is the CEO of GitHub?",
    "How old do I have to be to sign up?",
    "Can I get my files back after I leave?",
)
QUESTION = QUESTIONS[0]


def medians(work: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Return each call's median seconds when warm. They take turns, so that a slow moment hits all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds + 1):
        for name, call in work.items():
            started = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken[1:]) for name, taken in seconds.items()}


def report(seconds: dict[str, float], ours: str, peer: str) -> None:
    ratio = seconds[peer] / seconds[ours]
    print(f"| {ours} | {seconds[ours]:.3f} | {peer} | {seconds[peer]:.3f} | {ratio:.1f} |", flush=True)


def commands(document: Path, rounds: int) -> None:
    """Whole processes, with warm caches."""
    rank = ["-m", "ranker", "rank", QUESTION, str(document)]
    programs = {
        "LangChain and rank-bm25": ["-c", peers.LANGCHAIN_BM25, QUESTION, str(document)],
        "importing and loading CrossEncoder": ["-c", peers.LOAD_CROSS_ENCODER],
        "rank with bm25": rank,
        "rank with fast": [*rank, "--provider", "local", "--model", "fast"],
        "rank with balanced": [*rank, "--provider", "local"],
    }
    peak_megabytes = {}
    # An installed package has its bytecode, whatever this environment says about writing it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def run(name: str) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen([sys.executable, *programs[name]], env=environment, **quiet)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        peak_megabytes[name] = round(usage.ru_maxrss * 1024 / 1e6)

    seconds = medians({name: lambda name=name: run(name) for name in programs}, rounds)
    report(seconds, "rank with bm25", "LangChain and rank-bm25")
    for preset in ("fast", "balanced"):
        report(seconds, f"rank with {preset}", "importing and loading CrossEncoder")
    print(f"Peak megabytes: {peak_megabytes}")


def judges(document: Path, rounds: int) -> None:
    """The first 150 blocks, in a warm process."""
    blocks = [Candidate.of(block) for block in splitters.split(document.read_text("utf-8"))[:150]]
    texts = [block.context for block in blocks]
    pairs = [(QUESTION, text) for text in texts]
    peer = peers.cross_encoder()
    fast, balanced = (LocalJudge(ProviderOptions(model=name)) for name in ("fast", "balanced"))
    exact = LocalJudge(ProviderOptions(model="fast", precision="float32"))
    with tempfile.TemporaryDirectory() as folder:
        ordinary = peers.ordinary_onnx(Path(folder))
    work = {
        "CrossEncoder.predict": lambda: peer.predict(pairs),
        "ordinary int8 ONNX": lambda: ordinary(pairs),
        "fast": lambda: fast.judge(QUESTION, blocks),
        "fast in float32": lambda: exact.judge(QUESTION, blocks),
    }
    for question in QUESTIONS:
        work[f"balanced: {question}"] = lambda asked=question: (embedder._recent.clear(), balanced.judge(asked, blocks))
    seconds = medians(work, rounds)
    report(seconds, "fast", "ordinary int8 ONNX")
    for ours in itertools.islice(work, 2, None):
        report(seconds, ours, "CrossEncoder.predict")

    found = {"ordinary int8 ONNX": ordinary(pairs)}
    for precision in ("float32", "int8"):
        loader = ModelLoader(precision=precision)
        model = loader.load(published.CROSS_ENCODER)
        found[precision], tokens = cross_encoder.relevance(model, QUESTION, texts, loader.threads)
    expected = peer.predict(pairs)
    for name, logits in found.items():
        error = abs(expected - logits)
        print(f"{name}, {tokens} tokens: logits are off PyTorch's by {error.mean():.1e}, at most {error.max():.1e}")


def splitting(document: Path, rounds: int) -> None:
    texts = [path.read_bytes().decode() for path in sorted(document.parent.glob("*.md*"))]
    peer = MarkdownIt("commonmark").enable("table")
    # Results are dropped at once: keeping them would cost the peer, which makes more objects, time in collection.
    work = {
        "markdown-it-py's full parse": lambda: [len(peer.parse(text)) for text in texts],
        "split": lambda: [len(splitters.split(text)) for text in texts],
    }
    report(medians(work, 3 * rounds), "split", "markdown-it-py's full parse")
    print(f"{len(texts)} files, {sum(map(len, texts)):,} characters")


if __name__ == "__main__":
    # Commands first: a child's peak memory starts from its parent's, which is small until PyTorch loads.
    parts = {part.__name__: part for part in (commands, splitting, judges)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("document", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    options = parser.parse_args()
    print("| Ours | Seconds | Beside | Seconds | Times as fast |\n|---|---|---|---|---|")
    for part in options.only:
        parts[part](options.document, options.rounds)
