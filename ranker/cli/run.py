"""`ranker run`: a set of typed questions, and the whole response as JSON."""

import argparse
from dataclasses import dataclass
from typing import Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.cli import asking, flags, states
from ranker.decisions.decision import Decision
from ranker.decisions.documents import json_or_file
from ranker.decisions.questions import Question, read_questions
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
class OutputOptions(Options):
    """How much of each answer is printed."""

    top: int = option(0, "keep this many of each choice's scores, best first; 0 means all, as defined", least=0)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="JSON|FILE", help="an object from each question's id to its definition")
    flags.add_options(parser, "output", OutputOptions)
    states.configure(parser)


def run(arguments: argparse.Namespace) -> None:
    top = flags.read(arguments, OutputOptions).top
    are_rows = states.are_rows(arguments)
    questions = _questions(arguments.questions)
    if are_rows:
        from ranker.cli.rows import answer_each

        answer_each(arguments, questions, lone=False)
        return
    decisions = states.decisions(arguments, questions)
    responses = [_response(decision, top) for decision in decisions]
    whole, *others = responses
    if others:
        shared = ("provider", "model", "scale", "calibrated")
        agreed = {name: whole[name] for name in shared if all(other[name] == whole[name] for other in others)}
        results = [{"index": number, **response} for number, response in enumerate(responses, 1)]
        whole = agreed | {"results": results, "usage": sum((one.usage for one in decisions), Usage()).to_dict()}
    asking.show(arguments, whole)


def _questions(given: Any) -> dict[str, Question]:
    if given is None:
        raise InputError("there are no questions; pass --questions JSON, or --config with a section that has them")
    if isinstance(given, str):
        return read_questions(json_or_file(given, "--questions", ReadOptions()))
    return read_questions({name: _as_typed(form) for name, form in given.items()} if isinstance(given, dict) else given)


def _as_typed(question: Any) -> Any:
    """Return a config file's question with its list of options read as that of `ask` is."""
    if not isinstance(question, dict) or question.get("type") != "choice":
        return question
    listed = (name for name in ("options", "criteria") if isinstance(question.get(name), list))
    return question | {name: states.typed_options(question[name]) for name in listed}


def _response(decision: Decision, top: int) -> dict[str, Any]:
    response = decision.to_dict()
    for answer in response["answers"].values():
        if top and "scores" in answer:
            answer["scores"] = states.best_first(answer["scores"], top)
    return response
