"""`ranker check`: whether a text says that a claim holds, says otherwise, or does not say."""

import argparse
import os
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES
from ranker.cli import estimate, flags, inputs, pretty
from ranker.cli.named_files import expanded
from ranker.cli.ranking_command import named_index, opened_inputs
from ranker.cli.terminal import write_line
from ranker.pipeline.claims import check_claim
from ranker.pipeline.grounding.checking import Text, splitting
from ranker.pipeline.options import GROUPS, RANKING_ONLY, RankOptions, Settings
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
from splitters.block import Document
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker check "Refunds are given for unused months." terms.md --provider local --format pretty
  ranker check "Can I bring a dog?" handbook/ --provider local --model best
  ranker check "Data is encrypted at rest." policy.pdf --provider local --expect yes && echo "it says so"
  ranker check --each answer.md docs/ --provider local --format pretty
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    index: str | None = option(None, "search a stored index instead of paths", metavar="INDEX")
    format: str = option("json", "for a program or a person", choices=("json", "pretty"))
    each: str | None = option(None, "check every sentence of this text, in place of a claim", metavar="FILE")
    expect: str | None = option(None, "exit with 1 on any other verdict", choices=OUTCOMES)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", nargs="?", metavar="CLAIM", help="a statement, or a yes/no question")
    inputs.add_inputs(parser)
    flags.add_options(parser, "evidence", RankOptions, without=RANKING_ONLY)
    flags.add_options(parser, "index and output", CommandOptions)
    flags.add_options(parser, "provider", ProviderOptions)
    estimate.add_estimate(parser)


def run(arguments: argparse.Namespace) -> int:
    command = CommandOptions(**flags.keywords(arguments, CommandOptions))
    counted = estimate.dry_run(arguments)
    ranker = Ranker.of(flags.keywords(arguments, *GROUPS), counted, one_budget=True)
    if command.each is None:
        # Checked here too, so that a mistake is reported before standard input is waited for.
        check_claim(arguments.claim, ranker.settings)
    elif arguments.claim is not None:
        arguments.paths = [*expanded(arguments.claim), *arguments.paths]
    index = named_index(arguments, command.index)
    ranker = ranker if index is None else ranker.over(index)
    ranker.scorer("check")
    if command.each is None:
        verdicts = [ranker.check(arguments.claim, index or opened_inputs(arguments, ranker.settings))]
        result, lines = verdicts[0].to_dict(), pretty.verdict_lines(verdicts[0], ranker.settings.split.language)
    else:
        text = Text(_text_to_check(command.each, arguments, ranker.settings), ranker.settings)
        support = text.checked(ranker, index or opened_inputs(arguments, ranker.settings, without=command.each))
        verdicts = [claim.verdict for claim in support.claims]
        result, lines = support.to_dict(), pretty.support_lines(support)
    if counted:
        estimate.print_estimate(counted)
        return 0
    for line in [dumps(result, indent=True)] if command.format == "json" else lines:
        write_line(line)
    return int(any(command.expect not in (None, verdict.verdict) for verdict in verdicts))


def _text_to_check(path: str, arguments: argparse.Namespace, settings: Settings) -> Document:
    piped = "-" in arguments.paths or not (inputs.has_inputs(arguments) or "index" in arguments)
    if path == "-" and piped:
        raise InputError("--each - takes standard input, so the sources cannot; name them")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; pass one file to --each")
    named = argparse.Namespace(paths=[path], text=None, blocks=None)
    documents = inputs.read_inputs(named, splitting(settings), settings.read)
    return next(documents, Document(()))
