"""The --estimate flag: say what a call would send to a service, and send nothing."""

from collections.abc import Callable
from typing import Any

from ranker.cli.flags import Parser
from ranker.providers.spending import rehearsing


def add_estimate(parser: Parser) -> None:
    """Add the flag."""
    parser.add_argument(
        "--estimate",
        action="store_true",
        help="count the requests and tokens for a service, and send nothing",
    )


def estimated(call: Callable[[], object]) -> dict[str, Any]:
    """Run `call` without sending anything, and return the JSON to print in place of its result."""
    with rehearsing() as rehearsal:
        call()
    return rehearsal.to_dict()
