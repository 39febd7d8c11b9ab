"""What `ask` and `run` share: their flags, their states, and the call itself."""

import argparse
import logging
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.cli import asking, flags
from ranker.cli.terminal import piped_input
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, as_text
from ranker.pipeline.options import GROUPS, DecideOptions
from ranker.providers.options import ProviderOptions
from ranker.sources.decoding import decode
from ranker.sources.options import ReadOptions
from ranker.sources.reading import stream_bytes
from splitters.declared import declared, option
from splitters.formats.delimited import delimited_rows, sniffed

READING = ("encoding", "max_document_bytes", "max_json_depth")
#: The flags of a ranking that a decision has no use for. `ask` and `run` have a --top and a --threshold of their own.
UNUSED = declared(*GROUPS).keys() - {*declared(DecideOptions, ProviderOptions), *READING}
UNUSED |= {"window_blocks", "rerank_format"}

_TABLE_NAME = re.compile(r"\S+\.(?:csv|tsv|xlsx?|ods|jsonl)", re.IGNORECASE)

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class RowOptions(Options):
    """A file of states, in place of --state."""

    rows: str | None = option(None, "one decision a row of this CSV, XLSX or JSON Lines file, or of -", metavar="FILE")
    column: str | None = option(None, "the column that is asked about (default: state, text or input)", metavar="NAME")
    output: str | None = option(None, "write the rows here, as .csv, .xlsx or .jsonl", metavar="FILE")
    restart: bool = option(False, "do not use the rows of an earlier, unfinished run")


def configure(parser: flags.Parser, without: Collection[str] = ()) -> None:
    """Add the flags that both commands take."""
    help = "what is asked about; may be repeated (default: standard input)"
    parser.add_argument("--state", action="append", metavar="TEXT", help=help)
    flags.add_options(parser, "rows", RowOptions)
    asking.add_estimate(parser)
    asking.add_settings(parser, without=UNUSED.union(without))
    flags.add_config(parser)


def are_rows(arguments: argparse.Namespace) -> bool:
    """Tell whether the states are rows, or raise InputError if other flags disagree."""
    # A config section may serve both for states and for rows.
    if {"rows", "top"} <= vars(arguments).keys() - (arguments.from_config or ()):
        raise InputError("--top does not apply to --rows; for every score, use ranker run with --output FILE.jsonl")
    if "rows" not in arguments and arguments.from_config is None:
        flags.refuse(flags.keywords(arguments, RowOptions), "is for --rows; pass that, or leave it out")
    if "rows" in arguments and arguments.state:
        raise InputError("--rows takes the place of --state; give one or the other")
    return "rows" in arguments


def decisions(arguments: argparse.Namespace, questions: Mapping[str, Question]) -> list[Decision]:
    """Return one decision a state, with a warning for a state that is probably not what was meant."""
    ranker = asking.ranker_of(arguments, without=UNUSED)
    states = arguments.state
    answerer = ranker.answerer()
    if not states:
        # A mistake is reported before standard input is waited for.
        answerer.answer_each([], questions)
        states = [piped_text("there is no state; pass --state, or pipe the text in", ranker.settings.read)]
        if _is_table(states[0]):
            remedy = "for one answer a row, pass --rows -"
            _log.warning("standard input looks like a table, and all of it is one state; %s", remedy)
    elif name := next(filter(_names_a_file, states), None):
        remedy = "to ask about a file, pipe it in, and for one answer a row, pass it to --rows"
        _log.warning("the state is the name %.200r itself, and no file is read; %s", name, remedy)
    return answerer.answer_each(states, questions)


def typed_options(given: list[Any] | dict[str, Any]) -> list[dict[str, Any]]:
    """Return each option as its name and description, from `name=description` entries or from mappings."""
    if isinstance(given, dict):
        return [{"name": name, "description": description} for name, description in given.items()]
    options = []
    for entry in given:
        if not isinstance(entry, dict):
            name, _, description = as_text(entry).partition("=")
            options.append({"name": name.strip(), "description": description})
        else:
            options += [entry | {"name": as_text(entry["name"])}] if "name" in entry else typed_options(entry)
    return options


def best_first(scores: Mapping[str, float], top: int) -> dict[str, float]:
    """Return the `top` best, or all for 0. Ties keep their order."""
    return dict(sorted(scores.items(), key=lambda pair: -pair[1])[: top or None])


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
