"""`ranker index`: add to a stored collection, remove from it, or describe it."""

import argparse

from ranker.base.errors import InputError
from ranker.cli.flags import Parser, add_options, keywords, refuse
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import write_json
from ranker.retrieval.index import Index
from ranker.retrieval.index.collection import AddOptions
from ranker.sources.options import ReadOptions
from splitters.options import SplitOptions

EXAMPLES = """\
examples:
  ranker index add handbook.index handbook/ --exclude drafts
  ranker index add handbook.index --embed
  ranker index add papers.index scifact/corpus.jsonl
  ranker index remove handbook.index handbook/old.md
  ranker index info handbook.index
  ranker rank "When is checkout?" --index handbook.index

Running add again reads only what changed, and drops the files that are gone.
Without paths it does that for everything that was added before.
"""


def configure(parser: Parser) -> None:
    parser.add_argument("action", choices=("add", "remove", "info"))
    parser.add_argument("index", metavar="INDEX", help="the index's folder, which the first add creates")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders, URLs and JSON Lines corpora")
    add_options(parser, "vectors and updating", AddOptions)
    add_options(parser, "splitting, which the first add fixes", SplitOptions)
    add_options(parser, "reading", ReadOptions)


def run(arguments: argparse.Namespace) -> None:
    index, options = Index(arguments.index), keywords(arguments, AddOptions, SplitOptions, ReadOptions)
    if arguments.action != "add":
        refuse(options, "applies only to index add; leave it out")
    if arguments.action == "info":
        if arguments.paths:
            raise InputError("index info takes only the index; leave out the other paths")
        result = index.info()
    elif arguments.action == "add":
        with progress_bar(desc="indexing", unit=" blocks", delay=1, leave=False, in_logs=False) as advance:
            result = index.add(arguments.paths or None, progress=advance, **options)
    elif arguments.paths:
        result = index.remove(arguments.paths)
    else:
        raise InputError("no files were named; run: ranker index remove INDEX PATH")
    write_json(result)
