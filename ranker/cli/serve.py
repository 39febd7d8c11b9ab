"""`ranker serve`: answer over HTTP."""

import argparse

from ranker.base.errors import missing_extra
from ranker.cli import asking, flags
from ranker.server.options import ServerOptions
from ranker.serving.access import KEY_VARIABLE

EXAMPLES = f"""\
examples:
  ranker serve
  ranker serve handbook/
  ranker serve --port 8080 --model fast --index handbook.index
  {KEY_VARIABLE}=$(openssl rand -hex 16) ranker serve --host 0.0.0.0
  curl localhost:8000/v1/rank -d '{{"question": "Can I bring a dog?", "text": "Pets stay free."}}'

The flags of splitting and ranking hold unless a request says otherwise.
"""

#: These options mean something else to a server.
HELPS = {
    "provider": "who scores, as for ranker rank (default: local)",
    "allow_host": "fetch URLs from this host, and without it from none; may be repeated",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders; nothing outside them is read")
    flags.add_options(parser, "server", ServerOptions)
    # A filter that any request could lift would only look like access control.
    asking.add_settings(parser, without=["where"], helps=HELPS)
    flags.add_config(parser)


def run(arguments: argparse.Namespace) -> None:
    options = ServerOptions.of(flags.keywords(arguments, ServerOptions))
    try:
        from ranker.server.app import serve
        from ranker.server.service import Service
    except ModuleNotFoundError as error:
        raise missing_extra("ranker serve", "server") from error
    serve(Service(options, asking.settings(arguments), arguments.paths))
