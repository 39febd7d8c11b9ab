"""What the commands that ask a Ranker share: its flags, --estimate, and the printing of a result."""

import argparse
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ranker.base.publishing import check_writable
from ranker.cli import flags
from ranker.cli.terminal import write_json, write_lines
from ranker.pipeline.options import GROUPS
from ranker.pipeline.ranker import Ranker
from ranker.providers.spending import Estimate


def add_settings(parser: flags.Parser, without: Collection[str] = (), helps: Mapping[str, str] = {}) -> None:
    """Add the flags of a ranking."""
    for title, group in zip(("splitting", "reading", "ranking", "provider"), GROUPS, strict=True):
        flags.add_options(parser, title, group, without=without, helps=helps)


def add_estimate(parser: flags.Parser) -> None:
    """Add the flag whose value is where a ranker counts its requests, instead of sending them."""
    help = "count the requests and tokens for a service, and send nothing"
    parser.add_argument("--estimate", action="store_const", const=Estimate(), help=help)


def settings(arguments: argparse.Namespace, without: Collection[str] = ()) -> dict[str, Any]:
    """Return the flags of a ranking that were given, less those that mean something else to this command."""
    return {name: value for name, value in flags.keywords(arguments, *GROUPS).items() if name not in without}


def ranker_of(arguments: argparse.Namespace, without: Collection[str] = (), *, one_budget: bool = False) -> Ranker:
    """Return the ranker that the flags describe."""
    return Ranker.of(settings(arguments, without), arguments.estimate, one_budget=one_budget)


def check_output(arguments: argparse.Namespace, *inputs: object) -> None:
    """Refuse an --output that cannot be written, or that would replace an input or a file that a flag names."""
    named = (getattr(arguments, name, None) for name in ("questions", "calibration", "log", "record", "recording"))
    check_writable(arguments.output, in_use=[path for path in (*inputs, *named) if isinstance(path, str)])


def show(arguments: argparse.Namespace, result: object = None, lines: Iterable[str] = ()) -> None:
    """Print the result as JSON, or else its lines. With --estimate, print the counts in its place."""
    if arguments.estimate:
        write_json(arguments.estimate.to_dict())
    elif result is None or getattr(arguments, "format", None) == "pretty":
        write_lines(lines)
    else:
        write_json(result)
