"""What `ask` and `run` share: their states, their provider's flags, and the call itself."""

import argparse
import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.cli import config, estimate, flags
from ranker.cli.states import read_states
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question
from ranker.pipeline.options import DecideOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.options import ReadOptions
from splitters.declared import flag, option

_READING = ("encoding", "max_document_bytes", "max_json_depth")


@dataclass(frozen=True, slots=True, kw_only=True)
class RowOptions(Options):
    """A file of states, in place of --state."""

    rows: str | None = option(
        None, "one decision a row of this CSV, XLSX or JSON Lines file; - reads standard input", metavar="FILE"
    )
    column: str | None = option(None, "the column that is asked about (default: state, text or input)", metavar="NAME")
    output: str | None = option(None, "write the rows here, as .csv, .xlsx or .jsonl", metavar="FILE")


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


def row_decisions(
    arguments: argparse.Namespace, questions: Mapping[str, Question], *, lone: bool = False
) -> list[Decision] | None:
    """With --rows, write them with their answers and return the decisions. Without it, return None."""
    options = RowOptions(**flags.keywords(arguments, RowOptions))
    if options.rows is None:
        # A config section may hold these for the times when --rows is given.
        if arguments.config is None and arguments.config_file is None:
            for name in flags.keywords(arguments, RowOptions):
                raise InputError(f"{flag(name)} is for --rows; pass that, or leave it out")
        return None
    if arguments.state:
        raise InputError("--rows takes the place of --state; give one or the other")
    from ranker.cli.rows import decide_rows

    return decide_rows(arguments, options, questions, lone=lone)


def check_top(arguments: argparse.Namespace) -> None:
    """Refuse --top beside --rows. Call it before a config file, whose section may serve both, is applied."""
    if "rows" in arguments and "top" in arguments:
        raise InputError("--top does not apply to --rows; for every score, use ranker run with --output FILE.jsonl")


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
