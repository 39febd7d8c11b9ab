"""`ranker questions`: the question sets that come with the package."""

import argparse

from ranker.cli.terminal import write, write_line
from ranker.tables.columns import shipped_sets

EXAMPLES = """\
examples:
  ranker table nda agreements/ --provider local --output review.xlsx
  ranker questions nda > questions.yaml
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=list(shipped_sets()), help="the set to print; without it, list them")


def run(arguments: argparse.Namespace) -> int:
    if arguments.name is not None:
        write(shipped_sets()[arguments.name].read_bytes())
        return 0
    for name, path in shipped_sets().items():
        write_line(f"{name:<16}{path.read_text('utf-8').splitlines()[0].removeprefix('# ')}")
    return 0
