"""Measure the presets beside BM25 and the usual recipes, each set with parameters fitted without it.

python -m benchmarks.quality DATA --remember outputs.db [--only sets calibration ...] [--plot reliability.png]

Prints the tables of docs/quality.md. DATA is a folder of the public question sets named there.
"""

import argparse
import dataclasses
import functools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

import splitters
from benchmarks.fit import SAMPLES, judge_without
from benchmarks.question_sets import CORPORA, SITES, mismatched, sample
from benchmarks.remembered import remember_outputs
from ranker.calibration.curve import Curve
from ranker.calibration.fitting import fit_rankings
from ranker.calibration.logistic import sigmoid
from ranker.calibration.reliability import auroc, ece, reliability_table
from ranker.evaluation.asking import Trial, ask_questions
from ranker.evaluation.plots import plot_reliability
from ranker.evaluation.questions import LabelledDocument, LabelledQuestion
from ranker.models import cross_encoder, embedder, published
from ranker.models.loader import ModelLoader
from ranker.pipeline.claims import is_claim
from ranker.providers.local.judge import LocalJudge
from ranker.providers.options import ProviderOptions
from ranker.retrieval.bm25 import Bm25

#: How many questions of each set are asked. `best` is asked those in FEWER, and only of the sites.
SETS = {
    name: count
    for name, count in SAMPLES["balanced"]["block"].items()
    if name.partition("/")[0] not in ("verdicts.dev", "misplaced")
}
SETS |= {"wikiqa.dev": 100, "subjqa.dev": 80}
FEWER = dict.fromkeys(("balanced, half", "best"), SAMPLES["best"]["block"])
DOCUMENT_SETS = tuple(name for name in SETS if name not in SITES)
TWO_CLASSES = ("sites.dev", "docs.dev", "wikiqa.dev", "squad2.dev", "clapnq.dev", "contractnli.dev", "subjqa.dev")
_LABELS = 300
# By their names in docs/quality.md: whether each has vectors.
_RECIPES = {"the usual recipe": True, "without its vectors": False}
# How many blocks of a site the recipes rerank, and the usual constant of reciprocal rank fusion.
_RERANKED, _FUSION = 50, 60


class Outcome(NamedTuple):
    document: str
    question: LabelledQuestion
    #: Whether each of the first five blocks is right.
    right: tuple[bool, ...]
    reached: bool
    answered: float

    @property
    def hit(self) -> bool:
        return any(self.right[:1])


@functools.cache
def trials(data: Path, method: str, name: str, count: int) -> list[Trial]:
    options = {"provider": method if method == "bm25" else judge_without(data, method, name)}
    return list(ask_questions(sample(data, name, count, narrow=True), options, with_sentences=False))


@functools.cache
def outcomes(data: Path, method: str, name: str) -> list[Outcome]:
    if name == "sites.dev":
        return [outcome for site in SITES for outcome in outcomes(data, method, site)]
    count = FEWER.get(method, SETS)[name]
    method = method.removesuffix(", half")
    if method in _RECIPES:
        documents = sample(data, name, count, narrow=True)
        return list(_recipe(documents, fused=_RECIPES[method]))
    asked = trials(data, method, name, count)
    return [Outcome(t.document, t.question, t.right[:5], t.shortlisted, t.signal) for t in asked]


def _recipe(documents: Sequence[LabelledDocument], *, fused: bool) -> Iterator[Outcome]:
    """The best bare blocks by BM25, or by its rank fused with MiniLM's, then the cross-encoder and its sigmoid."""
    loader = ModelLoader()
    for document in documents:
        parts = (document.files or {None: (0, len(document.text))}).items()
        blocks = [b for name, span in parts for b in splitters.split(document.text[slice(*span)], source=name)]
        texts = [block.text for block in blocks]
        index = Bm25(texts, "en")
        for asked in document.questions:
            merit = index.score_array(asked.question)
            if fused:
                cosines, _ = embedder.similarity(loader.load(published.EMBEDDER), asked.question, texts, loader.threads)
                merit = 1 / (_FUSION + _ranks(np.array(cosines))) + (merit > 0) / (_FUSION + _ranks(merit))
            best = np.argsort(-merit, kind="stable")[:_RERANKED]
            model = loader.load(published.CROSS_ENCODER)
            logits, _ = cross_encoder.relevance(model, asked.question, [texts[at] for at in best], loader.threads)
            right = [asked.is_answered_by(*document.span_of(blocks[at])) for at in best[np.argsort(logits)[::-1]]]
            yield Outcome(document.id, asked, tuple(right[:5]), any(right), float(sigmoid(max(logits))))


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-values, kind="stable")) + 1


