"""Rank the documents of a collection in BEIR's layout, measure the result, and write it as a TREC run."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ranker.base.errors import InputError
from ranker.calibration.cases import Origin
from ranker.evaluation import measures
from ranker.evaluation.reports import Run, mean, report
from ranker.evaluation.rows import DataFile
from ranker.pipeline.options import Settings
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.index import Index
from ranker.retrieval.memory import Corpus
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines, read_records, record_id

#: How many documents a query gets unless `top` says otherwise.
DEPTH = 100

#: Where the query, the document and the relevance stand in a line.
_Layout = tuple[int, ...]

_BEIR, _TREC = (0, 1, 2), (0, 2, 3)
_HEADINGS = (
    re.compile(r"(?:q|query|topic|question)[ _-]?(?:id)?", re.IGNORECASE),
    re.compile(r"(?:[dp]|doc|document|corpus|passage)[ _-]?(?:id|no)?", re.IGNORECASE),
    re.compile(r"score|rel|relevance|relevancy|gain|grade|label|judge?ment", re.IGNORECASE),
)
_WHOLE_NUMBER = re.compile(r"[-+]?\d{1,9}(?:\.0)?")
# TREC's second column is 0 or Q0, or else the number of a round or a subtopic.
_ITERATION = re.compile(r"Q0|\d+(?:\.\d+)?")
_WANTED = "a query id, a document id and a whole number"


class Query(NamedTuple):
    """A query, with the relevance of each document that was judged for it."""

    id: str
    text: str
    judged: Mapping[str, int]


class Retrieval(NamedTuple):
    """A query's documents and their scores, best first."""

    query: Query
    documents: Mapping[str, float]
    run: Run


def read_queries(folder: Path, qrels: str, read_options: ReadOptions) -> list[Query]:
    """Return the queries that `qrels` judges. It names a split in the folder's qrels/, or is a file."""
    path = _member(folder, "queries.jsonl")
    texts = {
        record_id(row.fields, row.place): row.text("text") for row in DataFile(path, read_options).rows({"text": ()})
    }
    judgments = _judgments(_qrels_file(folder, qrels), read_options)
    for id in judgments:
        if id not in texts:
            raise InputError(f"the judged query {id!r:.60} is not in {path}; add it, or remove its judgements")
    return [Query(id, texts[id], judged) for id, judged in judgments.items()]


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
        documents = {str(document.source): document.score for document in ranking.documents or ()}
        yield Retrieval(query, documents, Run(origin, ranking.usage, reached=bool(documents)))


def retrieval_report(retrievals: Sequence[Retrieval], depth: int | None) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. Recall is given only as deep as documents were asked for."""
    cuts = [cut for cut in (10, 100, 1000) if cut <= (depth or cut)]
    values = []
    for query, documents, _ in retrievals:
        gains = [query.judged.get(id, 0) for id in documents]
        judged = query.judged.values()
        found = {"ndcg@10": measures.ndcg(gains, judged, 10)}
        found |= {f"recall@{cut}": measures.recall(gains, judged, cut) for cut in cuts}
        values.append(
            found | {"mrr": measures.reciprocal_rank(gains), "map": measures.average_precision(gains, judged)}
        )
    groups = [retrieval.query.id for retrieval in retrievals]
    ranking = {name: mean(groups, [found[name] for found in values]) for name in values[0]}
    figures = {"queries": len(retrievals), "depth": depth, "ranking": ranking}
    return report("collection", [retrieval.run for retrieval in retrievals], figures)


def trec_run(retrievals: Sequence[Retrieval]) -> bytes:
    """Return the lines of a TREC run."""
    lines = []
    for query, documents, _ in retrievals:
        above = np.float32(np.inf)
        for rank, (id, score) in enumerate(documents.items(), 1):
            if spaced := [name for name in (query.id, id) if name.split() != [name]]:
                raise InputError(f"a TREC run cannot hold the id {spaced[0]!r:.60}; take the white space out of it")
            # trec_eval ignores ranks and sorts by a 32-bit score, so ties would come out in another order.
            above = min(np.float32(score), np.nextafter(above, np.float32(-np.inf)))
            lines.append(f"{query.id} Q0 {id} {rank} {float(above):.9g} noulrank\n")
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


def _judgments(path: Path, read_options: ReadOptions) -> dict[str, dict[str, int]]:
    """Return the relevance of each judged document, by query, from BEIR's columns or TREC's."""
    rows = [
        (number, [field.strip() for field in line.strip().split("\t" if "\t" in line else None)])
        for number, line in read_lines(path, read_options)
    ]
    named = _named_layout(rows[0][1]) if rows else None
    if named or (rows and len(rows[0][1]) in (3, 4) and not any(map(str.isdigit, "".join(rows[0][1][2:])))):
        del rows[0]
    of_four = named or _layout_of_four([fields for _, fields in rows if len(fields) == 4], path)
    judgments: dict[str, dict[str, int]] = {}
    for number, fields in rows:
        layout = named or {3: _BEIR, 4: of_four}.get(len(fields))
        if not layout or max(layout) >= len(fields) or not _WHOLE_NUMBER.fullmatch(fields[layout[2]]):
            raise InputError(f"{path}, line {number}, is not a judgement; give {_WANTED}")
        query, document, gain = (fields[column] for column in layout)
        judgments.setdefault(query, {})[document] = int(gain.removesuffix(".0"))
    if not judgments:
        raise InputError(f"{path} holds no judgements; add lines with {_WANTED}")
    return judgments


def _named_layout(header: list[str]) -> _Layout | None:
    found = [[column for column, name in enumerate(header) if heading.fullmatch(name)] for heading in _HEADINGS]
    return tuple(columns[0] for columns in found) if all(found) else None


def _layout_of_four(rows: list[list[str]], path: Path) -> _Layout:
    """Tell TREC's layout from BEIR's with a column added, such as a note or the number of whoever judged."""
    seconds = {fields[1] for fields in rows}
    if seconds <= {"0", "Q0"} or not all(_WHOLE_NUMBER.fullmatch(fields[2]) for fields in rows):
        return _TREC
    if not all(map(_ITERATION.fullmatch, seconds)) or not all(_WHOLE_NUMBER.fullmatch(fields[3]) for fields in rows):
        return _BEIR
    # Read as BEIR's, a repeated pair would be one document judged twice.
    if len(seconds) == 1 and len({fields[0] for fields in rows}) < len(rows):
        return _TREC
    raise InputError(
        f"in {path}, the documents could be in the second column or the third; "
        "add a header row that names the columns query-id, corpus-id and score"
    )
