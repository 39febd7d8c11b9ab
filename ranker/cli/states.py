"""Get the states of `ask` and `run`, and warn of one that is probably not what was meant."""

import argparse
import logging
import os
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from ranker.cli import flags
from ranker.cli.terminal import piped_input
from ranker.sources.decoding import decode
from ranker.sources.options import ReadOptions
from ranker.sources.reading import stream_bytes
from splitters.formats.delimited import delimited_rows, sniffed

_log = logging.getLogger("ranker")

_TABLE_NAME = re.compile(r"\S+\.(?:csv|tsv|xlsx?|ods|jsonl)", re.IGNORECASE)


def read_states(arguments: argparse.Namespace, check: Callable[[], object]) -> list[Any]:
    """Return the states that were given, or else that on standard input, which is waited for only after `check`."""
    if arguments.state:
        if name := next(filter(_names_a_file, arguments.state), None):
            _log.warning(
                "the state is the name %.200r itself, and no file is read; to ask about a file, pipe it in, "
                "and for one answer a row, pass it to --rows",
                name,
            )
        return list(arguments.state)
    check()
    text = piped_text(
        "there is no state; pass --state, or pipe the text in", ReadOptions(**flags.keywords(arguments, ReadOptions))
    )
    if _is_table(text):
        _log.warning(
            "standard input looks like a table, and all of it is one state; for one answer a row, pass --rows -"
        )
    return [text]


def piped_text(complaint: str, options: ReadOptions) -> str:
    """Return the text on standard input. Without its last line end, it is the same as one given by a flag."""
    data = stream_bytes(piped_input(complaint), "standard input", options)
    return decode(data, "standard input", options.encoding).rstrip("\r\n")


def _names_a_file(state: object) -> bool:
    return isinstance(state, str) and len(state) < 4096 and bool(os.path.isfile(state) or _TABLE_NAME.fullmatch(state))


def _is_table(text: str) -> bool:
    """Tell whether the text opens with a header, perhaps under a title, and two or more rows as wide as it."""
    start, delimiter = sniffed(text)
    rows = list(islice(delimited_rows(text, start, len(text), delimiter), 20))
    for number, header in enumerate(rows[:3]):
        names, body = header.cells[1:], rows[number + 1 :]
        # Prose has a space after its commas, and indented JSON has nothing after them.
        is_named = all(0 < len(name) <= 60 for name in names) and f"{delimiter} " not in text[header.start : header.end]
        if names and is_named and len(body) > 1 and all(len(row.cells) == len(header.cells) for row in body):
            return True
    return False
