"""`ranker ask`: one typed question, and the bare answer."""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.cli import asking, flags, states
from ranker.cli.terminal import printable
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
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
    threshold: float | None = option(None, "exit with 1 if any noul is lower", metavar="P", least=0, most=1)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", metavar="QUESTION", help="what you want to know about the state")
    help = "an option of a choice, or the true or false side of a noul; may be repeated"
    parser.add_argument("--options", action="append", metavar="NAME=DESCRIPTION", help=help)
    parser.add_argument("--levels", action="append", metavar="TEXT", help="a level of a score; repeat it, lowest first")
    flags.add_options(parser, "question and answer", AskOptions)
    states.configure(parser, without=("explain",))


def run(arguments: argparse.Namespace) -> bool:
    options = flags.read(arguments, AskOptions)
    are_rows = states.are_rows(arguments)
    if options.threshold is not None and options.type != "noul":
        raise InputError(f"--threshold applies to a noul, not a {options.type}; leave it out, or use --top")
    # Named by its own words, so that messages and a log of several questions say which is meant.
    name = arguments.question
    questions = {name: _question(options.type, arguments)}
    if options.type != "choice" and getattr(arguments, "provider", "bm25") == "bm25":
        raise InputError(
            f"bm25, the default provider, cannot answer the {options.type} question {name!r:.60}; "
            "pass --provider local (or jev, openai, lm), or --type choice with --options"
        )
    if are_rows:
        from ranker.cli.rows import answer_each

        answers = [row[name] for row in answer_each(arguments, questions, lone=True)]
    else:
        answers = [decision.answers[name] for decision in states.decisions(arguments, questions)]
        asking.show(arguments, lines=_lines(answers, options.top))
    return any(isinstance(answer, NoulAnswer) and answer.noul < (options.threshold or 0) for answer in answers)


def _lines(answers: list[Answer], top: int | None) -> Iterator[str]:
    for number, answer in enumerate(answers, 1):
        if top is None:
            yield _cell(answer.choice) if isinstance(answer, ChoiceAnswer) else _number(getattr(answer, answer.type))
            continue
        if len(answers) > 1:
            yield f"sample {number}:"
        if isinstance(answer, NoulAnswer):
            scores: Mapping[str, float] = {"true": answer.noul, "false": 1 - answer.noul}
        else:
            scores = answer.scores if isinstance(answer, ChoiceAnswer) else answer.probabilities
        for label, score in states.best_first(scores, top).items():
            name = as_text(answer.legend[label]) if isinstance(answer, ScoreAnswer) else label
            yield f"{_cell(name)}\t{_number(score)}"


def _question(kind: str, arguments: argparse.Namespace) -> Question:
    if not (arguments.question or "").strip():
        raise InputError('there is no question; give one, as in: ranker ask "Which team?" --type choice ...')
    options = states.typed_options(arguments.options or [])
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


def _cell(label: str) -> str:
    return printable(label).replace("\t", "\\t")


def _number(value: float) -> str:
    # Without float noise, and without an exponent, which bc and sort -n cannot read.
    return format(Decimal(f"{value:.12g}"), "f")
