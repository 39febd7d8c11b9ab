"""`--rows` of `ask` and `run`: one decision for each row of a file, written beside it."""

import argparse
import logging
import os
from collections.abc import Iterator, Mapping
from itertools import chain

from ranker.base.errors import InputError
from ranker.base.publishing import check_writable, publish
from ranker.batch.deciding import Decided, RowDecider
from ranker.batch.records import Record, line_records, stream_records
from ranker.batch.states import from_lines, headings_of, state_records
from ranker.cli import estimate, flags
from ranker.cli.deciding_command import RowOptions
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import each_warning_once, piped_input, write
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question
from ranker.pipeline.options import DecideOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.options import ReadOptions
from ranker.sources.walking import existing
from ranker.tables import sheets
from ranker.tables.workbooks import is_workbook

# More than this would bury the progress, and each row holds its own.
_ERRORS_SHOWN = 20

_log = logging.getLogger("ranker")


def decide_rows(
    arguments: argparse.Namespace, options: RowOptions, questions: Mapping[str, Question], *, lone: bool
) -> list[Decision]:
    """Write every row with its answers, and return the decisions. If any row has none, raise InputError after that."""
    keywords, counted = (
        flags.keywords(arguments, DecideOptions, ProviderOptions, ReadOptions),
        estimate.dry_run(arguments),
    )
    ranker, path, output = Ranker.of(keywords, counted), str(options.rows), options.output
    ranker.answerer().check(questions)
    if output is not None:
        sheets.check_format(output)
        files = (keywords.get(name) for name in ("calibration", "log", "record", "recording"))
        given = getattr(arguments, "questions", None)
        check_writable(output, in_use=(path, given if isinstance(given, str) else None, *files))
    name, is_json, records = _read(path, options.column, ranker.settings.read)
    headings = headings_of(records, name, options.column, ranker.settings.read)
    decider = RowDecider(ranker, questions, options.column, headings, lone=lone)
    if counted:
        list(map(decider.decided, records))
        estimate.print_estimate(counted)
        return []
    decider.check_affordable(records)
    done: list[Decided] = []
    rows = (decided.row for decided in _shown(decider.each(records), len(records), done))
    try:
        if output is None:
            # Nothing is printed before the first answer, so that a provider that cannot start leaves no half a table.
            first = next(rows)
            form = "rows.jsonl" if is_json else "rows.csv"
            for part in sheets.encoded_rows(form, decider.layout.headings, chain([first], rows)):
                write(part)
        else:
            list(rows)
    finally:
        # An outage or Ctrl-C must not cost the answers so far.
        if output is not None and (len(done) == len(records) or any(decided.decision for decided in done)):
            left = (decider.failed(record, "the run ended before this row") for record in records[len(done) :])
            whole = (decided.row for decided in (*done, *left))
            publish(output, b"".join(sheets.encoded_rows(output, decider.layout.headings, whole)))
            _log.info("wrote %d rows to %s, %d with answers", len(records), output, sum(not d.error for d in done))
    if failed := sum(decided.decision is None for decided in done):
        raise InputError(f"{failed} of {len(done)} rows have no answer; each one's error column says why")
    return [decided.decision for decided in done if decided.decision]


def _read(path: str, column: str | None, options: ReadOptions) -> tuple[str, bool, list[Record]]:
    """Return what messages call the file, whether it holds JSON, and its rows."""
    if path == "-":
        name = "standard input"
        lines = stream_records(piped_input("there are no rows; pipe them in, or give --rows a file"), name, options)
    elif os.path.isdir(existing(path)):
        raise InputError(f"{path} is a folder; give --rows one file")
    elif is_workbook(path):
        return path, False, list(state_records(path, column, options))
    else:
        name, lines = path, line_records(path, options)
    is_json, records = from_lines(lines, name, column, options)
    return name, is_json, list(records)


def _shown(rows: Iterator[Decided], total: int, done: list[Decided]) -> Iterator[Decided]:
    """Yield each row, having added it to `done` and to the bar."""
    errors = 0
    with each_warning_once(), progress_bar(desc="rows", total=total, unit=" rows", leave=False) as advance:
        for decided in rows:
            done.append(decided)
            if decided.error and (errors := errors + 1) <= _ERRORS_SHOWN:
                _log.warning("%s", decided.error)
            advance(1)
            yield decided
