"""`ranker split`: print blocks as JSON Lines."""

import argparse
import logging
import sys
from collections.abc import Iterator
from typing import Any

from ranker.base.errors import InputError
from ranker.cli.flags import Parser, add_flag, keywords
from ranker.cli.inputs import add_inputs, read_extracted, read_inputs
from ranker.cli.terminal import printable, write, write_line
from ranker.sources.changes import changes, read_state, refuse_unmounted
from ranker.sources.json_text import dumps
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


def configure(parser: Parser) -> None:
    add_inputs(parser)
    group = parser.add_argument_group("output")
    add_flag(group, "link_base", metavar="URL", help=LINK_BASE_HELP)
    add_flag(group, "since", metavar="FILE", help="print only what to upsert and delete, given this earlier output")
    add_flag(group, "explain", action="store_true", help="list the skipped spans on standard error")
    add_flag(
        group,
        "extracted_text",
        action="store_true",
        help="print the text that a file's offsets refer to, instead of blocks",
    )


def run(arguments: argparse.Namespace) -> int:
    split_options = SplitOptions(**keywords(arguments, SplitOptions))
    read_options = ReadOptions(**keywords(arguments, ReadOptions))
    check_link_base(arguments.link_base)
    if arguments.extracted_text:
        if arguments.since is not None:
            raise InputError("--since compares blocks, and --extractedText prints none; leave one out")
        _write_text(read_extracted(arguments, split_options, read_options))
        return 0
    unread: list[str] = []
    rows = _rows(arguments, split_options, read_options, unread)
    if arguments.since is None:
        lines: Iterator[bytes] = map(dumps, rows)
    else:
        state = read_state(arguments.since, read_options)
        refuse_unmounted(state, arguments.paths)
        lines = changes(state, rows, unread)
    for line in lines:
        write_line(line)
    return 0


def _rows(
    arguments: argparse.Namespace, split: SplitOptions, read: ReadOptions, unread: list[str]
) -> Iterator[dict[str, Any]]:
    for document in read_inputs(arguments, split, read, without=arguments.since):
        unread += (one.source for one in document.unread if one.source)
        yield from (linked(block, arguments.link_base).to_row() for block in document.blocks)
        sys.stdout.flush()
        for span in document.skipped:
            # A caller counts on getting their own blocks back, so those never go without a word.
            if arguments.explain or span.start is None:
                logging.getLogger("ranker").warning(_describe(span))


def _write_text(text: str) -> None:
    if sys.stdout.isatty():
        text = "\n".join(map(printable, text.splitlines())) + "\n"
    write(without_surrogates(text).encode())


def _describe(span: Skipped) -> str:
    where = f" of {span.source}" if span.source else ""
    if span.start is not None:
        where += f" (lines {span.line} to {span.end_line}, characters {span.start} to {span.end})"
    return f"skipped {span.id}{where}: {span.reason}"
