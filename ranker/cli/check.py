"""`ranker check`: whether a text says that a claim holds, says otherwise, or does not say."""

import argparse
from dataclasses import dataclass

from ranker.base.errors import InputError
from ranker.base.verdict import OUTCOMES
from ranker.cli import estimate, flags, inputs
from ranker.cli.ranking_command import named_index, opened_inputs
from ranker.cli.terminal import write_line
from ranker.pipeline.checking import RANKING_ONLY, check_claim
from ranker.pipeline.options import GROUPS, RankOptions
from ranker.pipeline.ranker import FrontEndRanker
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
from splitters.declared import faults, option

EXAMPLES = """\
examples:
  ranker check "Refunds are given for unused months." terms.md --provider local --format pretty
  ranker check "Can I bring a dog?" handbook/ --provider local --model best
  ranker check "Data is encrypted at rest." policy.pdf --provider local --expect yes && echo "it says so"
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions:
    """The options that only the command has."""

    index: str | None = option(None, "search a stored index instead of paths", metavar="INDEX")
    format: str = option("json", "for a program or a person", choices=("json", "pretty"))
    expect: str | None = option(None, "exit with 1 on any other verdict", choices=OUTCOMES)

    def __post_init__(self) -> None:
        for fault in faults(self):
            raise InputError(fault)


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
    asker = FrontEndRanker.of(flags.keywords(arguments, *GROUPS), counted, one_budget=True)
    # Checked here too, so that a mistake is reported before standard input is waited for.
    check_claim(arguments.claim, asker.settings)
    index = named_index(arguments, command.index)
    asker = asker if index is None else asker.over(index)
    asker.checker()
    verdict = asker.verdict(arguments.claim, index or opened_inputs(arguments, asker.settings))
    if counted:
        estimate.print_estimate(counted)
        return 0
    if command.format == "json":
        write_line(dumps(verdict.to_dict(), indent=True))
    else:
        from ranker.cli.pretty import verdict_lines

        for line in verdict_lines(verdict, asker.settings.split.language):
            write_line(line)
    return int(command.expect not in (None, verdict.verdict))
