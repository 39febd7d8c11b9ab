"""What `ask` and `run` share: their states, their provider's flags, and the call itself."""

import argparse
from collections.abc import Collection, Mapping

from ranker.cli import config, estimate, flags
from ranker.cli.terminal import piped_input, write_line
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question
from ranker.pipeline.decide import DecideOptions, decide_each
from ranker.providers.options import ProviderOptions
from ranker.sources.decoding import decode
from ranker.sources.json_text import dumps
from ranker.sources.options import ReadOptions
from ranker.sources.reading import stream_bytes


def configure(parser: argparse.ArgumentParser, *, without: Collection[str] = ()) -> None:
    """Add the flags that both commands take."""
    parser.add_argument(
        "--state",
        action="append",
        metavar="TEXT",
        help="what is asked about; may be repeated (default: standard input)",
    )
    flags.add_options(parser, "deciding", DecideOptions, without=without)
    flags.add_options(parser, "provider", ProviderOptions, without=("window_blocks", "rerank_format"))
    estimate.add_estimate(parser)
    config.add_config(parser)
    parser.set_defaults(parser=parser)


def decisions(arguments: argparse.Namespace, questions: Mapping[str, Question]) -> list[Decision]:
    """Return one decision a state. With --estimate, print the estimate and return none."""

    def call() -> list[Decision]:
        options = flags.keywords(arguments, DecideOptions, ProviderOptions)
        if not arguments.state:
            # Only the checks, so that a mistake is reported before standard input is waited for.
            decide_each([], questions, **options)
        states = arguments.state or [piped_text("there is no state; pass --state, or pipe the text in")]
        return decide_each(states, questions, **options)

    if not arguments.estimate:
        return call()
    write_line(dumps(estimate.estimated(call), indent=True))
    return []


def best_first(scores: Mapping[str, float], top: int) -> list[tuple[str, float]]:
    """Return the `top` best, or all for 0. Ties keep their order."""
    return sorted(scores.items(), key=lambda pair: -pair[1])[: top or None]


def piped_text(complaint: str) -> str:
    """Return the text on standard input. Without its last line end, it is the same as one given by a flag."""
    data = stream_bytes(piped_input(complaint), "standard input", ReadOptions())
    return decode(data, "standard input").rstrip("\r\n")
