"""Measure the most that a chat reader could find, and what further wordings of a question gain.

python -m benchmarks.chat_reader DATA --remember outputs.db [--only ceiling escalated wordings] [--questions N]

Prints its figures in docs/quality.md. DATA is as for benchmarks.quality. No language model is run: a server on
loopback answers from the labels. The wordings in site_wordings.json are model-written, from the questions alone.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import ranker
from benchmarks.question_sets import sample
from benchmarks.remembered import remember_outputs
from ranker.evaluation.questions import LabelledQuestion
from ranker.evaluation.reports import mean, resampling_groups
from ranker.retrieval.memory import Corpus
from ranker.sources.reading import read_bytes
from splitters import Block
from tests.remote.chat_servers import reader
from tests.remote.scripted import Server

WORDINGS = json.loads(Path(__file__).with_name("site_wordings.json").read_bytes())


class Case(NamedTuple):
    asked: LabelledQuestion
    site: Corpus
    right: list[Block]

    def rank(self, **options: Any) -> ranker.Ranking:
        return ranker.Ranker(provider="local").rank(self.asked.question, self.site, **options)

    def is_found(self, hits: Sequence[Block]) -> bool:
        return any((hit.source, hit.id) == (block.source, block.id) for hit in hits for block in self.right)

    def label_of(self, passage: str) -> str:
        """A passage is one block, or the items of a short list under their heading."""
        items = (b for b in self.right if b.kind == "item" and b.plain in passage and (b.heading or "") in passage)
        return "yes" if any(items) or any(block.context == passage for block in self.right) else "silent"


def cases_of(data: Path, count: int) -> Iterator[Case]:
    settings = ranker.Ranker().settings
    for site in sample(data, "sites.dev", count):
        files = ((site.text[slice(*span)].encode(), name) for name, span in site.files.items())
        corpus = Corpus([read_bytes(*file, settings.split, settings.read) for file in files], settings.split)
        for asked in site.questions:
            yield Case(asked, corpus, [block for block in corpus.blocks if asked.is_answered_by(*site.span_of(block))])


def shown(values: Sequence[float]) -> str:
    figure = mean(resampling_groups([None] * len(values)), values)
    return "{value:.3f} ({low:.2f} to {high:.2f}) of {count}".format(**figure or {}, count=len(values))


def with_a_reader(cases: Sequence[Case], **options: Any) -> None:
    hits, requests = [], []
    with Server() as server:
        for case in cases:
            server.answer, server.received = reader(case.label_of), []
            ranking = case.rank(reader="chat:labels", base_url=server.url, **options)
            hits += [case.is_found(ranking.blocks[:1])] * case.asked.answerable
            requests.append(len(server.received))
    print(f"{options}: Hit@1 {shown(hits)}; requests {fmean(requests):.2f}, at most {max(requests)}", flush=True)


def ceiling(cases: Sequence[Case]) -> None:
    for model in ("balanced", "best"):
        with_a_reader([case for case in cases if case.asked.answerable], model=model)


def escalated(cases: Sequence[Case]) -> None:
    with_a_reader(cases, model="balanced", escalate=True)


def wordings(cases: Sequence[Case]) -> None:
    cases = [case for case in cases if case.asked.id in WORDINGS]
    for model in ("fast", "balanced"):
        alone = [case.is_found(case.rank(model=model).blocks) for case in cases]
        worded = [case.is_found(case.rank(model=model, wordings=WORDINGS[case.asked.id]).blocks) for case in cases]
        gains = [after - before for before, after in zip(alone, worded, strict=True)]
        print(
            f"{model}: paraphrase Hit@5 {fmean(alone):.3f}, worded {fmean(worded):.3f}, gain {shown(gains)}", flush=True
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ceiling, escalated, wordings)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--remember", type=Path, required=True, help="a file for the models' outputs")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--questions", type=int, default=1000)
    arguments = parser.parse_args()
    remember_outputs(arguments.remember)
    for part in arguments.only:
        parts[part](list(cases_of(arguments.data, arguments.questions)))
