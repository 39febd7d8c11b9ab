"""`ranker rank`: one question, one ranking of blocks."""

import argparse
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.context import LEAST_ANSWERED
from ranker.base.errors import InputError
from ranker.cli import asking, flags, inputs
from ranker.cli.terminal import write_lines, write_text
from ranker.pipeline.options import Settings, View
from ranker.retrieval.index import Index
from ranker.retrieval.memory import Corpus
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker rank "What is the refund policy?" terms.md
  ranker rank "Can I bring a dog?" handbook/ --provider local --format pretty
  ranker rank "Can I bring a dog?" terms.md --provider local --minAnswered 0.5 && echo "it says"
  ranker rank "How do I log in?" docs/ --budget 800 --neighbours 1 --format context
  echo '["Pets stay free.", "Breakfast is at seven."]' | ranker rank "pets" --top 1
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class OutputOptions(Options):
    """What is made of a ranking."""

    format: str = option("json", "for a program, a person or a prompt", choices=("json", "pretty", "context"))
    min_answered: float | None = option(None, "exit with 1 if answered is lower", metavar="P", least=0, most=1)


def configure(parser: flags.Parser) -> None:
    parser.add_argument("question", nargs="?", metavar="QUESTION", help="what you want to know")
    flags.add_options(parser, "output", OutputOptions)
    add_sources(parser)
    asking.add_settings(parser)
    flags.add_config(parser)


def run(arguments: argparse.Namespace, view: View = "rank") -> bool:
    output = flags.read(arguments, OutputOptions)
    ranker = asking.ranker_of(arguments)
    # Checked here too, so that a mistake is reported before standard input is waited for.
    ranker.settings.check_question(arguments.question)
    index = named_index(arguments)
    least = output.min_answered
    ranker = ranker if index is None else ranker.over(index)
    scorer = ranker.scorer(view)
    if scorer.relative and least is not None:
        raise InputError(f"--minAnswered needs `answered`, which {scorer.name} does not give; use --provider local")
    ranking = ranker.ask(arguments.question, index or opened_inputs(arguments, ranker.settings), view).ranking()
    if least is not None and ranking.answered is None and not arguments.estimate:
        raise InputError(f"--minAnswered needs `answered`, which {ranking.model} did not give; leave it out")
    if arguments.estimate or output.format == "json":
        asking.show(arguments, ranking.to_dict())
    elif output.format == "pretty":
        from ranker.cli import pretty

        write_lines(pretty.lines(ranking, ranker.settings.split.language))
    elif context := ranking.to_context(min_answered=LEAST_ANSWERED if least is None else least):
        write_text(context + "\n")
    return least is not None and (ranking.answered or 0) < least


def add_sources(parser: flags.Parser) -> None:
    """Add the arguments that say what to search, and --estimate."""
    inputs.add_inputs(parser).add_argument("--index", metavar="INDEX", help="search a stored index instead of paths")
    asking.add_estimate(parser)


def named_index(arguments: argparse.Namespace) -> Index | None:
    """Return the index that --index names, if it was given."""
    if arguments.index is not None and inputs.count(arguments):
        raise InputError("--index takes the place of paths, --text and --blocks; give one or the other")
    return None if arguments.index is None else Index(arguments.index)


def opened_inputs(arguments: argparse.Namespace, settings: Settings, without: str | None = None) -> Corpus:
    """Return the paths, text or blocks that the arguments give, ready to search. `without` is a file to leave out."""
    documents = inputs.read_inputs(arguments, settings.split, settings.read, without)
    return Corpus(documents, settings.split, from_files=bool(arguments.paths) and "-" not in arguments.paths)
