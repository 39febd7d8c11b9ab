"""`ranker mcp`: offer a collection to agents, by the Model Context Protocol."""

import argparse

from ranker.base.errors import missing_extra
from ranker.cli import asking, flags, serve
from ranker.mcp.service import McpOptions, Service
from ranker.serving.access import KEY_VARIABLE, ListenOptions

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
    # A filter would hold for search and not for read, and so only look like access control.
    asking.add_settings(parser, without=("where", "budget", "by", "explain", "locate_blocks"), helps=serve.HELPS)
    flags.add_config(parser)


def run(arguments: argparse.Namespace) -> None:
    options = flags.read(arguments, McpOptions)
    listening = flags.keywords(arguments, ListenOptions)
    if "port" not in listening:
        flags.refuse(listening, "applies only over HTTP; add --port, or leave it out")
    http = ListenOptions.of(listening) if listening else None
    try:
        from ranker.mcp import running
    except ModuleNotFoundError as error:
        raise missing_extra("ranker mcp", "mcp") from error
    running.serve(Service(arguments.paths, options, asking.settings(arguments, without=["budget"])), http)
