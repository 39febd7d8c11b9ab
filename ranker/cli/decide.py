"""`ranker decide`: a request document in, the whole response out."""

import argparse
import os
import sys
from collections.abc import Mapping
from typing import Any

from ranker.calibration.publishing import check_writable, publish
from ranker.cli import flags
from ranker.cli.terminal import write_line
from ranker.decisions.documents import read_json
from ranker.decisions.questions import Request
from ranker.errors import InputError
from ranker.pipeline.decide import DecideOptions, decide
from ranker.providers.options import ProviderOptions
from ranker.sources.decoding import decode
from ranker.sources.json_text import dumps
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes, stream_bytes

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
    parser.add_argument("--request", required=True, metavar="FILE", help=f"{_SHAPE}; - reads standard input")
    parser.add_argument("--output", metavar="FILE", help="also write the response to this file")
    parser.add_argument("--provider", default="lm", metavar="NAME", help="who answers (default: lm)")
    flags.add_options(parser, "deciding", DecideOptions)
    flags.add_options(parser, "provider", ProviderOptions, without=("provider", "window_blocks", "rerank_format"))


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is not None:
        check_writable(arguments.output)
        if os.path.realpath(arguments.output) == os.path.realpath(arguments.request):
            raise InputError("--output would overwrite the request; name another file")
    request = _read_request(arguments.request)
    decision = decide(request.state, request.questions, **flags.keywords(arguments, DecideOptions, ProviderOptions))
    response = dumps(decision.to_dict(), indent=True)
    try:
        if arguments.output is not None:
            publish(arguments.output, response + b"\n")
    finally:
        # Minutes of work are not lost to a full disk.
        write_line(response)
    return 0


def _read_request(path: str) -> Request:
    name = "standard input" if path == "-" else path
    if path != "-":
        data = file_bytes(path, ReadOptions())
    elif sys.stdin is None or sys.stdin.isatty():
        raise InputError("there is no request on standard input; pipe one in, or give --request a file")
    else:
        data = stream_bytes(sys.stdin.buffer, name, ReadOptions())
    document: Any = read_json(decode(data, name), name)
    if not isinstance(document, Mapping):
        raise InputError(f"{name} does not hold a request; give {_SHAPE}")
    # A request that was written for a service names its model, which means nothing here.
    for field in document:
        if field not in ("state", "questions", "model"):
            raise InputError(f"a request has no field {field!r:.40}; give {_SHAPE}")
    return Request(document.get("state"), document.get("questions", {}))