def table(title: str, header: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    print(f"\n{title}\n", *("| " + " | ".join(line) + " |" for line in lines), sep="\n", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return "{value:+.2f} ({low:+.2f} to {high:+.2f})".format(**value)
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _hits(found: Sequence[Outcome], kind: str | None = None) -> float:
    return fmean(o.hit for o in found if o.question.answerable and kind in (None, o.question.kind))


def _answered(found: Sequence[Outcome]) -> tuple[list[float], list[bool]]:
    return [o.answered for o in found], [o.question.answerable for o in found]


def sites(data: Path) -> None:
    def row(method: str) -> Sequence[Any]:
        found = outcomes(data, method, "sites.dev")
        answerable, (answered, labels) = [o for o in found if o.question.answerable], _answered(found)
        polar = _answered([o for o in found if is_claim(o.question.question)])
        hits = (_hits(found, kind) for kind in (None, "literal", "paraphrase"))
        reached, five = fmean(o.reached for o in answerable), fmean(any(o.right) for o in answerable)
        error = "" if method == "bm25" else ece(answered, labels)
        return method, reached, *hits, five, auroc(answered, labels), auroc(*polar), error

    header = ["Method", "Reached", "Hit@1", "Literal", "Paraphrase", "Hit@5", "AUROC", "Yes/no", "ECE"]
    table("Sites", header, map(row, ("bm25", *_RECIPES, "fast", "balanced", *FEWER)))


def sets(data: Path) -> None:
    def row(name: str) -> Sequence[Any]:
        found = [outcomes(data, method, name) for method in ("bm25", "fast", "balanced")]
        answered, labels = _answered(found[-1])
        separation = [auroc(*_answered(one)) or "" for one in found]
        return name, len(labels), sum(labels), *map(_hits, found), *separation, ece(answered, labels)

    header = ["Set", "Questions", "Answerable", "Hit@1: bm25", "fast", "balanced", "AUROC: bm25", "fast", "balanced"]
    table("Other sets", [*header, "ECE"], map(row, DOCUMENT_SETS))


def calibration(data: Path) -> None:
    """Calibrate on up to 300 labels from three quarters of the documents, and measure on the rest, in turn."""

    def row(name: str) -> Sequence[Any]:
        parts = SITES if name == "sites.dev" else [name]
        measured = [trial for part in parts for trial in trials(data, "balanced", part, SETS[part])]
        documents = list(dict.fromkeys(trial.document for trial in measured))
        after, used = {}, []
        for fold in range(4):
            unseen = set(documents[fold::4])
            labelled = [trial for trial in measured if trial.document not in unseen][:_LABELS]
            curve = Curve(**fit_rankings([trial.to_case(5) for trial in labelled], 0.9)["answered"]["curve"])
            after |= {at: float(curve(t.signal)) for at, t in enumerate(measured) if t.document in unseen}
            used.append(len(labelled))
        labels = [trial.question.answerable for trial in measured]
        before = ece([trial.signal for trial in measured], labels)
        return name, round(fmean(used)), before, ece([after[at] for at in range(len(measured))], labels)

    rows = [row(name) for name in TWO_CLASSES]
    rows.append(("mean", "", fmean(row[2] for row in rows), fmean(row[3] for row in rows)))
    table("ECE of balanced after calibration", ["Set", "Labels", "Before", "After"], iter(rows))


def _sentence_hits(data: Path, name: str, count: int, way: str, judge: LocalJudge) -> float:
    options = {"provider": judge} | ({"granularity": "sentence", "shortlist": 0} if way == "direct" else {})
    asked = ask_questions(
        sample(data, name, count, narrow=True), options, locating=way == "locate", with_sentences=False
    )
    return fmean(any(trial.right[:1]) for trial in asked)


def sentences(data: Path) -> None:
    def rows() -> Iterator[Sequence[Any]]:
        for name in ("selqa.dev",):
            judge = judge_without(data, "balanced", name, ("block", "locate", "sentence"))
            yield name, SETS[name], *(_sentence_hits(data, name, SETS[name], w, judge) for w in ("direct", "locate"))

    table("Sentence Hit@1 of balanced", ["Set", "Questions", "All sentences", "locate"], rows())


def sentence_times(data: Path) -> None:
    judge = LocalJudge(ProviderOptions())
    _sentence_hits(data, "wikiqa.dev", 1, "locate", judge)

    def seconds(name: str, way: str) -> float:
        embedder._recent.clear()
        started = time.process_time()
        _sentence_hits(data, name, 20, way, judge)
        return (time.process_time() - started) / 20

    rows = ((name, seconds(name, "direct"), seconds(name, "locate")) for name in ("selqa.dev",))
    table("CPU seconds a question", ["Set", "All sentences", "locate"], rows)


def size(data: Path) -> None:
    """Ask the same questions again with the sample corpora, which are about other things, after the document."""
    padding = "\n\n".join(path.read_text("utf-8") for path in sorted(CORPORA.parent.glob("[a-z]*.md")))
    documents = sample(data, "wikiqa.dev", 50)

    def row(texts: Sequence[Any]) -> Sequence[Any]:
        asked = list(ask_questions(texts, {"provider": "local"}, with_sentences=False))
        means = (fmean(t.signal for t in asked if t.question.answerable == label) for label in (True, False))
        return round(fmean(trial.candidates for trial in asked)), *means

    padded = [dataclasses.replace(document, text=f"{document.text}\n\n{padding}") for document in documents]
    table("Mean answered of balanced", ["Blocks", "Answerable", "Unanswerable"], map(row, (documents, padded)))


def precision(data: Path) -> None:
    counts = {"wikiqa.dev": 296, "selqa.dev": 80, "covidfaq.test": 60}
    documents = [document for name, count in counts.items() for document in sample(data, name, count)]
    documents = [dataclasses.replace(d, questions=tuple(q for q in d.questions if q.answerable)) for d in documents]

    def row(format: str) -> Sequence[Any]:
        options = {"provider": "local", "model": "fast", "precision": format}
        hits = [any(trial.right[:1]) for trial in ask_questions(documents, options, with_sentences=False)]
        return format, len(hits), fmean(hits)

    table("Hit@1 of fast", ["Numbers", "Questions", "Hit@1"], map(row, ("float32", "int8")))


def languages(data: Path) -> None:
    def row(language: str) -> Sequence[Any]:
        documents = sample(data, f"xquad-{language}.test", 60)
        wrong = mismatched(sample(data, f"xquad-{language}.test", 20))
        ways = ({}, {"provider": "local", "model": "fast"}, {"provider": "local", "model": "multilingual"})
        asked = [list(ask_questions(documents, options, with_sentences=False)) for options in ways]
        both = asked[-1] + list(ask_questions(wrong, ways[-1], with_sentences=False))
        separation = auroc([trial.signal for trial in both], [trial.question.answerable for trial in both])
        return language, *(fmean(any(trial.right[:1]) for trial in way) for way in asked), separation

    header = ["Language", "bm25", "fast", "multilingual", "Its AUROC"]
    table("Hit@1 on XQuAD", header, map(row, ("en", "de", "es", "hi", "th", "zh")))


def plot(data: Path, file: Path) -> None:
    methods = ("fast", "balanced")
    series = {method: reliability_table(*_answered(outcomes(data, method, "sites.dev"))) for method in methods}
    plot_reliability(series, file, title="answered, over four sites")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sites, sets, calibration, sentences, size, precision, languages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--plot", type=Path)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--remember", type=Path, help="a file for the models' outputs")
    mode.add_argument("--times", action="store_true", help="only time locate, with nothing remembered")
    arguments = parser.parse_args()
    if arguments.times:
        sentence_times(arguments.data)
    else:
        remember_outputs(arguments.remember)
        for part in arguments.only:
            parts[part](arguments.data)
        if arguments.plot:
            plot(arguments.data, arguments.plot)
