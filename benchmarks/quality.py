"""Measure the presets beside BM25 and the usual recipe, each set with parameters fitted without it.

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
from benchmarks.fit import SAMPLES, fit_preset
from benchmarks.question_sets import CORPORA, mismatched, sample
from benchmarks.remembered import remember_outputs
from ranker.calibration.curve import Curve
from ranker.calibration.fitting import fit_rankings
from ranker.calibration.logistic import sigmoid
from ranker.calibration.reliability import auroc, ece, reliability_table
from ranker.evaluation.asking import Trial, ask_questions
from ranker.evaluation.intervals import Figure, figure, mean, resampling_groups
from ranker.evaluation.plots import plot_reliability
from ranker.models import cross_encoder, embedder, published
from ranker.models.loader import ModelLoader
from ranker.providers.local.judge import LocalJudge
from ranker.providers.options import ProviderOptions
from ranker.retrieval.bm25 import Bm25

SETS = {name: count for name, count in SAMPLES["balanced"]["block"].items() if name != "corpora"}
SETS |= {"wikiqa.dev": 296, "subjqa.dev": 634}
TWO_CLASSES = ("docs.dev", "wikiqa.dev", "squad2.dev", "clapnq.dev", "contractnli.dev", "subjqa.dev")
METHODS = ("bm25", "usual", "fast", "balanced")
_LABELS = 300


class Outcome(NamedTuple):
    document: str
    answerable: bool
    hit: bool
    answered: float


@functools.cache
def judge_without(data: Path, preset: str, name: str, units: tuple[str, ...] = ("block",)) -> LocalJudge:
    """Return a preset's judge, with parameters that never saw the set."""
    seen = any(name in SAMPLES[preset][unit] for unit in units)
    return LocalJudge(ProviderOptions(model=preset), fit_preset(data, preset, units, name) if seen else None)


@functools.cache
def trials(data: Path, method: str, name: str, count: int) -> list[Trial]:
    provider = method if method == "bm25" else judge_without(data, method, name)
    return list(ask_questions(sample(data, name, count), {"provider": provider}, with_sentences=False))


def outcomes(data: Path, method: str, name: str) -> list[Outcome]:
    if method == "usual":
        return _usual_recipe(data, name)
    asked = trials(data, method, name, SETS[name])
    return [Outcome(t.document, t.question.answerable, any(t.right[:1]), t.signal) for t in asked]


@functools.cache
def _usual_recipe(data: Path, name: str) -> list[Outcome]:
    """BM25's best 150 bare blocks, then the cross-encoder and its sigmoid."""
    loader, found = ModelLoader(), []
    for document in sample(data, name, SETS[name]):
        blocks = splitters.split(document.text)
        index = Bm25([block.text for block in blocks], "en")
        for asked in document.questions:
            best = [blocks[at] for at in np.argsort(-index.score_array(asked.question), kind="stable")[:150]]
            model, texts = loader.load(published.CROSS_ENCODER), [block.text for block in best]
            logits, _ = cross_encoder.relevance(model, asked.question, texts, loader.threads)
            first = best[int(np.argmax(logits))]
            hit = asked.is_answered_by(first.start, first.end)
            found.append(Outcome(document.id, asked.answerable, hit, float(sigmoid(max(logits)))))
    return found


def table(title: str, header: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    print(f"\n{title}\n", *("| " + " | ".join(line) + " |" for line in lines), sep="\n", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return "{value:+.2f} ({low:+.2f} to {high:+.2f})".format(**value)
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def sets(data: Path) -> None:
    def hits() -> Iterator[Sequence[Any]]:
        for name in SETS:
            found = {m: [o for o in outcomes(data, m, name) if o.answerable] for m in METHODS}
            gains = [ours.hit - usual.hit for ours, usual in zip(found["balanced"], found["usual"], strict=True)]
            gain = mean(resampling_groups([o.document for o in found["usual"]]), gains)
            yield name, len(gains), *(fmean(o.hit for o in found[m]) for m in METHODS), gain

    def separation() -> Iterator[Sequence[Any]]:
        for name in TWO_CLASSES:
            answered, labels = _answered(data, name)
            groups = resampling_groups([o.document for o in outcomes(data, "usual", name)])
            gain: Figure = figure(_auroc_gain, groups, answered["balanced"], answered["usual"], labels)
            yield name, len(labels), *(auroc(answered[m], labels) for m in METHODS), gain

    def errors() -> Iterator[Sequence[Any]]:
        found = {name: _answered(data, name) for name in TWO_CLASSES}
        rows = {name: [ece(answered[m], labels) for m in METHODS[1:]] for name, (answered, labels) in found.items()}
        yield from ((name, *row) for name, row in rows.items())
        yield "mean", *map(fmean, zip(*rows.values(), strict=True))

    table("Hit@1", ["Set", "Answerable", *METHODS, "balanced less usual"], hits())
    table("AUROC of answered", ["Set", "Questions", *METHODS, "balanced less usual"], separation())
    table("ECE of answered", ["Set", *METHODS[1:]], errors())


def _answered(data: Path, name: str) -> tuple[dict[str, list[float]], list[bool]]:
    found = {method: outcomes(data, method, name) for method in METHODS}
    return {m: [o.answered for o in found[m]] for m in METHODS}, [o.answerable for o in found["usual"]]


def _auroc_gain(ours: Any, usual: Any, labels: Any) -> float | None:
    first, second = auroc(ours, labels), auroc(usual, labels)
    return None if first is None or second is None else first - second


def calibration(data: Path) -> None:
    """Calibrate on up to 300 labels from three quarters of the documents, and measure on the rest, in turn."""

    def row(name: str) -> Sequence[Any]:
        measured = trials(data, "balanced", name, SETS[name])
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
    asked = ask_questions(sample(data, name, count), options, locating=way == "locate", with_sentences=False)
    return fmean(any(trial.right[:1]) for trial in asked)


def sentences(data: Path) -> None:
    def rows() -> Iterator[Sequence[Any]]:
        for name in ("selqa.dev", "covidqa.test"):
            judge = judge_without(data, "balanced", name, ("block", "locate", "sentence"))
            yield name, SETS[name], *(_sentence_hits(data, name, SETS[name], w, judge) for w in ("direct", "locate"))

    table("Sentence Hit@1 of balanced", ["Set", "Questions", "All sentences", "locate"], rows())


def sentence_times(data: Path) -> None:
    judge = LocalJudge(ProviderOptions())
    _sentence_hits(data, "wikiqa.dev", 1, "locate", judge)

    def seconds(name: str, way: str) -> float:
        embedder._recent.clear()
        started = time.perf_counter()
        _sentence_hits(data, name, 20, way, judge)
        return (time.perf_counter() - started) / 20

    rows = ((name, seconds(name, "direct"), seconds(name, "locate")) for name in ("selqa.dev", "covidqa.test"))
    table("Seconds a question", ["Set", "All sentences", "locate"], rows)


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
    documents = [d for name in ("wikiqa.dev", "selqa.dev", "covidfaq.test") for d in sample(data, name, SETS[name])]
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
    found = [_answered(data, name) for name in TWO_CLASSES]
    labels = [label for _, part in found for label in part]
    series = {m: reliability_table([p for answered, _ in found for p in answered[m]], labels) for m in METHODS[1:]}
    plot_reliability(series, file, title="answered, six sets together")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sets, calibration, sentences, size, precision, languages)}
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
