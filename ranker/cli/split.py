"""`ranker split`: print blocks as JSON Lines."""

import argparse
import logging
import sys
from collections.abc import Iterator
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.cli import flags, inputs
from ranker.cli.terminal import write_lines, write_text
from ranker.sources.changes import changes, read_state, refuse_unmounted
from ranker.sources.options import ReadOptions
from splitters.block import Skipped
from splitters.links import LINK_BASE_HELP, check_link_base, linked
from splitters.options import SplitOptions
from splitters.surrogates import without_surrogates

EXAMPLES = """\
examples:
  ranker split handbook.md
  ranker split docs/ --include '*.md' --merge 800 > chunks.jsonl
  ranker split docs/ --include '*.md' --merge 800 --since chunks.jsonl
  ranker split page.html --granularity sentence --explain
  ranker split report.pdf --extractedText > report.txt
"""


def configure(parser: flags.Parser) -> None:
    inputs.add_inputs(parser)
    flags.add_flag(parser, "link_base", metavar="URL", help=LINK_BASE_HELP)
    flags.add_flag(parser, "since", metavar="FILE", help="print only the upserts and deletes since this output")
    flags.add_flag(parser, "explain", action="store_true", help="list the skipped spans on standard error")
    flags.add_flag(parser, "extracted_text", action="store_true", help="print the text that a file's offsets refer to")
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions)


def run(arguments: argparse.Namespace) -> None:
    split = flags.read(arguments, SplitOptions)
    read = flags.read(arguments, ReadOptions)
    check_link_base(arguments.link_base)
    unread: list[str] = []

    def rows() -> Iterator[dict[str, Any]]:
        for document in inputs.read_inputs(arguments, split, read, without=arguments.since):
            unread.extend(one.source for one in document.unread if one.source)
            yield from (linked(block, arguments.link_base).to_row() for block in document.blocks)
            sys.stdout.flush()
            for span in document.skipped:
                # A caller counts on getting their own blocks back, so those never go without a word.
                if arguments.explain or span.start is None:
                    logging.getLogger("ranker").warning(_describe(span))

    if arguments.extracted_text:
        if arguments.since is not None:
            raise InputError("--since compares blocks, and --extractedText prints none; leave one out")
        write_text(without_surrogates(inputs.read_extracted(arguments, split, read)))
    elif arguments.since is None:
        write_lines(map(dumps, rows()))
    else:
        state = read_state(arguments.since, read)
        refuse_unmounted(state, arguments.paths)
        write_lines(changes(state, rows(), unread))


def _describe(span: Skipped) -> str:
    where = f" of {span.source}" if span.source else ""
    if span.start is not None:
        where += f" (lines {span.line} to {span.end_line}, characters {span.start} to {span.end})"
    return f"skipped {span.id}{where}: {span.reason}"
