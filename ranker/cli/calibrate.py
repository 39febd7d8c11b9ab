"""`ranker calibrate`: fit a provider's scores to outcomes, from labelled data or from a decision log."""

import argparse
import dataclasses
import logging
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.publishing import publish
from ranker.calibration import fitting
from ranker.calibration.cases import DecisionCase, Origin, RankingCase, one_origin
from ranker.calibration.outcomes import is_log, read_log
from ranker.calibration.reliability import Bin
from ranker.calibration.verdicts import VerdictCase
from ranker.cli import estimate, flags, labelled_data, report_view
from ranker.cli.labelled_data import RANKING_ONLY, Study
from ranker.cli.terminal import write_line
from ranker.evaluation.deciding import labelled_cases
from ranker.evaluation.plots import plot_reliability
from ranker.evaluation.rows import DataFile, sampled
from ranker.providers.catalog import EMBEDDING
from ranker.sources.json_text import dumps
from splitters.declared import option

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

EXAMPLES = """\
examples:
  ranker calibrate questions.csv --provider local --output calibration.json --format pretty
  ranker calibrate decisions.jsonl --output calibration.json --targetPrecision 0.95
  ranker calibrate tickets.csv --questions triage.json --provider local --output triage.calibration.json
  ranker calibrate tickets.csv --column body --questions triage.json --provider local --learn --output triage.head.json
"""

_log = logging.getLogger("ranker")

