"""`ranker ask`: one typed question, and the bare answer."""

import argparse
from dataclasses import dataclass
from decimal import Decimal

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.cli import config, deciding_command, flags, rows
from ranker.cli.terminal import printable, write_line
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer
from ranker.decisions.questions import TYPES, Choice, Noul, Question, Score, as_text
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker ask "Which team?" --type choice --options billing="invoices, refunds" --options shipping="parcels" \\
      --state "My invoice is wrong"
  ranker ask "Is the customer angry?" --provider local --threshold 0.7 < mail.txt && echo escalate
  ranker ask "How urgent?" --provider local --type score --levels low --levels high --state "The site is down"
  ranker ask "Is a refund asked for?" --provider local --rows tickets.csv --column body --output answered.csv
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class AskOptions(Options):
    """The question's type, and what is made of its answer."""

    type: str = option("noul", "yes/no, one of --options, or a position on --levels", choices=TYPES)
    top: int | None = option(None, "print the best labels, each with a tab and its score; 0 means all", least=0)
    threshold: float | None = option(
        None, "for a noul: exit with 1 unless every answer is at least this", metavar="P", least=0, most=1
    )

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if self.threshold is not None and self.type != "noul":
            raise InputError(f"--threshold applies to a noul, not a {self.type}; leave it out, or use --top")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", metavar="QUESTION", help="what you want to know about the state")
    parser.add_argument(
        "--options",
        action="append",
        metavar="NAME=DESCRIPTION",
        help="an option of a choice, or the true or false side of a noul; may be repeated",
    )
    parser.add_argument("--levels", action="append", metavar="TEXT", help="a level of a score; repeat it, lowest first")
    flags.add_options(parser, "question and answer", AskOptions)
    deciding_command.configure(parser, without=("explain",))


def run(arguments: argparse.Namespace) -> int:
    rows.check_top(arguments)
    config.apply_config(arguments.parser, arguments)
    options = AskOptions(**flags.keywords(arguments, AskOptions))
    question = _question(options.type, arguments)
    if options.type != "choice" and getattr(arguments, "provider", "bm25") == "bm25":
        raise InputError(
            f"bm25, the default provider, cannot answer the {options.type} question {arguments.question!r:.60}; "
            "pass --provider local (or jev, openai, lm), or --type choice with --options"
        )
    # Named by its own words, so that messages and a log of several questions say which is meant.
    name = arguments.question
    if rows.are_given(arguments):
        answers = [row[name] for row in rows.answer_each(arguments, {name: question}, lone=True)]
    else:
        answers = [decision.answers[name] for decision in deciding_command.decisions(arguments, {name: question})]
        _print(answers, options.top)
    nouls = [answer.noul for answer in answers if isinstance(answer, NoulAnswer)]
    return int(options.threshold is not None and any(noul < options.threshold for noul in nouls))


def _print(answers: list[Answer], top: int | None) -> None:
    for number, answer in enumerate(answers, 1):
        if top is None:
            write_line(_bare(answer))
            continue
        if len(answers) > 1:
            write_line(f"sample {number}:")
        for label, score in _best(answer, top):
            write_line(f"{_cell(label)}\t{_number(score)}")


def _question(kind: str, arguments: argparse.Namespace) -> Question:
    if not (arguments.question or "").strip():
        raise InputError('there is no question; give one, as in: ranker ask "Which team?" --type choice ...')
    options = config.typed_options(arguments.options or [])
    sides = {option.get("name"): option.get("description") for option in options}
    if options and kind != "choice" and (kind == "score" or not set(sides) <= {"true", "false"}):
        raise InputError(f"--options does not apply to a {kind}; pass --type choice")
    if arguments.levels and kind != "score":
        raise InputError(f"--levels does not apply to a {kind}; pass --type score")
    if kind == "choice":
        return Choice(arguments.question, options)
    if kind == "score":
        return Score(arguments.question, arguments.levels)
    return Noul(arguments.question, sides.get("true"), sides.get("false"))


def _bare(answer: Answer) -> str:
    if isinstance(answer, ChoiceAnswer):
        return _cell(answer.choice)
    return _number(answer.noul if isinstance(answer, NoulAnswer) else answer.score)


def _best(answer: Answer, top: int) -> list[tuple[str, float]]:
    if isinstance(answer, NoulAnswer):
        return deciding_command.best_first({"true": answer.noul, "false": 1 - answer.noul}, top)
    if isinstance(answer, ChoiceAnswer):
        return deciding_command.best_first(answer.scores, top)
    levels = deciding_command.best_first(answer.probabilities, top)
    return [(as_text(answer.legend[level]), probability) for level, probability in levels]


def _cell(label: str) -> str:
    return printable(label).replace("\t", "\\t")


def _number(value: float) -> str:
    # Without float noise, and without an exponent, which bc and sort -n cannot read.
    return format(Decimal(f"{value:.12g}"), "f")
