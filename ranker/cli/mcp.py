"""`ranker mcp`: offer a collection to agents, by the Model Context Protocol."""

import argparse

from ranker.base.errors import InputError, missing_extra
from ranker.cli import config, flags
from ranker.mcp.options import McpOptions
from ranker.pipeline.options import GROUPS, RankOptions
from ranker.providers.options import ProviderOptions
from ranker.serving.options import KEY_VARIABLE, ListenOptions
from ranker.sources.options import ReadOptions
from splitters.declared import flag
from splitters.options import SplitOptions

EXAMPLES = f"""\
examples:
  ranker mcp ~/handbook
  ranker mcp --index handbook.index --model best
  ranker mcp docs --linkBase https://github.com/OWNER/NAME/blob/main/docs
  {KEY_VARIABLE}=$(openssl rand -hex 16) ranker mcp docs --port 8000
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders; nothing outside them is read")
    flags.add_options(parser, "collection and replies", McpOptions)
    flags.add_options(parser, "streamable HTTP, which --port turns on", ListenOptions)
    help = "who scores, as for ranker rank (default: local)"
    flags.add_flag(parser, "provider", default=argparse.SUPPRESS, metavar="NAME", help=help)
    flags.add_options(parser, "provider", ProviderOptions, without=("provider",))
    # A filter would hold for search and not for read, and so only look like access control.
    flags.add_options(parser, "ranking", RankOptions, without=("where", "budget", "by", "explain", "locate_blocks"))
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions)
    config.add_config(parser)
    parser.set_defaults(parser=parser)


def run(arguments: argparse.Namespace) -> int:
    config.apply_config(arguments.parser, arguments)
    options, http = McpOptions(**flags.keywords(arguments, McpOptions)), _http(arguments)
    try:
        from ranker.mcp.running import serve
    except ModuleNotFoundError as error:
        raise missing_extra("ranker mcp", "mcp") from error
    from ranker.mcp.service import Service

    keywords = {name: value for name, value in flags.keywords(arguments, *GROUPS).items() if name != "budget"}
    serve(Service(arguments.paths, options, keywords), http)
    return 0


def _http(arguments: argparse.Namespace) -> ListenOptions | None:
    given = flags.keywords(arguments, ListenOptions)
    if "port" in given:
        return ListenOptions.of(given)
    for name in given:
        raise InputError(f"{flag(name)} applies only over HTTP; add --port, or leave it out")
    return None
