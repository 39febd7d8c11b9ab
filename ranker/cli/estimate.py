"""The --estimate flag: say what a call would send to a service, and send nothing."""

import argparse

from ranker.cli.flags import Parser
from ranker.cli.terminal import write_line
from ranker.providers.spending import Estimate
from ranker.sources.json_text import dumps


def add_estimate(parser: Parser) -> None:
    """Add the flag."""
    parser.add_argument(
        "--estimate",
        action="store_true",
        help="count the requests and tokens for a service, and send nothing",
    )


def dry_run(arguments: argparse.Namespace) -> Estimate | None:
    """Return where a ranker is to count its requests instead of sending them, if the flag was given."""
    return Estimate() if arguments.estimate else None


def print_estimate(counted: Estimate) -> None:
    """Print the counts, in place of the command's result."""
    write_line(dumps(counted.to_dict(), indent=True))
