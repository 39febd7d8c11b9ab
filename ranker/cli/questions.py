"""`ranker questions`: the question sets that come with the package."""

import argparse

from ranker.cli.terminal import write, write_lines
from ranker.tables.columns import shipped_sets

EXAMPLES = """\
examples:
  ranker table nda agreements/ --provider local --output review.xlsx
  ranker questions nda > questions.yaml
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=list(shipped_sets()), help="the set to print; without it, list them")


def run(arguments: argparse.Namespace) -> None:
    if arguments.name is None:
        titles = {name: path.read_text("utf-8").splitlines()[0] for name, path in shipped_sets().items()}
        write_lines(f"{name:<16}{title.removeprefix('# ')}" for name, title in titles.items())
    else:
        write(shipped_sets()[arguments.name].read_bytes())
