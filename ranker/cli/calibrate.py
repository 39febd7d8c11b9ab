"""`ranker calibrate`: fit a provider's scores to outcomes, from labelled data or from a decision log."""

import argparse
import dataclasses
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.base.publishing import publish
from ranker.calibration import fitting
from ranker.calibration.cases import DecisionCase, LabelledState, Origin, digest, one_origin
from ranker.calibration.outcomes import is_log, read_log
from ranker.calibration.reliability import Bin
from ranker.cli import estimate, flags, labelled_data, report_view
from ranker.cli.labelled_data import RANKING_ONLY, Study
from ranker.cli.terminal import write_line
from ranker.decisions.questions import outcomes
from ranker.evaluation.deciding import labelled_cases
from ranker.evaluation.examples import Example
from ranker.evaluation.plots import plot_reliability
from ranker.evaluation.rows import DataFile, sampled
from ranker.providers.catalog import EMBEDDING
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

# With this many outcomes and labels, the local reader adds nothing to a head (0.970 of 770 rows of CLINC150 right with
# it, 0.973 without) and takes nine tenths of the time. So it reads only a sample, which the head must then beat.
_MANY_OUTCOMES, _MANY_ROWS, _ROWS_AN_OUTCOME, _SAMPLE = 10, 300, 5, 100

_log = logging.getLogger("ranker")

#: Given the target precision, returns the calibration. A dry run asks the provider, but never calls it.
_Fit = Callable[[float], dict[str, Any]]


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
    fit = _from_log(study, options, file) if is_log(file.lines) else _from_labels(study, options, file)
    if study.dry_run:
        estimate.print_estimate(study.dry_run)
        return 0
    fitted = fit(options.target_precision)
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


def _from_labels(study: Study, options: CalibrateOptions, file: DataFile) -> _Fit:
    """Ask the provider. Too few labels are refused first, before any model loads."""
    study.refuse(["kind"], "labelled data, only to a log")
    if study.holds_claims(file):
        claims = study.labelled_claims(file)
        fitting.check_labels([claim.verdict for claim in claims], "verdicts")
        return partial(fitting.fit_verdicts, [one.to_case() for one in study.verdicts(claims) if one.verdict.blocks])
    if not study.holds_decisions(file):
        documents = study.question_set(file)
        fitting.check_answerable([question.answerable for document in documents for question in document.questions])
        trials, top = study.trials(documents, with_sentences=False), study.settings.rank.most_hits
        return partial(fitting.fit_rankings, [trial.to_case(top) for trial in trials if trial.candidates])
    study.refuse(RANKING_ONLY, "typed decisions")
    examples = sampled(study.labelled_examples(file), study.data.sample, study.data.seed)
    known = [outcome for example in examples for outcome in example.outcomes.values() if outcome is not None]
    fitting.check_labels(known, "these questions", learning=options.learn)
    spared = _spared(study, examples) if options.learn else set()
    cases = _asked(study, [example for at, example in enumerate(examples) if at not in spared])
    rest = [examples[at] for at in sorted(spared)]
    unasked = [
        LabelledState(one.document, digest(one.request.state), one.request.questions[name], outcome, one.request.state)
        for one in rest
        for name, outcome in one.outcomes.items()
    ]

    def fit(precision: float) -> dict[str, Any]:
        embedder = _embedder(study, cases) if options.learn else None
        fitted = fitting.fit_decisions([*cases, *unasked], precision, embedder)
        if rest and not all("head" in part for part in fitted["questions"]):
            return fitting.fit_decisions(cases + _asked(study, rest), precision, embedder)
        return fitted

    return fit


def _asked(study: Study, examples: list[Example]) -> list[DecisionCase]:
    decided = zip(examples, study.decisions([example.request for example in examples]), strict=True)
    return [case for example, result in decided for _, case in labelled_cases(example, *result)]


def _spared(study: Study, examples: list[Example]) -> set[int]:
    """Return the positions of the examples that the local reader need not read."""
    questions, provider = examples[0].request.questions, study.settings.provider
    whole = {
        at: example
        for at, example in enumerate(examples)
        if example.request.questions == questions and all(map(example.outcomes.get, questions))
    }
    reads = provider.provider in EMBEDDING and provider.model != "fast"
    # A recording must hold every row, to be replayed.
    if not reads or provider.record or examples[0].any_instructions or len(whole) < _MANY_ROWS:
        return set()
    for name, question in questions.items():
        labelled = {example.outcomes[name] for example in whole.values()}
        if not _MANY_OUTCOMES <= len(outcomes(question)) == len(labelled) <= len(whole) / _ROWS_AN_OUTCOME:
            return set()
    return set(sampled(list(whole), len(whole) - _SAMPLE, study.data.seed))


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


def _from_log(study: Study, options: CalibrateOptions, file: DataFile) -> _Fit:
    """Nothing is asked again: the flags that name a provider choose among the entries."""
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
        return partial(fitting.fit_rankings, sampled(rankings, study.data.sample, study.data.seed))
    decisions = sampled(decisions, study.data.sample, study.data.seed)
    return partial(fitting.fit_decisions, decisions, embedder=_embedder(study, decisions) if options.learn else None)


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
