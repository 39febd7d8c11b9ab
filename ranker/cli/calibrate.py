"""`ranker calibrate`: fit a provider's scores to outcomes, from labelled data or from a decision log."""

import argparse
import dataclasses
import logging
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.base.publishing import publish
from ranker.calibration import fitting
from ranker.calibration.cases import DecisionCase, LabelledState, Origin, one_origin
from ranker.calibration.log import is_log, read_log
from ranker.cli import asking, flags, labelled_data, report_view
from ranker.cli.labelled_data import RANKING_ONLY, Study
from ranker.decisions.questions import outcomes
from ranker.evaluation.deciding import labelled_cases
from ranker.evaluation.examples import Example
from ranker.evaluation.plots import plot_reliability
from ranker.evaluation.rows import DataFile, sampled
from ranker.providers.catalog import EMBEDDING
from ranker.sources.options import ReadOptions
from splitters.declared import declared, option

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

EXAMPLES = """\
examples:
  ranker calibrate questions.csv --provider local --output calibration.json --format pretty
  ranker calibrate decisions.jsonl --output calibration.json --targetPrecision 0.95
  ranker calibrate tickets.csv --questions triage.json --provider local --output triage.calibration.json
  ranker calibrate tickets.csv --column body --questions triage.json --provider local --learn --output triage.head.json
"""

# With this many outcomes and labels, the local reader adds nothing to a head (0.970 of 770 rows of CLINC150 right with
# it, 0.973 without) and takes most of the time. So it reads only a sample, which the head must then beat.
_MANY_OUTCOMES = 10
_MANY_ROWS = 300
_ROWS_AN_OUTCOME = 5
_SAMPLE = 60

_log = logging.getLogger("ranker")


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


def run(arguments: argparse.Namespace) -> None:
    options = flags.read(arguments, CalibrateOptions)
    study = Study(arguments, [options.output])
    if os.path.isdir(study.path):
        raise InputError(f"{study.path} is a folder; give a file of labelled data, or a log with outcomes")
    file = study.open()
    if options.learn:
        if options.kind == "ranking" or study.holds_claims(file) or not study.holds_decisions(file):
            raise InputError("--learn is for typed decisions; give states with labels and --questions, or leave it out")
        options = dataclasses.replace(options, kind="decision")
    fit = _from_log if is_log(file.lines) else _from_labels
    fitted = fit(study, options, file)
    if study.dry_run:
        asking.show(arguments)
        return
    if options.output is not None:
        publish(options.output, dumps(fitted, indent=True) + b"\n")
        # A head's weights say nothing to a reader. Without --output they stay, so that the report can be kept.
        for part in fitted.get("questions", ()):
            part.pop("head", None)
    elif study.data.format == "pretty":
        _log.warning("nothing is saved; add --output FILE to keep this calibration")
    asking.show(arguments, fitted, report_view.calibration_lines(fitted))
    _conclude(fitted, study.data.plot)


def _from_labels(study: Study, options: CalibrateOptions, file: DataFile) -> dict[str, Any]:
    """Too few labels are refused before any model loads. A dry run's placeholders are not fitted."""
    study.refuse(["kind"], "labelled data, only to a log")
    if study.holds_claims(file):
        claims = study.labelled_claims(file)
        fitting.check_labels([claim.verdict for claim in claims], "verdicts")
        verdicts = [result.to_case() for result in study.verdicts(claims) if result.verdict.blocks]
        return {} if study.dry_run else fitting.fit_verdicts(verdicts, options.target_precision)
    if study.holds_decisions(file):
        study.refuse(RANKING_ONLY, "typed decisions")
        return _from_examples(study, options, file)
    documents = study.question_set(file)
    fitting.check_answerable([question.answerable for document in documents for question in document.questions])
    trials = study.trials(documents, with_sentences=False)
    rankings = [trial.to_case(study.settings.rank.most_hits) for trial in trials if trial.candidates]
    return {} if study.dry_run else fitting.fit_rankings(rankings, options.target_precision)


def _from_examples(study: Study, options: CalibrateOptions, file: DataFile) -> dict[str, Any]:
    def asked(some: list[Example]) -> list[DecisionCase]:
        decided = zip(some, study.decisions([example.request for example in some]), strict=True)
        return [case for example, result in decided for _, case in labelled_cases(example, *result)]

    examples = sampled(study.labelled_examples(file), study.data.sample, study.data.seed)
    known = [outcome for example in examples for outcome in example.outcomes.values() if outcome is not None]
    fitting.check_labels(known, "these questions", learning=options.learn)
    sparing = options.learn and _vectors_will_do(study, examples)
    first = sampled(examples, _SAMPLE, study.data.seed) if sparing else examples
    cases = asked(first)
    if study.dry_run:
        return {}
    embedder = _embedder(study, cases) if options.learn else None
    if sparing:
        rest = [example for example in examples if example not in first]
        unasked = [
            LabelledState(one.document, one.request.state, one.request.questions[name], label)
            for one in rest
            for name, label in one.outcomes.items()
        ]
        fitted = fitting.fit_decisions([*cases, *unasked], options.target_precision, embedder)
        if all("head" in part for part in fitted["questions"]):
            return fitted
        cases += asked(rest)
    return fitting.fit_decisions(cases, options.target_precision, embedder)


