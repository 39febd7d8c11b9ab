"""`ranker find`: every passage that answers, and not only the best few."""

import argparse
import logging
import os
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.base.publishing import check_writable, publish
from ranker.cli import estimate, flags, inputs
from ranker.cli.pretty import findings_lines
from ranker.cli.ranking_command import named_index, opened_inputs
from ranker.cli.terminal import write, write_line
from ranker.pipeline.options import GROUPS, RankOptions
from ranker.pipeline.ranker import NOT_FOR_FIND, Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
from ranker.tables import findings, sheets
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker find "When is data deleted?" policies/ --provider local --format pretty
  ranker find "Who may audit whom?" contracts/ --provider local --output audits.xlsx
  ranker find "Is liability capped?" terms.pdf --provider local --shortlist 0 --threshold 0.3
"""

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    index: str | None = option(None, "search a stored index instead of paths", metavar="INDEX")
    output: str | None = option(None, "write the passages here, as .json, .csv or .xlsx", metavar="FILE")
    format: str | None = option(
        None, "what to print; without --output, json by default", choices=("json", "csv", "pretty")
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class DepthOptions(Options):
    """The options of a ranking that mean something else here."""

    threshold: float = option(0.5, "keep passages at or above this probability", metavar="P", least=0, most=1)
    top: int = option(0, "the most passages to return; 0 means all", least=0)
    shortlist: int = option(150, "how many blocks are taken up at a time; 0 has every block read", least=0)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", metavar="QUESTION", help="what the passages must answer")
    inputs.add_inputs(parser)
    flags.add_options(parser, "how many", DepthOptions)
    flags.add_options(parser, "passages", RankOptions, without={*NOT_FOR_FIND, "threshold", "top", "shortlist"})
    flags.add_options(parser, "index and output", CommandOptions)
    flags.add_options(parser, "provider", ProviderOptions)
    estimate.add_estimate(parser)


def run(arguments: argparse.Namespace) -> int:
    command, counted = CommandOptions(**flags.keywords(arguments, CommandOptions)), estimate.dry_run(arguments)
    ranker, output = Ranker.of({}, counted).finding_with(flags.keywords(arguments, *GROUPS)), command.output
    # Checked here too, so that a mistake is reported before standard input is waited for.
    ranker.settings.check_question(arguments.question)
    if output is not None:
        _check_output(output)
        provider = ranker.settings.provider
        check_writable(output, in_use=[*arguments.paths, arguments.blocks, provider.record, provider.recording])
    source = named_index(arguments, command.index) or opened_inputs(arguments, ranker.settings, without=output)
    if counted:
        ranker.sweep(arguments.question, source, most_read=ranker.settings.rank.shortlist or None)
        estimate.print_estimate(counted)
        _log.info("this is for the first --shortlist blocks; as many again are sent while hits go on")
        return 0
    found = ranker.sweep(arguments.question, source)
    if output is not None:
        publish(output, _encoded(output, found))
        _log.info("wrote %s: %s", output, found.summary)
    if command.format == "pretty":
        for line in findings_lines(found, ranker.settings.split.language):
            write_line(line)
    elif command.format or output is None:
        write(_encoded(f"found.{command.format or 'json'}", found))
    return 0


def _check_output(path: str) -> None:
    if (suffix := os.path.splitext(path)[1].lower()) not in (".json", ".csv", ".xlsx"):
        raise InputError(f"the suffix of {path} names no format for passages; end it in .json, .csv or .xlsx")
    if suffix != ".json":
        sheets.check_format(path)


def _encoded(path: str, found: Findings) -> bytes:
    is_json = path.lower().endswith(".json")
    return dumps(found.to_dict(), indent=True) + b"\n" if is_json else findings.encoded(path, found)
