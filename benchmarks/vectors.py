"""Build and search an index with vectors: 100,000 real blocks, then a million with synthetic vectors.

    python -m benchmarks.vectors DATA WORK [--only real million]

DATA holds the sets that docs/quality.md names. The real blocks are distinct: the sentences of SciFact, and the other
English documents in blocks of up to 250 characters. The million blocks are those of `benchmarks.million`. Each of
their vectors is a real one, plus half of another, plus noise, so that they cluster as real ones do. The questions are
SciFact's claims, and are really embedded. Each step is CPU time in a new process. WORK takes about 2 GB.
"""

import argparse
import json
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np

import ranker
import splitters
from benchmarks.million import SHORTLIST, questions, report, write_corpus
from ranker.models import published
from ranker.models.embedder import Embedder
from ranker.models.loader import ModelLoader
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.index.vector_file import read_vectors
from ranker.retrieval.vectors import VectorTable, encoded

REAL_BLOCKS = 100_000
SETS = ("wikiqa.train", "selqa.dev", "contractnli.dev", "subjqa.dev", "squad2.dev", "clapnq.dev", "covidqa.test")

QUESTIONS = 100


def real_blocks(data: Path) -> Iterator[str]:
    def rows(path: Path) -> Iterator[dict]:
        return map(json.loads, path.read_bytes().splitlines())

    for abstract in rows(data / "scifact/corpus.jsonl"):
        yield abstract["title"]
        yield from (piece.rstrip(".") + "." for piece in abstract["text"].split(". "))
    documents = [document for site in rows(data / "sites.dev.jsonl") for document in site["documents"]]
    for document in documents + [row for name in SETS for row in rows(data / f"{name}.jsonl")]:
        yield from (b.plain for b in splitters.split(document["text"], max_block_chars=250) if not b.pointer)


def write_real(data: Path, file: Path) -> None:
    distinct = iter(dict.fromkeys(" ".join(text.split()) for text in real_blocks(data) if text[:1].isalpha()))
    texts = islice(distinct, REAL_BLOCKS)
    with file.open("w") as output:
        while record := list(islice(texts, 10)):
            output.write(json.dumps({"text": "\n\n".join(record)}) + "\n")


def table_of(index: Path) -> VectorTable:
    snapshot = store_of(Index(index))
    return read_vectors(snapshot.commit.folder, snapshot.vectors).table


def add(index: Path, corpus: Path, embed: bool) -> str:
    Index(index).add(corpus, embed=embed)
    info = Index(index).info()
    return f"{info['blocks']:,} blocks, {info['vectors']:,} vectors, {info['bytes'] / 1e6:.0f} MB on disk"


def add_synthetic(index: Path, corpus: Path, real: Path) -> str:
    table, draw = table_of(real), np.random.default_rng(0)

    def passages(embedder: Embedder, texts: Sequence[str]) -> list[np.ndarray]:
        chosen = draw.integers(len(table.codes), size=(2, len(texts)))
        first, second = table.codes[chosen] / table.lengths[chosen][..., None]
        noise = draw.normal(size=first.shape) * 0.5 / first.shape[1] ** 0.5
        return list((first + second / 2 + noise)[:, None])

    with mock.patch.object(Embedder, "passages", passages):
        return add(index, corpus, True)


def ask(index: Path, asked: list[str], top: int) -> str:
    """Time whole rankings by words and by both signals, in turn. The first round only warms the index."""
    stored, askers = Index(index), {name: ranker.Ranker(provider=name, top=top) for name in ("bm25", "hybrid")}
    times: dict[str, list[float]] = {name: [] for name in askers}
    for question in asked * 2:
        for name, asker in askers.items():
            started = time.process_time()
            asker.rank(question, stored)
            times[name].append(1000 * (time.process_time() - started))
    words, both = (statistics.mean(spent[len(asked) :]) for spent in times.values())
    return f"{top} hits: bm25 {words:.1f} ms, hybrid {both:.1f} ms, {both / words:.2f} times"


def recall(index: Path, asked: list[str]) -> str:
    table, embedder = table_of(index), Embedder(published.EMBEDDER, ModelLoader())
    shares, seconds = [], np.zeros(2)
    for question in asked:
        codes, found = encoded(embedder.question(question)), []
        for at, searched in enumerate((table, table._replace(signs=None))):
            started = time.process_time()
            found.append(set(searched.nearest(codes, SHORTLIST)[:SHORTLIST]))
            seconds[at] += time.process_time() - started
        shares.append(len(found[0] & found[1]) / SHORTLIST)
    ours, exact = 1000 * seconds / len(shares)
    return f"recall@{SHORTLIST} {statistics.mean(shares):.3f} in {ours:.1f} ms; exact search {exact:.1f} ms"


def measure(data: Path, work: Path, name: str) -> None:
    index, corpus, asked = work / name / "index", work / name / "corpus", questions(data / "scifact")[:QUESTIONS]
    shutil.rmtree(work / name, ignore_errors=True)
    if name == "real":
        corpus.mkdir(parents=True)
        write_real(data, corpus / "corpus.jsonl")
    else:
        write_corpus(data / "scifact", corpus, 1_000_000)
    report(f"{name}: build", add, index, corpus, False)
    if name == "real":
        report("real: embed", add, index, corpus, True)
    else:
        report("million: store vectors", add_synthetic, index, corpus, work / "real/index")
    for top in (5, SHORTLIST):
        report(f"{name}: ask", ask, index, asked, top)
    report(f"{name}: nearest", recall, index, asked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=("real", "million"), default=("real", "million"))
    arguments = parser.parse_args()
    print("| Job | CPU seconds | Peak MB | |\n|---|---:|---:|---|")
    for chosen in arguments.only:
        measure(arguments.data, arguments.work, chosen)
