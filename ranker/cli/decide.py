"""`ranker decide`: a request document in, the whole response out."""

import argparse

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.base.publishing import publish
from ranker.cli import asking, states
from ranker.decisions.documents import json_or_file, read_json
from ranker.decisions.questions import Request
from ranker.sources.options import ReadOptions

EXAMPLES = """\
examples:
  ranker decide --request request.json --explain
  ranker decide --request request.json --model HuggingFaceTB/SmolLM2-135M-Instruct --output response.json
  echo '{"state": "I want my money back.",
         "questions": {"refund": {"type": "noul", "instructions": "Is a refund asked for?"}}}' |
      ranker decide --request - --provider local
"""

_SHAPE = 'an object with "state" and "questions"'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--request", required=True, metavar="JSON|FILE", help=f"{_SHAPE}; - reads standard input")
    parser.add_argument("--output", metavar="FILE", help="also write the response to this file")
    parser.add_argument("--provider", default="lm", metavar="NAME", help="who answers (default: lm)")
    asking.add_estimate(parser)
    asking.add_settings(parser, without={*states.UNUSED, *states.READING, "provider"})


def run(arguments: argparse.Namespace) -> None:
    if arguments.output is not None:
        asking.check_output(arguments, arguments.request)
    request = _read_request(arguments.request)
    response = asking.ranker_of(arguments).decide(request.state, request.questions).to_dict()
    try:
        if arguments.output is not None and not arguments.estimate:
            publish(arguments.output, dumps(response, indent=True) + b"\n")
    finally:
        # Minutes of work are not lost to a full disk.
        asking.show(arguments, response)


def _read_request(given: str) -> Request:
    if given == "-":
        text = states.piped_text("there is no request; pipe one in, or give --request a file", ReadOptions())
        document = read_json(text, "standard input")
    else:
        document = json_or_file(given, "--request", ReadOptions())
    if not isinstance(document, dict):
        raise InputError(f"the JSON does not hold a request; give {_SHAPE}")
    # A request that was written for a service names its model, which means nothing here.
    for field in document:
        if field not in ("state", "questions", "model"):
            raise InputError(f"a request has no field {field!r:.40}; give {_SHAPE}")
    return Request(document.get("state"), document.get("questions", {}))
