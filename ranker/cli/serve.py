"""`ranker serve`: answer over HTTP."""

import argparse

from ranker.base.errors import missing_extra
from ranker.cli import config, flags
from ranker.pipeline.options import GROUPS, RankOptions
from ranker.providers.options import ProviderOptions
from ranker.server.options import ServerOptions
from ranker.serving.options import KEY_VARIABLE
from ranker.sources.options import ReadOptions
from splitters.options import SplitOptions

EXAMPLES = f"""\
examples:
  ranker serve
  ranker serve handbook/
  ranker serve --port 8080 --model fast --index handbook.index
  {KEY_VARIABLE}=$(openssl rand -hex 16) ranker serve --host 0.0.0.0
  curl localhost:8000/v1/rank -d '{{"question": "Can I bring a dog?", "text": "Pets stay free."}}'
"""


def configure(parser: argparse.ArgumentParser) -> None:
    help = "files and folders to offer as the collection; nothing outside them is read"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=help)
    flags.add_options(parser, "server", ServerOptions)
    help = "who scores, as for ranker rank (default: local)"
    flags.add_flag(parser, "provider", default=argparse.SUPPRESS, metavar="NAME", help=help)
    flags.add_options(parser, "provider", ProviderOptions, without=("provider",))
    flags.add_options(parser, "splitting, unless a request says otherwise", SplitOptions)
    # A filter that any request could lift would only look like access control.
    flags.add_options(parser, "ranking, unless a request says otherwise", RankOptions, without=("where",))
    flags.add_options(parser, "reading; URLs are refused without --allowHost", ReadOptions)
    config.add_config(parser)
    parser.set_defaults(parser=parser)


def run(arguments: argparse.Namespace) -> int:
    config.apply_config(arguments.parser, arguments)
    options = ServerOptions.of(flags.keywords(arguments, ServerOptions))
    try:
        from ranker.server.running import serve
        from ranker.server.service import Service
    except ModuleNotFoundError as error:
        raise missing_extra("ranker serve", "server") from error
    serve(Service(options, flags.keywords(arguments, *GROUPS), arguments.paths))
    return 0
