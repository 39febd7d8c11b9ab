"""`--rows` of `ask` and `run`: one decision for each row of a file, written beside it."""

import argparse
import contextlib
import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.publishing import check_writable
from ranker.cli import estimate, flags
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import each_warning_once, piped_input, write
from ranker.decisions.answers import Answer
from ranker.decisions.questions import Question
from ranker.pipeline.options import DecideOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.options import ReadOptions
from ranker.sources.walking import existing
from splitters.declared import flag, option

# A command for one state does not wait for what reads and writes rows.
if TYPE_CHECKING:
    from ranker.batch.deciding import Decided, DecideJob
    from ranker.batch.progress import Progress
    from ranker.batch.records import Record

# More than this would bury the progress, and each row holds its own.
_ERRORS_SHOWN = 20

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class RowOptions(Options):
    """A file of states, in place of --state."""

    rows: str | None = option(
        None, "one decision a row of this CSV, XLSX or JSON Lines file; - reads standard input", metavar="FILE"
    )
    column: str | None = option(None, "the column that is asked about (default: state, text or input)", metavar="NAME")
    output: str | None = option(None, "write the rows here, as .csv, .xlsx or .jsonl", metavar="FILE")
    restart: bool = option(False, "do not use the rows of an earlier, unfinished run")


def check_top(arguments: argparse.Namespace) -> None:
    """Refuse --top beside --rows. Call it before a config file, whose section may serve both, is applied."""
    if "rows" in arguments and "top" in arguments:
        raise InputError("--top does not apply to --rows; for every score, use ranker run with --output FILE.jsonl")


def are_given(arguments: argparse.Namespace) -> bool:
    """Tell whether the states are rows, or raise InputError if other flags disagree."""
    given = flags.keywords(arguments, RowOptions)
    # A config section may hold these for the times when --rows is given.
    if given and "rows" not in given and arguments.config is None and arguments.config_file is None:
        raise InputError(f"{flag(next(iter(given)))} is for --rows; pass that, or leave it out")
    if "rows" in given and arguments.state:
        raise InputError("--rows takes the place of --state; give one or the other")
    return "rows" in given


def answer_each(
    arguments: argparse.Namespace, questions: Mapping[str, Question], *, lone: bool
) -> list[Mapping[str, Answer]]:
    """Write every row with its answers, and return those. If any row lacks one, raise InputError after that."""
    from ranker.batch.deciding import DecideJob
    from ranker.batch.options import JobOptions
    from ranker.batch.progress import Progress
    from ranker.batch.states import headings_of
    from ranker.tables import sheets

    options = RowOptions(**flags.keywords(arguments, RowOptions))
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
    asked = JobOptions(column=options.column)
    decider = DecideJob(
        settings=ranker.settings, options=asked, dry_run=counted, questions=questions, headings=headings, lone=lone
    )
    if counted:
        list(map(decider.decided, records))
        estimate.print_estimate(counted)
        return []
    if output is None:
        decider.check_affordable(records)
        done: list[Decided] = []
        rows = (decided.row for decided in _shown(decider.each(records, None), len(records), done))
        # Nothing is printed before the first answer, so that a provider that cannot start leaves no half a table.
        first, form = next(rows), "rows.jsonl" if is_json else "rows.csv"
        for part in sheets.encoded_rows(form, decider.layout.headings, chain([first], rows)):
            write(part)
    else:
        made_by = [decider.answerer.decider.model, *((name, one.to_dict()) for name, one in questions.items())]
        done = _written(decider, records, output, Progress(output, decider, made_by, restart=options.restart))
    if failed := sum(decided.error is not None for decided in done):
        raise InputError(f"{failed} of {len(done)} rows have no answer; each one's error column says why")
    return [decided.answers for decided in done if decided.answers]


def _written(decider: "DecideJob", records: list["Record"], output: str, progress: "Progress") -> list["Decided"]:
    """Answer the rows that no earlier run did, and write all of them."""
    from ranker.tables.sheets import encoded_rows

    def publish() -> None:
        left = (decider.failed(record, "the run ended before this row") for record in records[len(done) :])
        progress.publish(b"".join(encoded_rows(output, decider.layout.headings, (d.row for d in (*done, *left)))))
        _log.info("wrote %d rows to %s, %d with answers", len(records), output, sum(not d.error for d in done))

    done: list[Decided] = []
    try:
        decider.check_affordable(new := [record for record in records if not progress.get(record)])
        if len(new) < len(records):
            _log.info("resuming: %d of %d rows are done", len(records) - len(new), len(records))
        with _unwinding_on_sigterm():
            list(_shown(decider.each(records, progress), len(records), done))
    except BaseException:
        progress.remove(if_empty=True)
        if any(decided.answers for decided in done):
            _log.info("the answers so far are kept; run the same command to resume")
            # A file that is there may be a finished one.
            if not os.path.exists(output):
                publish()
        raise
    publish()
    # Once the faulty rows are mended, only they need to be asked.
    progress.remove(if_empty=not all(decided.answers for decided in done))
    return done


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _read(path: str, column: str | None, options: ReadOptions) -> tuple[str, bool, list["Record"]]:
    """Return what messages call the file, whether it holds JSON, and its rows."""
    from ranker.batch.records import line_records
    from ranker.batch.states import from_lines, state_records
    from ranker.tables.workbooks import is_workbook

    if path == "-":
        name = "standard input"
        lines = line_records(name, options, piped_input("there are no rows; pipe them in, or give --rows a file"))
    elif os.path.isdir(existing(path)):
        raise InputError(f"{path} is a folder; give --rows one file")
    elif is_workbook(path):
        return path, False, list(state_records(path, column, options))
    else:
        name, lines = path, line_records(path, options)
    is_json, records = from_lines(lines, name, column, options)
    return name, is_json, list(records)


def _shown(rows: Iterator["Decided"], total: int, done: list["Decided"]) -> Iterator["Decided"]:
    """Yield each row, having added it to `done` and to the bar."""
    errors = 0
    with each_warning_once(), progress_bar(desc="rows", total=total, unit=" rows", leave=False) as advance:
        for decided in rows:
            done.append(decided)
            if decided.error and (errors := errors + 1) <= _ERRORS_SHOWN:
                _log.warning("%s", decided.error)
            advance(1)
            yield decided
