"""Time the splitting of HTML and of sentences beside their peers, on one core. `speed` times Markdown.

    python -m benchmarks.splitting FOLDER

FOLDER holds Markdown and HTML documents. Times are CPU seconds, the best of several alternating runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from html.parser import HTMLParser
from importlib.util import find_spec
from pathlib import Path

import pysbd

import splitters


def compare(title: str, texts: list[str], runners: dict[str, Callable[[str], object]], runs: int) -> None:
    """Print each runner's speed, and its ratio to the first, which is the peer."""
    best = dict.fromkeys(runners, float("inf"))
    for _ in range(runs):
        for name, runner in runners.items():
            started = time.process_time()
            for text in texts:
                runner(text)
            best[name] = min(best[name], time.process_time() - started)
    chars, peer = sum(map(len, texts)), next(iter(best.values()))
    print(f"{title}: {len(texts)} texts, {chars:,} characters")
    for name, seconds in best.items():
        print(f"  {name:34}{chars / seconds / 1e6:7.2f} million characters/s{peer / seconds:7.2f}x")


def import_milliseconds(statement: str) -> float:
    """Return the best of five times that a fresh process takes to run the statement."""
    program = f"import time; t = time.process_time(); {statement}; print(time.process_time() - t)"
    # An installed package has its bytecode, whatever this environment says about writing it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-X", f"pycache_prefix={cache}", "-c", program]
        return 1000 * min(float(subprocess.check_output(command, env=environment)) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.rglob("*"))
    markdown = [path.read_bytes().decode() for path in paths if path.suffix in (".md", ".mdx")]
    pages = [path.read_bytes().decode() for path in paths if path.suffix == ".html"]
    if pages:
        runners = {"html.parser, tags only": lambda page: HTMLParser().feed(page), "split": splitters.split}
        compare("HTML", pages, runners, 15)

    blocks = {one.text: one for text in markdown for one in splitters.split(text) if one.kind == "paragraph"}
    segmenters: dict[str, Callable[[str], object]] = {
        "pysbd alone": lambda text: pysbd.Segmenter(char_span=True).segment(text.replace("\n", " ")),
        "sentences, pysbd": lambda text: splitters.sentences(blocks[text]),
    }
    if find_spec("sentencex"):
        segmenters["sentences, sentencex"] = lambda text: splitters.sentences(blocks[text], segmenter="sentencex")
    compare("Sentences", list(blocks), segmenters, 3)
    for statement in ("import markdown_it", "import splitters", "import splitters; splitters.split('# A')"):
        print(f"{statement}: {import_milliseconds(statement):.0f} ms")


if __name__ == "__main__":
    main()
