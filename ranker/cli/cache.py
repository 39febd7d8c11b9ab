"""`ranker cache`: show or clear the vectors that are kept for files and folders."""

import argparse

from ranker.cli.terminal import write_json
from ranker.retrieval.vector_cache import VectorCache

EXAMPLES = """\
examples:
  ranker cache info
  ranker cache clear

RANKER_VECTOR_CACHE names the folder, and RANKER_VECTOR_CACHE_MB sets the limit.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="info", choices=("info", "clear"))


def run(arguments: argparse.Namespace) -> None:
    cache = VectorCache()
    if arguments.action == "clear":
        cache.clear()
    write_json(cache.info())
