"""`ranker tune`: train the local reader on labelled questions or verdicts, and keep the result if it is no worse."""

import argparse
import importlib.util
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from ranker.base.checks import Options
from ranker.base.errors import InputError, missing_extra
from ranker.base.publishing import publish
from ranker.cli import flags, labelled_data
from ranker.cli.labelled_data import Study
from ranker.cli.progress import all_asked
from ranker.cli.terminal import write_json, write_line
from ranker.evaluation.asking import ask_questions
from ranker.evaluation.verdict_report import check_claims
from ranker.models import published
from ranker.models.adapter import serialized
from ranker.models.spec import ModelSpec
from ranker.providers.local.judge import LocalJudge
from ranker.tuning.labels import Case, figures, held_out, is_worse
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker tune corrected.xlsx --output contracts.safetensors
  ranker check "Either party may terminate." nda.pdf --provider local --adapter contracts.safetensors
"""

# Half the rate of the shipped adapters, so that a few labels do not undo them.
_RATE = 5e-4


@dataclass(frozen=True, slots=True, kw_only=True)
class TuneOptions(Options):
    """The options that only `tune` has."""

    output: str | None = option(None, "where to write the adapter", metavar="FILE")
    passes: int = option(2, "how often to go through the examples", least=1, most=20)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="LABELS", help="labelled questions or verdicts, as ranker eval reads them")
    flags.add_options(parser, "tuning", TuneOptions)
    labelled_data.configure(parser, [])


def run(arguments: argparse.Namespace) -> bool:
    options = flags.read(arguments, TuneOptions)
    if options.output is None:
        raise InputError("name the file to write, with --output FILE")
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "peft"))):
        raise missing_extra("ranker tune", "tune")
    arguments.provider = getattr(arguments, "provider", "local")
    study, output = Study(arguments, [options.output]), Path(options.output)
    study.refuse(["plot", "locate", "column", "top"], "tuning")
    file = study.open()
    if not (verdicts := study.holds_claims(file)) and study.holds_decisions(file):
        raise InputError(f"{file.name} labels typed decisions, which ranker calibrate --learn learns from")
    spec = _tuned_model(study, verdicts=verdicts)
    claims, documents = (study.labelled_claims(file), []) if verdicts else ([], study.question_set(file))

    def ask(changed: Mapping[str, Any]) -> list[Case]:
        if verdicts:
            return list(map(Case.of, all_asked(len(claims), check_claims(claims, study.ranker.overridden(changed)))))
        trials = ask_questions(documents, {**study.options, **changed}, with_sentences=False)
        return list(map(Case.of, all_asked(sum(len(document.questions) for document in documents), trials)))

    cases = ask({})
    unseen = held_out(cases, study.data.seed)
    examples = [example for case, out in zip(cases, unseen, strict=True) if not out for example in case.examples()]
    if not examples:
        raise InputError(f"the documents of {file.name} hold no text to train on; check their paths")
    from ranker.tuning.training import train

    checkpoint, trial = (output.with_name(f".{output.name}.{suffix}") for suffix in ("progress", "trial"))
    changes = train(spec, examples * options.passes, checkpoint, study.settings.provider.model_loader(), rate=_RATE)
    publish(trial, adapter := serialized(spec, changes))
    before, after = (figures(list(compress(some, unseen))) for some in (cases, ask({"adapter": trial})))
    if not (worse := is_worse(before, after)):
        publish(output, adapter)
    trial.unlink()
    checkpoint.unlink()
    report = {"model": spec.name, "labels": len(cases), "examples": len(examples), "heldOut": sum(unseen)}
    report |= {"before": before, "after": after, "written": not worse}
    if study.data.format == "json":
        write_json(report)
    else:
        write_line(f"of {sum(unseen)} held-out labels, right: {before['right']:.2f} before, {after['right']:.2f} after")
    if worse:
        logging.getLogger("ranker").warning("the adapter is worse on held-out labels, so it is not written; add labels")
    return worse


def _tuned_model(study: Study, *, verdicts: bool) -> ModelSpec:
    """Return the last model of the cascade, which has the most say."""
    judge = study.ranker.scorer("check" if verdicts else "rank").judge
    if not isinstance(judge, LocalJudge) or judge.models[-1].name not in published.TUNABLE:
        raise InputError("only the models of --provider local with --model fast, balanced or best can be tuned")
    return judge.models[-1]
