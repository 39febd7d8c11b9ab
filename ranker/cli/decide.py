"""`ranker decide`: a request document in, the whole response out."""

import argparse
from collections.abc import Mapping

from ranker.base.errors import InputError
from ranker.base.publishing import check_writable, publish
from ranker.cli import estimate, flags
from ranker.cli.states import piped_text
from ranker.cli.terminal import write_line
from ranker.decisions.documents import json_or_file, read_json
from ranker.decisions.questions import Request
from ranker.pipeline.options import DecideOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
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
    flags.add_options(parser, "deciding", DecideOptions)
    flags.add_options(parser, "provider", ProviderOptions, without=("provider", "window_blocks", "rerank_format"))
    estimate.add_estimate(parser)


def run(arguments: argparse.Namespace) -> int:
    options = flags.keywords(arguments, DecideOptions, ProviderOptions)
    if arguments.output is not None:
        files = (options.get(name) for name in ("calibration", "log", "record", "recording"))
        check_writable(arguments.output, in_use=(arguments.request, *files))
    request = _read_request(arguments.request)
    counted = estimate.dry_run(arguments)
    decision = Ranker.of(options, counted).decide(request.state, request.questions)
    if counted:
        estimate.print_estimate(counted)
        return 0
    response = dumps(decision.to_dict(), indent=True)
    try:
        if arguments.output is not None:
            publish(arguments.output, response + b"\n")
    finally:
        # Minutes of work are not lost to a full disk.
        write_line(response)
    return 0


def _read_request(given: str) -> Request:
    if given == "-":
        text = piped_text("there is no request; pipe one in, or give --request a file", ReadOptions())
        document = read_json(text, "standard input")
    else:
        document = json_or_file(given, "--request", ReadOptions())
    if not isinstance(document, Mapping):
        raise InputError(f"the JSON does not hold a request; give {_SHAPE}")
    # A request that was written for a service names its model, which means nothing here.
    for field in document:
        if field not in ("state", "questions", "model"):
            raise InputError(f"a request has no field {field!r:.40}; give {_SHAPE}")
    return Request(document.get("state"), document.get("questions", {}))
