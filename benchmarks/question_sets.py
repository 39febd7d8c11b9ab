"""Seeded samples of the labelled question sets, as `fit` and `quality` use them."""

import dataclasses
import functools
import random
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.training.material import VERDICTS, contracts, lines, texts
from ranker.evaluation.questions import LabelledDocument, LabelledQuestion, read_question_set

CORPORA = Path(__file__).parent.parent / "corpora" / "questions.jsonl"
# A third of these sets' documents were trained on, or looked at while signals were chosen, so no sample holds them.
_PARTLY_SEEN = {"clapnq.dev", "covidfaq.test", "covidqa.test", "selqa.dev", "squad2.dev"}
_FEW_DOCUMENTS = {"contractnli.dev": 6, "covidqa.test": 4, "selqa.dev": 20}
SITES = tuple(f"sites.dev/{site}" for site in ("clef", "18f", "osguide", "starlette"))
CLAIMS = tuple(site.replace("sites", "verdicts") for site in SITES)


@functools.cache
def _read(data: Path, name: str) -> list[LabelledDocument]:
    if name == "verdicts.dev":
        return [
            LabelledDocument(
                id=row["site"], text=texts(data)[row["site"], row["path"]], questions=(_claim(row, row["text"]),)
            )
            for row in sorted(lines(data, name), key=lambda row: (row["site"], row["path"]))
        ]
    if name == "misplaced":
        silent = {"evidence": [], "verdict": "unstated"}
        return [
            LabelledDocument(id=row["site"], text=text, questions=(_claim(row | silent, row["text"]),))
            for row, text in misplaced_claims(data)
        ]
    if name == "contractnli.dev":
        return [
            LabelledDocument(
                id=one["id"], text=one["text"], questions=tuple(_claim(q, q["question"]) for q in one["questions"])
            )
            for one in contracts(data, held_out=True)
        ]
    return read_question_set(CORPORA if name == "corpora" else data / f"{name}.jsonl")


def misplaced_claims(data: Path) -> Iterator[tuple[dict, str]]:
    """Yield every third claim with another page of its site, taken to be silent on it, as most are in a table."""
    rows, draw = lines(data, "verdicts.dev"), random.Random(0)
    for row in rows[::3]:
        other = draw.choice([one for one in rows if one["site"] == row["site"] and one["path"] != row["path"]])
        yield row, texts(data)[row["site"], other["path"]]


def _claim(row: dict, wording: str) -> LabelledQuestion:
    """Return a claim as a question whose `kind` is its verdict."""
    evidence, verdict = tuple(map(tuple, row["evidence"])), VERDICTS.get(row["verdict"], row["verdict"])
    return LabelledQuestion(id=row["id"], question=wording, evidence=evidence, kind=verdict)


@functools.cache
def sample(data: Path, name: str, count: int, *, narrow: bool = False) -> list[LabelledDocument]:
    """Return `count` questions of a set with their documents. A larger sample holds every smaller one.

    One site is named as `sites.dev/clef`. A `narrow` sample takes few of a set's long documents, to embed less.
    """
    file, _, site = name.partition("/")
    documents = [document for document in _read(data, file) if site in ("", document.id)]
    if name in _PARTLY_SEEN:
        documents = [document for document in documents if zlib.crc32(document.id.encode()) % 3]
    if narrow and name in _FEW_DOCUMENTS:
        documents = random.Random(0).sample(documents, _FEW_DOCUMENTS[name])
    questions = [question for document in documents for question in document.questions]
    random.Random(0).shuffle(questions)
    chosen = set(map(id, questions[:count]))
    kept = (
        dataclasses.replace(document, questions=tuple(q for q in document.questions if id(q) in chosen))
        for document in documents
    )
    return [document for document in kept if document.questions]


def mismatched(documents: Sequence[LabelledDocument]) -> list[LabelledDocument]:
    """Return each document with the questions of another, which it is taken not to answer."""
    others = [*documents[len(documents) // 2 :], *documents[: len(documents) // 2]]
    return [
        dataclasses.replace(document, questions=tuple(dataclasses.replace(q, evidence=()) for q in other.questions))
        for document, other in zip(documents, others, strict=True)
        if document.id != other.id
    ]
