"""The --estimate flag of the commands that read labelled data."""

import argparse

from ranker.cli.asking import add_estimate as add_estimate
from ranker.cli.terminal import write_json
from ranker.providers.spending import Estimate


def dry_run(arguments: argparse.Namespace) -> Estimate | None:
    """Return where a ranker is to count its requests instead of sending them, if the flag was given."""
    counted: Estimate | None = arguments.estimate
    return counted


def print_estimate(counted: Estimate) -> None:
    """Print the counts, in place of the command's result."""
    write_json(counted.to_dict())
