"""Rank the documents of a collection in BEIR's layout, measure the result, and write it as a TREC run."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.calibration.cases import Origin, one_origin
from ranker.evaluation import measures
from ranker.evaluation.intervals import mean
from ranker.evaluation.qrels import read_judgments
from ranker.pipeline.options import Settings
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.index import Index
from ranker.retrieval.memory import Corpus
from ranker.sources.given import checked_text
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines, read_records, record_id

#: How many documents a query gets unless `top` says otherwise.
DEPTH = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """A query, with the relevance of each document that was judged for it."""

    id: str
    text: str
    judged: Mapping[str, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Retrieval:
    """A query's documents and their scores, best first."""

    query: Query
    documents: tuple[tuple[str, float], ...]
    origin: Origin
    usage: Usage

    @property
    def gains(self) -> list[int]:
        return [self.query.judged.get(id, 0) for id, _ in self.documents]


def read_queries(folder: Path, qrels: str, read_options: ReadOptions) -> list[Query]:
    """Return the queries that `qrels` judges. It names a split in the folder's qrels/, or is a file."""
    path, texts = _member(folder, "queries.jsonl"), {}
    for number, line in read_lines(path, read_options):
        place = f"{path}, line {number}"
        record = parse_line(line, place, read_options.max_json_depth)
        texts[record_id(record, place)] = checked_text(record, place)
    judgments = read_judgments(_qrels_file(folder, qrels), read_options)
    for id in judgments:
        if id not in texts:
            raise InputError(f"the judged query {id!r:.60} is not in {path}; add it, or remove its judgements")
    return [Query(id=id, text=texts[id], judged=judged) for id, judged in judgments.items()]


def retrieve(folder: Path, queries: Sequence[Query], ranker: Ranker, index: Index | None = None) -> Iterator[Retrieval]:
    """Yield each query's documents, from the folder's corpus or from an index of it."""
    top = ranker.settings.rank.top
    ranker = ranker.overridden({"top": DEPTH if top is None else top, "by": "document", "per_source": 1})
    ranker = ranker if index is None else ranker.over(index)
    for query in queries:
        ranker.settings.check_question(query.text)
    ranker.scorer()
    source = _corpus(folder, queries, ranker.settings) if index is None else index
    for query in queries:
        ranking = ranker.ask(query.text, source).ranking(order_only=True)
        origin = Origin(provider=ranking.provider, model=ranking.model, revision=ranking.revision)
        documents = tuple((str(document.source), document.score) for document in ranking.documents or ())
        yield Retrieval(query=query, documents=documents, origin=origin, usage=ranking.usage)


def retrieval_report(retrievals: Sequence[Retrieval], depth: int | None) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. Recall is given only as deep as documents were asked for."""
    groups = [retrieval.query.id for retrieval in retrievals]
    pairs = [(retrieval.gains, retrieval.query.judged.values()) for retrieval in retrievals]
    values = {
        "ndcg@10": [measures.ndcg(gains, judged, 10) for gains, judged in pairs],
        **{
            f"recall@{cut}": [measures.recall(gains, judged, cut) for gains, judged in pairs]
            for cut in (10, 100, 1000)
            if cut <= (depth or cut)
        },
        "mrr": [measures.reciprocal_rank(gains) for gains, _ in pairs],
        "map": [measures.average_precision(gains, judged) for gains, judged in pairs],
    }
    origins = [retrieval.origin for retrieval in retrievals if retrieval.documents] or [retrievals[0].origin]
    return {
        "kind": "collection",
        **one_origin(origins).to_dict(),
        "queries": len(retrievals),
        "depth": depth,
        "ranking": {name: mean(groups, column) for name, column in values.items()},
        "usage": sum((retrieval.usage for retrieval in retrievals), Usage()).to_dict(),
    }


def trec_run(retrievals: Sequence[Retrieval]) -> bytes:
    """Return the lines of a TREC run."""
    lines = []
    for retrieval in retrievals:
        above = np.float32(np.inf)
        for rank, (id, score) in enumerate(retrieval.documents, 1):
            # trec_eval ignores ranks and sorts by a 32-bit score, so ties would come out in another order.
            above = min(np.float32(score), np.nextafter(above, np.float32(-np.inf)))
            fields = [retrieval.query.id, "Q0", id, str(rank), f"{float(above):.9g}", "noulrank"]
            for name in (retrieval.query.id, id):
                if name.split() != [name]:
                    raise InputError(f"a TREC run cannot hold the id {name!r:.60}; take the white space out of it")
            lines.append(" ".join(fields) + "\n")
    return "".join(lines).encode(errors="backslashreplace")


def _corpus(folder: Path, queries: Sequence[Query], settings: Settings) -> Corpus:
    path = _member(folder, "corpus.jsonl")
    corpus = Corpus(read_records(path, settings.split, settings.read), settings.split, from_files=True)
    relevant = {id for query in queries for id, gain in query.judged.items() if gain > 0}
    if missing := relevant - {block.source for block in corpus.blocks}:
        logging.getLogger("ranker").warning(
            "%d of the %d relevant documents have no text in %s, and count as missed", len(missing), len(relevant), path
        )
    return corpus


def _member(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / f"{name}.gz"):
        if path.is_file():
            return path
    raise InputError(f"{folder} has no {name}; give a file of labelled data, or a folder in BEIR's layout")


def _qrels_file(folder: Path, qrels: str) -> Path:
    for path in (folder / "qrels" / f"{qrels}.tsv", Path(qrels)):
        if os.path.isfile(path):
            return path
    splits = ", ".join(sorted(path.stem for path in (folder / "qrels").glob("*.tsv")))
    remedy = f"give --qrels one of {splits}" if splits else "add it, or give --qrels a file"
    raise InputError(f"{folder} has no qrels/{qrels:.60}.tsv; {remedy}")
