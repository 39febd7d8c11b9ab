"""What `rank` and `locate` share: their flags, their input and their output."""

import argparse
import sys
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.context import LEAST_ANSWERED
from ranker.base.errors import InputError
from ranker.base.ranking import Ranking
from ranker.cli import config, estimate, flags, inputs
from ranker.cli.terminal import printable, write_line
from ranker.pipeline.options import GROUPS, RankOptions, Settings, View
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.retrieval.index import Index
from ranker.retrieval.memory import Corpus
from ranker.sources.json_text import dumps
from splitters.declared import option


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    index: str | None = option(None, "search a stored index instead of paths", metavar="INDEX")
    format: str = option("json", "for a program, a person or a prompt", choices=("json", "pretty", "context"))
    min_answered: float | None = option(None, "exit with 1 if answered is lower", metavar="P", least=0, most=1)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", metavar="QUESTION", help="what you want to know")
    inputs.add_inputs(parser)
    flags.add_options(parser, "ranking", RankOptions)
    flags.add_options(parser, "index and output", CommandOptions)
    flags.add_options(parser, "provider", ProviderOptions)
    estimate.add_estimate(parser)
    config.add_config(parser)
    parser.set_defaults(parser=parser)


def run(arguments: argparse.Namespace, *, locating: bool) -> int:
    config.apply_config(arguments.parser, arguments)
    command = CommandOptions(**flags.keywords(arguments, CommandOptions))
    counted = estimate.dry_run(arguments)
    ranker = Ranker.of(flags.keywords(arguments, *GROUPS), counted)
    # Checked here too, so that a mistake is reported before standard input is waited for.
    ranker.settings.check_question(arguments.question)
    index = named_index(arguments, command.index)
    ranker = ranker if index is None else ranker.over(index)
    view: View = "locate" if locating else "rank"
    scorer, settings = ranker.scorer(view), ranker.settings
    if command.min_answered is not None and scorer.relative:
        raise InputError(f"--minAnswered needs `answered`, which {scorer.name} does not give; use --provider local")
    ranking = ranker.ask(arguments.question, index or opened_inputs(arguments, settings), view).ranking()
    if counted:
        estimate.print_estimate(counted)
        return 0
    if command.min_answered is not None and ranking.answered is None:
        raise InputError(f"--minAnswered needs `answered`, which {ranking.model} did not give; leave it out")
    _print(ranking, command, settings.split.language)
    return int(command.min_answered is not None and (ranking.answered or 0) < command.min_answered)


def opened_inputs(arguments: argparse.Namespace, settings: Settings, *, without: str | None = None) -> Corpus:
    """Return the paths, text or blocks that the arguments give, ready to search. `without` is a file to leave out."""
    documents = inputs.read_inputs(arguments, settings.split, settings.read, without=without)
    return Corpus(documents, settings.split, from_files=bool(arguments.paths) and "-" not in arguments.paths)


def named_index(arguments: argparse.Namespace, path: str | None) -> Index | None:
    """Return the index that --index names, if it was given."""
    if path is None:
        return None
    if inputs.has_inputs(arguments):
        raise InputError("--index takes the place of paths, --text and --blocks; give one or the other")
    return Index(path)


def _print(ranking: Ranking, command: CommandOptions, language: str) -> None:
    least = LEAST_ANSWERED if command.min_answered is None else command.min_answered
    if command.format == "json":
        write_line(dumps(ranking.to_dict(), indent=True))
    elif command.format == "pretty":
        from ranker.cli.pretty import lines

        for line in lines(ranking, language):
            write_line(line)
    elif context := ranking.to_context(min_answered=least):
        # A pipe gets the text verbatim; a terminal must not obey what is in it.
        write_line("\n".join(map(printable, context.splitlines())) if sys.stdout.isatty() else context)
