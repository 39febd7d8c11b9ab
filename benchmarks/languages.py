"""Measure BM25's Hit@1 on XQuAD, whose questions and articles are the same in every language.

    python -m benchmarks.languages FOLDER

FOLDER holds xquad-LANGUAGE.test.jsonl. The exit status is 1 if a language trails English by over 0.10.
"""

import argparse
import json
import sys
from pathlib import Path

import ranker

ALLOWED_GAP = 0.10


def hit_rate(path: Path, language: str) -> tuple[float, int]:
    """Return the share of questions whose best block overlaps the evidence, and the number of questions."""
    hits = []
    for line in path.read_bytes().splitlines():
        article = json.loads(line)
        for asked in article["questions"]:
            best = ranker.rank(asked["question"], article["text"], top=1, language=language).blocks
            hits.append(any(hit.start < end and start < hit.end for hit in best for start, end in asked["evidence"]))
    return sum(hits) / len(hits), len(hits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    english, _ = hit_rate(folder / "xquad-en.test.jsonl", "en")
    print("| Language | Questions | Hit@1 | Against English | Without `--language` |\n|---|---:|---:|---:|---:|")
    worst = english
    for path in sorted(folder.glob("xquad-*.test.jsonl")):
        language = path.name.removeprefix("xquad-").partition(".")[0]
        rate, questions = hit_rate(path, language)
        worst = min(worst, rate)
        print(f"| {language} | {questions} | {rate:.3f} | {rate - english:+.3f} | {hit_rate(path, 'en')[0]:.3f} |")
    return int(english - worst > ALLOWED_GAP)


if __name__ == "__main__":
    sys.exit(main())
