"""`ranker eval`: measure a provider on labelled questions, verdicts, a BEIR collection, or typed decisions."""

import argparse
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.publishing import publish
from ranker.calibration.log import is_log
from ranker.cli import asking, flags, labelled_data, report_view
from ranker.cli.labelled_data import RANKING_ONLY, Study
from ranker.cli.progress import all_asked
from ranker.evaluation import beir
from ranker.evaluation.asking import question_report
from ranker.evaluation.deciding import decision_report, reordered
from ranker.evaluation.examples import read_examples
from ranker.evaluation.plots import plot_reliability
from ranker.evaluation.rows import DataFile, sampled
from ranker.evaluation.verdict_report import verdict_report
from ranker.retrieval.index import Index
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker eval corpora/questions.jsonl --format pretty
  ranker eval questions.csv --provider local --sample 200 --plot reliability.png
  ranker eval corrected.xlsx --provider local --format pretty
  ranker eval scifact/ --qrels test --run scifact.run
  ranker eval tickets.csv --questions triage.json --provider local --reorder
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class EvalOptions(Options):
    """The options that only `eval` has."""

    misses: int = option(5, "how many of the worst misses of each sort to list", least=0)
    reorder: bool = option(False, "for typed decisions: shuffle the options, ask again and count the flips")
    qrels: str = option("test", "for a BEIR folder: the judgements to use", metavar="SPLIT|FILE")
    run: str | None = option(None, "for a BEIR folder: write a TREC run, --top (100) documents deep", metavar="FILE")
    index: str | None = option(None, "for a BEIR folder: search this stored index of its corpus", metavar="INDEX")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV or JSON Lines file with labels, or a BEIR folder")
    flags.add_options(parser, "measuring", EvalOptions)
    labelled_data.configure(parser, ["calibration"])


def run(arguments: argparse.Namespace) -> None:
    options = flags.read(arguments, EvalOptions)
    study = Study(arguments, [options.run])
    report = _measure(study, options)
    asking.show(arguments, report, report_view.eval_lines(report))
    if study.data.plot is not None and not study.dry_run:
        _plot(report, study.data.plot)


def _measure(study: Study, options: EvalOptions) -> dict[str, Any]:
    if Path(study.path).is_dir():
        return _collection(study, options)
    study.refuse(["qrels", "run", "index"], "a file, only to a BEIR folder")
    file = study.open()
    if study.holds_claims(file):
        return verdict_report(study.verdicts(study.labelled_claims(file)), misses=options.misses)
    if study.holds_decisions(file):
        return _decisions(study, options, file)
    if is_log(file.lines):
        raise InputError(f"{file.name} is a log of rankings, which holds no documents; pass it to ranker calibrate")
    study.refuse(["reorder"], "questions over documents")
    trials = study.trials(study.question_set(file), with_sentences=True)
    return question_report(trials, top=study.settings.rank.most_hits, misses=options.misses)


def _decisions(study: Study, options: EvalOptions, file: DataFile) -> dict[str, Any]:
    study.refuse(RANKING_ONLY, "typed decisions")
    examples = read_examples(file, study.data.questions) if options.reorder else study.labelled_examples(file)
    examples = sampled(examples, study.data.sample, study.data.seed)
    shuffled = reordered(examples, study.data.seed) if options.reorder else []
    decided = study.decisions([*(example.request for example in examples), *shuffled])
    return decision_report(examples, decided[: len(examples)], again=decided[len(examples) :], misses=options.misses)


def _collection(study: Study, options: EvalOptions) -> dict[str, Any]:
    study.refuse(["plot", "locate", "locate_blocks", "questions", "reorder", "misses"], "a BEIR folder")
    folder = Path(study.path)
    queries = sampled(beir.read_queries(folder, options.qrels, study.settings.read), study.data.sample, study.data.seed)
    index = None if options.index is None else Index(options.index)
    retrievals = all_asked(len(queries), beir.retrieve(folder, queries, study.ranker, index))
    if options.run is not None and not study.dry_run:
        publish(options.run, beir.trec_run(retrievals))
    return beir.retrieval_report(retrievals, study.options.get("top", beir.DEPTH) or None)


def _plot(report: dict[str, Any], path: str) -> None:
    if report["kind"] == "ranking":
        parts = {"answered": report["answered"], "block scores": report["blocks"]}
    elif report["kind"] == "verdict":
        parts = {"verdicts": report["scores"]}
    else:
        parts = {question["name"]: question["scores"] for question in report["questions"]}
    series = {name: part["reliability"] for name, part in parts.items() if part["reliability"]}
    if series:
        plot_reliability(series, path, title=report["provider"])
    else:
        logging.getLogger("ranker").warning(
            "%s is not drawn, since a diagram needs labels and scores from 0 to 1; try --provider local", path
        )
