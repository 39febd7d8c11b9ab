"""`ranker run`: a set of typed questions, and the whole response as JSON."""

import argparse
from dataclasses import dataclass
from typing import Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.cli import config, deciding_command, flags, rows
from ranker.cli.terminal import write_line
from ranker.decisions.decision import Decision
from ranker.decisions.documents import json_or_file
from ranker.decisions.questions import Question, read_questions
from ranker.sources.json_text import dumps
from ranker.sources.options import ReadOptions
from splitters.declared import option

EXAMPLES = """\
examples:
  ranker run --state "My invoice is wrong" \\
      --questions '{"team": {"type": "choice", "instructions": "Which team?",
                             "options": {"billing": "invoices", "shipping": "parcels"}}}'
  ranker run --config triage --provider local < mail.txt
  ranker run --questions triage.json --provider local --rows tickets.xlsx --column body --output routed.xlsx
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """How much of each answer is printed."""

    top: int = option(0, "keep this many of each choice's scores, best first; 0 means all, as defined", least=0)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="JSON|FILE", help="an object from each question's id to its definition")
    flags.add_options(parser, "output", CommandOptions)
    deciding_command.configure(parser)


def run(arguments: argparse.Namespace) -> int:
    rows.check_top(arguments)
    config.apply_config(arguments.parser, arguments)
    top = CommandOptions(**flags.keywords(arguments, CommandOptions)).top
    questions = _questions(arguments.questions)
    if rows.are_given(arguments):
        rows.answer_each(arguments, questions, lone=False)
        return 0
    decisions = deciding_command.decisions(arguments, questions)
    if len(decisions) == 1:
        write_line(dumps(_response(decisions[0], top), indent=True))
    elif decisions:
        results = [{"index": number, **_response(decision, top)} for number, decision in enumerate(decisions, 1)]
        agreed = {
            name: results[0][name]
            for name in ("provider", "model", "scale", "calibrated")
            if all(result[name] == results[0][name] for result in results)
        }
        usage = sum((decision.usage for decision in decisions), Usage())
        write_line(dumps(agreed | {"results": results, "usage": usage.to_dict()}, indent=True))
    return 0


def _questions(given: Any) -> dict[str, Question]:
    if given is None:
        raise InputError("there are no questions; pass --questions JSON, or --config with a section that has them")
    return read_questions(json_or_file(given, "--questions", ReadOptions()) if isinstance(given, str) else given)


def _response(decision: Decision, top: int) -> dict[str, Any]:
    response = decision.to_dict()
    for answer in response["answers"].values():
        if top and "scores" in answer:
            answer["scores"] = dict(deciding_command.best_first(answer["scores"], top))
    return response
