"""What `ask` and `run` share: their states, their provider's flags, and the call itself."""

import argparse
import dataclasses
from collections.abc import Collection, Mapping

from ranker.cli import config, estimate, flags
from ranker.cli.rows import RowOptions
from ranker.cli.states import read_states
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question
from ranker.pipeline.options import DecideOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.options import ReadOptions

_READING = ("encoding", "max_document_bytes", "max_json_depth")


def configure(parser: argparse.ArgumentParser, *, without: Collection[str] = ()) -> None:
    """Add the flags that both commands take."""
    parser.add_argument(
        "--state",
        action="append",
        metavar="TEXT",
        help="what is asked about; may be repeated (default: standard input)",
    )
    flags.add_options(parser, "rows", RowOptions)
    unused = [field.name for field in dataclasses.fields(ReadOptions) if field.name not in _READING]
    flags.add_options(parser, "reading", ReadOptions, without=unused)
    flags.add_options(parser, "deciding", DecideOptions, without=without)
    flags.add_options(parser, "provider", ProviderOptions, without=("window_blocks", "rerank_format"))
    estimate.add_estimate(parser)
    config.add_config(parser)
    parser.set_defaults(parser=parser)


def decisions(arguments: argparse.Namespace, questions: Mapping[str, Question]) -> list[Decision]:
    """Return one decision a state. With --estimate, print the estimate and return none."""
    counted = estimate.dry_run(arguments)
    answerer = Ranker.of(flags.keywords(arguments, DecideOptions, ProviderOptions), counted).answerer()
    decided = answerer.answer_each(read_states(arguments, lambda: answerer.answer_each([], questions)), questions)
    if counted:
        estimate.print_estimate(counted)
    return [] if counted else decided


def best_first(scores: Mapping[str, float], top: int) -> list[tuple[str, float]]:
    """Return the `top` best, or all for 0. Ties keep their order."""
    return sorted(scores.items(), key=lambda pair: -pair[1])[: top or None]
