"""Measure the recall and precision of `find` at its default cut.

python -m benchmarks.find DATA --remember outputs.db [--only contractnli policies] [--contracts 4] [--questions 4]

DATA is a folder of the public sets that docs/quality.md names. Recall is the share of evidence spans that a hit
overlaps, and precision the share of hits that overlap one.

contractnli  Contracts that no training saw, with the evidence that people marked. Only questions that have evidence
             are asked, so hits in a contract that is silent are not counted against precision.
policies     Ten topics over one company's policies, model-labelled in find_topics.jsonl. A hit on an `unsure` span
             counts neither way. This part is NOT held out: the reader was trained on passages of these policies, except
             the pages under cancellation/ and refund/, whose figures are also given apart.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import ranker
from benchmarks.remembered import remember_outputs
from benchmarks.training.material import UNSEEN_PAGES, contracts, texts

TOPICS = Path(__file__).with_name("find_topics.jsonl")


def counted(hits, evidence, unsure=()):
    """Return the counts behind both figures. Each span is a path, a start and an end."""

    def meets(span, others):
        return any(span[0] == path and span[1] < end and start < span[2] for path, start, end in others)

    return Counter(
        spans=len(evidence),
        found=sum(meets(span, hits) for span in evidence),
        hits=sum(meets(hit, evidence) or not meets(hit, unsure) for hit in hits),
        right=sum(meets(hit, evidence) for hit in hits),
    )


def report(title, counts):
    shares = (("recall", "found", "spans"), ("precision", "right", "hits"))
    figures = [f"{name} {counts[a] / (counts[b] or 1):.2f} ({counts[a]}/{counts[b]})" for name, a, b in shares]
    print(f"{title}: {', '.join(figures)}" + f", {counts['read']} passages read" * bool(counts["read"]), flush=True)


def contractnli(finder, arguments):
    draw, total = random.Random(0), Counter()
    for contract in draw.sample(contracts(arguments.data, held_out=True), arguments.contracts):
        stated = [row for row in contract["questions"] if row["evidence"]]
        for row in draw.sample(stated, len(stated))[: arguments.questions]:
            found = finder.find(row["question"], contract["text"])
            hits = [("", hit.start, hit.end) for hit in found.blocks]
            total += counted(hits, [("", *span) for span in row["evidence"]]) + Counter(read=found.judged)
    report("ContractNLI", total)


def policies(finder, arguments):
    topics = list(map(json.loads, TOPICS.read_text("utf-8").splitlines()))[: arguments.topics]
    total, unseen = Counter(), Counter()
    with tempfile.TemporaryDirectory() as name:
        for (source, path), text in texts(arguments.data).items():
            if source == topics[0]["source"]:
                Path(name, path).parent.mkdir(parents=True, exist_ok=True)
                Path(name, path).write_bytes(text.encode())
        for topic in topics:
            found = finder.find(topic["question"], Path(name))
            hits = [(Path(hit.source).relative_to(name).as_posix(), hit.start, hit.end) for hit in found.blocks]
            spans = hits, topic["evidence"], topic["unsure"]
            report(f"  {topic['question']}", counts := counted(*spans) + Counter(read=found.judged))
            total += counts
            unseen += counted(*([span for span in some if span[0].startswith(UNSEEN_PAGES)] for some in spans))
    report("policies (not held out)", total)
    report("of those, the pages that training never saw", unseen)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (contractnli, policies)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--contracts", type=int, default=4, help="how many contracts are sampled")
    parser.add_argument("--questions", type=int, default=4, help="how many questions are sampled for each")
    parser.add_argument("--topics", type=int, default=10, help="how many of the topics are asked")
    parser.add_argument("--remember", type=Path, required=True, help="a file for the models' outputs")
    arguments = parser.parse_args()
    remember_outputs(arguments.remember)
    for part in arguments.only:
        parts[part](ranker.Ranker(provider="local", model=arguments.model), arguments)
