"""`ranker compare`: what changed between two versions, and which answers changed with it."""

import argparse

from ranker.base.errors import InputError
from ranker.cli import asking, inputs, pretty
from ranker.cli.named_files import expanded
from ranker.cli.progress import each_warning_once
from ranker.pipeline.options import RankOptions
from ranker.versions.comparing import Version, compare_versions
from splitters.declared import declared

EXAMPLES = """\
examples:
  ranker compare terms-2025.pdf terms-2026.docx --format pretty
  ranker compare policies-old/ policies/
  ranker compare old.md new.md --questions vendor-terms --provider local --format pretty
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the earlier version: a file, a folder or a URL")
    parser.add_argument("new", metavar="NEW", help="the later version")
    parser.add_argument("--format", choices=("json", "pretty"), default="json", help="json by default")
    parser.add_argument("--questions", metavar="FILE", help="also say which answers to a table's questions changed")
    asking.add_estimate(parser)
    asking.add_settings(parser, without=declared(RankOptions))
    # Its questions are a table's, which may be in a workbook.
    parser.set_defaults(action="table")


def run(arguments: argparse.Namespace) -> None:
    ranker = asking.ranker_of(arguments, one_budget=True)
    if "-" in (arguments.old, arguments.new):
        raise InputError("compare does not read standard input; save the text as a file, and name that")

    def version(path: str) -> Version:
        return lambda split: inputs.read_paths(expanded(path), split, ranker.settings.read, arguments.questions)

    with each_warning_once():
        comparison = compare_versions(version(arguments.old), version(arguments.new), ranker, arguments.questions)
    asking.show(arguments, comparison.to_dict(), pretty.comparison_lines(comparison))