_Cases = tuple[list[RankingCase], list[DecisionCase]]


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibrateOptions(Options):
    """The options that only `calibrate` has."""

    output: str | None = option(None, "write the calibration here, for --calibration", metavar="FILE")
    target_precision: float = option(0.9, "suggest a threshold for this precision", metavar="P", least=0, most=1)
    learn: bool = option(False, "for typed questions: fit a head on the states' vectors, which can change a choice")
    kind: str | None = option(None, "for a log that holds both: which entries to fit", choices=("ranking", "decision"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file that ranker eval takes, or a log with outcomes")
    flags.add_options(parser, "fitting", CalibrateOptions)
    labelled_data.configure(parser, [])


def run(arguments: argparse.Namespace) -> int:
    options = CalibrateOptions(**flags.keywords(arguments, CalibrateOptions))
    study = Study(arguments, [options.output])
    if os.path.isdir(study.path):
        raise InputError(f"{study.path} is a folder; give a file of labelled data, or a log with outcomes")
    file = study.open()
    if options.learn:
        if options.kind == "ranking" or study.holds_claims(file) or not study.holds_decisions(file):
            raise InputError("--learn is for typed decisions; give states with labels and --questions, or leave it out")
        options = dataclasses.replace(options, kind="decision")
    verdicts = _verdict_cases(study, file) if study.holds_claims(file) else None
    rankings, decisions = _cases(study, options, file) if verdicts is None else ([], [])
    if study.dry_run:
        estimate.print_estimate(study.dry_run)
        return 0
    if verdicts is not None:
        fitted = fitting.fit_verdicts(verdicts, options.target_precision)
    elif decisions:
        embedder = _embedder(study, decisions) if options.learn else None
        fitted = fitting.fit_decisions(decisions, options.target_precision, embedder)
    else:
        fitted = fitting.fit_rankings(rankings, options.target_precision)
    if options.output is not None:
        publish(options.output, dumps(fitted, indent=True) + b"\n")
        # A head's weights say nothing to a reader. Without --output they stay, so that the report can be kept.
        for part in fitted.get("questions", ()):
            part.pop("head", None)
    elif study.data.format == "pretty":
        _log.warning("nothing is saved; add --output FILE to keep this calibration")
    for line in (
        report_view.calibration_lines(fitted) if study.data.format == "pretty" else [dumps(fitted, indent=True)]
    ):
        write_line(line)
    _conclude(fitted, study.data.plot)
    return 0


def _embedder(study: Study, cases: list[DecisionCase]) -> "Embedder":
    """Return the embedder that will be at hand when the head is applied."""
    origin = one_origin(case.origin for case in cases)
    ranker = study.ranker
    if origin.provider in EMBEDDING:
        # A log names its models, which the flags may not.
        guesses = (ranker.overridden({"provider": origin.provider} | more) for more in ({}, {"model": "fast"}))
        matching = (guess for guess in guesses if guess.answerer().decider.model == origin.model)
        if (found := next(matching, None)) is None:
            raise InputError(f"the log's decisions come from {origin}; pass the --embedder and --reader that made them")
        ranker = found
    else:
        ranker = ranker.overridden({"provider": "bm25", "embedder": None, "reader": None, "recording": None})
    return ranker.answerer().embedder()


def _verdict_cases(study: Study, file: DataFile) -> list[VerdictCase]:
    study.refuse(["kind"], "labelled data, only to a log")
    labelled = study.labelled_claims(file)
    fitting.check_labels([claim.verdict for claim in labelled], "verdicts")
    return [result.to_case() for result in study.verdicts(labelled) if result.verdict.blocks]


def _cases(study: Study, options: CalibrateOptions, file: DataFile) -> _Cases:
    if is_log(file.lines):
        return _logged(study, options, file)
    study.refuse(["kind"], "labelled data, only to a log")
    if study.holds_decisions(file):
        study.refuse(RANKING_ONLY, "typed decisions")
        examples = sampled(study.labelled_examples(file), study.data.sample, study.data.seed)
        # Too few labels are refused here, before any model loads.
        known = [outcome for example in examples for outcome in example.outcomes.values() if outcome is not None]
        fitting.check_labels(known, "these questions", learning=options.learn)
        decided = zip(examples, study.decisions([example.request for example in examples]), strict=True)
        return [], [case for example, result in decided for _, case in labelled_cases(example, *result)]
    documents = study.question_set(file)
    fitting.check_answerable([question.answerable for document in documents for question in document.questions])
    trials = study.trials(documents, with_sentences=False)
    return [trial.to_case(study.settings.rank.most_hits) for trial in trials if trial.candidates], []


def _logged(study: Study, options: CalibrateOptions, file: DataFile) -> _Cases:
    """Return the log's cases. Nothing is asked again: the flags that name a provider choose among the entries."""
    choosing = {
        name: study.options[name] for name in ("provider", "model", "revision", "granularity") if name in study.options
    }
    reading = {field.name for field in dataclasses.fields(study.settings.read)}
    stages = study.options.keys() & {"embedder", "reader"}
    study.refuse(
        {*study.options, "questions", "column"} - choosing.keys() - stages - reading,
        "a log, whose scores are already there",
    )
    choosing |= {"granularity": "locate"} if study.data.locate else {}
    if choosing.get("provider") in EMBEDDING and ("model" in choosing or stages):
        # A preset's name stands for its models.
        if options.kind != "decision":
            choosing["model"] = study.ranker.scorer().model
        elif choosing.get("model") in (None, "balanced", "fast"):
            choosing["model"] = study.ranker.answerer().decider.model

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
    return sampled(rankings, study.data.sample, study.data.seed), sampled(decisions, study.data.sample, study.data.seed)


def _conclude(fitted: dict[str, Any], plot: str | None) -> None:
    series = {}
    for name, part in report_view.fitted_parts(fitted).items():
        if (learning := part.get("learning")) and not learning["kept"]:
            _log.warning("the head for %s did no better on held-out rows, so it is not kept; label more rows", name)
        for fault in part["check"]["faults"]:
            _log.warning("the held-out check failed for %s, so the scale will stay estimate: %s", name, fault)
        for stage in ("before", "after"):
            if bins := part[stage]["reliability"]:
                series[f"{name}, {stage}"] = [Bin(**bin) for bin in bins]
    if plot is not None:
        plot_reliability(series, plot, title=f"{fitted['provider']}, held out")
