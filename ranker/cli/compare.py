"""`ranker compare`: what changed between two versions, and which answers changed with it."""

import argparse
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.cli import estimate, flags, inputs
from ranker.cli.named_files import expanded
from ranker.cli.pretty import comparison_lines
from ranker.cli.terminal import each_warning_once, write_line
from ranker.pipeline.options import GROUPS
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
from ranker.sources.options import ReadOptions
from ranker.versions.comparing import Version, compare_versions
from splitters.declared import option
from splitters.options import SplitOptions

EXAMPLES = """\
examples:
  ranker compare terms-2025.pdf terms-2026.docx --format pretty
  ranker compare policies-old/ policies/
  ranker compare old.md new.md --questions vendor-terms --provider local --format pretty
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    format: str = option("json", "for a program or a person", choices=("json", "pretty"))
    questions: str | None = option(
        None, "also say which answers changed; a file or a set, as for table", metavar="FILE"
    )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the earlier version: a file, a folder or a URL")
    parser.add_argument("new", metavar="NEW", help="the later version")
    flags.add_options(parser, "output", CommandOptions)
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions)
    flags.add_options(parser, "provider, for --questions", ProviderOptions)
    estimate.add_estimate(parser)
    # Its questions are a table's, which may be in a workbook.
    parser.set_defaults(action="table")


def run(arguments: argparse.Namespace) -> int:
    command, counted = CommandOptions(**flags.keywords(arguments, CommandOptions)), estimate.dry_run(arguments)
    ranker = Ranker.of(flags.keywords(arguments, *GROUPS), counted, one_budget=True)

    def version(path: str) -> Version:
        if path == "-":
            raise InputError("compare does not read standard input; save the text as a file, and name that")
        named = argparse.Namespace(paths=expanded(path), text=None, blocks=None)
        return lambda split: inputs.read_inputs(named, split, ranker.settings.read, without=command.questions)

    with each_warning_once():
        comparison = compare_versions(version(arguments.old), version(arguments.new), ranker, command.questions)
    if counted:
        estimate.print_estimate(counted)
        return 0
    for line in (
        [dumps(comparison.to_dict(), indent=True)] if command.format == "json" else comparison_lines(comparison)
    ):
        write_line(line)
    return 0
