"""`ranker calibrate`: fit a provider's scores to outcomes, from labelled data or from a decision log."""

import argparse
import dataclasses
import logging
import os
from dataclasses import dataclass
from typing import Any

from ranker.base.errors import InputError
from ranker.calibration import fitting
from ranker.calibration.cases import DecisionCase, Origin, RankingCase
from ranker.calibration.outcomes import is_log, read_log
from ranker.calibration.publishing import publish
from ranker.calibration.reliability import Bin
from ranker.calibration.verdicts import VerdictCase
from ranker.cli import estimate, flags, labelled_data, report_view
from ranker.cli.labelled_data import RANKING_ONLY, Job
from ranker.cli.terminal import write_line
from ranker.evaluation.deciding import labelled_cases
from ranker.evaluation.plots import plot_reliability
from ranker.evaluation.rows import DataFile, sampled
from ranker.sources.json_text import dumps
from splitters.declared import faults, option

EXAMPLES = """\
examples:
  ranker calibrate questions.csv --provider local --output calibration.json --format pretty
  ranker calibrate decisions.jsonl --output calibration.json --targetPrecision 0.95
  ranker calibrate tickets.csv --questions triage.json --provider local --output triage.calibration.json
"""

_log = logging.getLogger("ranker")

_Cases = tuple[list[RankingCase], list[DecisionCase]]


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibrateOptions:
    """The options that only `calibrate` has."""

    output: str | None = option(None, "write the calibration here, for --calibration", metavar="FILE")
    target_precision: float = option(0.9, "suggest a threshold for this precision", metavar="P", least=0, most=1)
    kind: str | None = option(None, "for a log that holds both: which entries to fit", choices=("ranking", "decision"))

    def __post_init__(self) -> None:
        for fault in faults(self):
            raise InputError(fault)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file that ranker eval takes, or a log with outcomes")
    flags.add_options(parser, "fitting", CalibrateOptions)
    labelled_data.configure(parser, [])


def run(arguments: argparse.Namespace) -> int:
    options = CalibrateOptions(**flags.keywords(arguments, CalibrateOptions))
    job = Job(arguments, [options.output])
    if os.path.isdir(job.path):
        raise InputError(f"{job.path} is a folder; give a file of labelled data, or a log with outcomes")
    file = job.open()
    verdicts = _verdict_cases(job, file) if job.holds_claims(file) else None
    rankings, decisions = _cases(job, options, file) if verdicts is None else ([], [])
    if job.dry_run:
        estimate.print_estimate(job.dry_run)
        return 0
    if verdicts is not None:
        fitted = fitting.fit_verdicts(verdicts, options.target_precision)
    elif decisions:
        fitted = fitting.fit_decisions(decisions, options.target_precision)
    else:
        fitted = fitting.fit_rankings(rankings, options.target_precision)
    stored = dumps(fitted, indent=True)
    if options.output is not None:
        publish(options.output, stored + b"\n")
    elif job.data.format == "pretty":
        _log.warning("nothing is saved; add --output FILE to keep this calibration")
    for line in report_view.calibration_lines(fitted) if job.data.format == "pretty" else [stored]:
        write_line(line)
    _conclude(fitted, job.data.plot)
    return 0


def _verdict_cases(job: Job, file: DataFile) -> list[VerdictCase]:
    job.refuse(["kind"], "labelled data, only to a log")
    labelled = job.labelled_claims(file)
    fitting.check_labels([claim.verdict for claim in labelled], "verdicts")
    return [result.to_case() for result in job.verdicts(labelled) if result.verdict.blocks]


def _cases(job: Job, options: CalibrateOptions, file: DataFile) -> _Cases:
    if is_log(file.lines):
        return _logged(job, options, file)
    job.refuse(["kind"], "labelled data, only to a log")
    if job.holds_decisions(file):
        job.refuse(RANKING_ONLY, "typed decisions")
        examples = sampled(job.labelled_examples(file), job.data.sample, job.data.seed)
        # Too few labels are refused here, before any model loads.
        known = [outcome for example in examples for outcome in example.outcomes.values() if outcome is not None]
        fitting.check_labels(known, "these questions")
        decided = zip(examples, job.decisions([example.request for example in examples]), strict=True)
        return [], [case for example, result in decided for _, case in labelled_cases(example, *result)]
    documents = job.question_set(file)
    fitting.check_answerable([question.answerable for document in documents for question in document.questions])
    trials = job.trials(documents, with_sentences=False)
    return [trial.to_case(job.settings.rank.most_hits) for trial in trials if trial.candidates], []


def _logged(job: Job, options: CalibrateOptions, file: DataFile) -> _Cases:
    """Return the log's cases. Nothing is asked again: the flags that name a provider choose among the entries."""
    choosing = {
        name: job.options[name] for name in ("provider", "model", "revision", "granularity") if name in job.options
    }
    reading = {field.name for field in dataclasses.fields(job.settings.read)}
    stages = job.options.keys() & {"embedder", "reader"}
    job.refuse(
        {*job.options, "questions"} - choosing.keys() - stages - reading, "a log, whose scores are already there"
    )
    choosing |= {"granularity": "locate"} if job.data.locate else {}
    if choosing.get("provider") == "local" and ("model" in choosing or stages) and options.kind != "decision":
        # A preset's name stands for its models.
        choosing["model"] = job.ranker.scorer().model

    def chosen(origin: Origin) -> bool:
        aliased = dataclasses.replace(origin, model=origin.requested_model)
        return all(value in (getattr(origin, name), getattr(aliased, name)) for name, value in choosing.items())

    logged_rankings, logged_decisions = read_log(file.entries, file.name)
    rankings = [case for case in logged_rankings if options.kind != "decision" and chosen(case.origin)]
    decisions = [case for case in logged_decisions if options.kind != "ranking" and chosen(case.origin)]
    if rankings and decisions:
        raise InputError(f"{file.name} holds both rankings and decisions; choose with --kind")
    if not rankings and not decisions:
        held = (logged_rankings or logged_decisions)[0].origin
        raise InputError(f"no labelled entry of {file.name} matches the flags, and it holds {held}; leave them out")
    return sampled(rankings, job.data.sample, job.data.seed), sampled(decisions, job.data.sample, job.data.seed)


def _conclude(fitted: dict[str, Any], plot: str | None) -> None:
    series = {}
    for name, part in report_view.fitted_parts(fitted).items():
        for fault in part["check"]["faults"]:
            _log.warning("the held-out check failed for %s, so the scale will stay estimate: %s", name, fault)
        for stage in ("before", "after"):
            if bins := part[stage]["reliability"]:
                series[f"{name}, {stage}"] = [Bin(**bin) for bin in bins]
    if plot is not None:
        plot_reliability(series, plot, title=f"{fitted['provider']}, held out")