def _vectors_will_do(study: Study, examples: list[Example]) -> bool:
    """Tell whether heads are likely to gain nothing from the local reader."""
    questions = examples[0].request.questions
    options = study.settings.provider
    for name, question in questions.items():
        labels = [label for one in examples if (label := one.outcomes.get(name))]
        count = len(outcomes(question))
        enough = max(_MANY_ROWS, _ROWS_AN_OUTCOME * count, len(examples) / 2)
        if count < _MANY_OUTCOMES or len(set(labels)) < count or len(labels) < enough:
            return False
    # A recording must hold every row, to be replayed.
    reads = options.provider in EMBEDDING and options.model != "fast" and options.record is None
    return reads and all(one.request.questions == questions and not one.any_instructions for one in examples)


def _embedder(study: Study, cases: list[DecisionCase]) -> "Embedder":
    """Return the embedder that will be at hand when the head is applied."""
    origin = one_origin(case.origin for case in cases)
    if origin.provider not in EMBEDDING:
        plain = {"provider": "bm25", "embedder": None, "reader": None, "recording": None}
        return study.ranker.overridden(plain).answerer().embedder()
    # A log names its models, which the flags may not.
    for more in ({}, {"model": "fast"}):
        answerer = study.ranker.overridden({"provider": origin.provider} | more).answerer()
        if answerer.decider.model == origin.model:
            return answerer.embedder()
    raise InputError(f"the log's decisions come from {origin}; pass the --embedder and --reader that made them")


def _from_log(study: Study, options: CalibrateOptions, file: DataFile) -> dict[str, Any]:
    """Nothing is asked again: the flags that name a provider choose among the entries."""
    given = study.options
    choosing = {name: given[name] for name in ("provider", "model", "revision", "granularity") if name in given}
    stages = given.keys() & {"embedder", "reader"}
    unused = {*given, "questions", "column"} - choosing.keys() - stages - declared(ReadOptions).keys()
    study.refuse(unused, "a log, whose scores are already there")
    choosing |= {"granularity": "locate"} if study.data.locate else {}
    if choosing.get("provider") in EMBEDDING and ("model" in choosing or stages):
        # A preset's name stands for its models.
        if options.kind != "decision":
            choosing["model"] = study.ranker.scorer().model
        elif choosing.get("model") in (None, "balanced", "fast"):
            choosing["model"] = study.ranker.answerer().decider.model

    def chosen(origin: Origin) -> bool:
        aliases = {"model": origin.requested_model}
        return all(value in (getattr(origin, name), aliases.get(name)) for name, value in choosing.items())

    logged_rankings, logged_decisions = read_log(file.entries, file.name)
    rankings = [case for case in logged_rankings if options.kind != "decision" and chosen(case.origin)]
    decisions = [case for case in logged_decisions if options.kind != "ranking" and chosen(case.origin)]
    if rankings and decisions:
        raise InputError(f"{file.name} holds both rankings and decisions; choose with --kind")
    if not rankings and not decisions:
        held = (logged_rankings or logged_decisions)[0].origin
        raise InputError(f"no labelled entry of {file.name} matches the flags, and it holds {held}; leave them out")
    if rankings:
        return fitting.fit_rankings(sampled(rankings, study.data.sample, study.data.seed), options.target_precision)
    decisions = sampled(decisions, study.data.sample, study.data.seed)
    embedder = _embedder(study, decisions) if options.learn else None
    return fitting.fit_decisions(decisions, options.target_precision, embedder)


def _conclude(fitted: dict[str, Any], plot: str | None) -> None:
    series = {}
    for name, part in report_view.fitted_parts(fitted).items():
        if (learning := part.get("learning")) and not learning["kept"]:
            _log.warning("the head for %s did no better on held-out rows, so it is not kept; label more rows", name)
        for fault in part["check"]["faults"]:
            _log.warning("the held-out check failed for %s, so the scale will stay estimate: %s", name, fault)
        for stage in ("before", "after"):
            if part[stage]["reliability"]:
                series[f"{name}, {stage}"] = part[stage]["reliability"]
    if plot is not None:
        plot_reliability(series, plot, title=f"{fitted['provider']}, held out")
