"""`--rows` of `ask` and `run`: one decision for each row of a file, written beside it."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from itertools import chain

from ranker.base.errors import InputError
from ranker.batch.deciding import Decided, DecideJob
from ranker.batch.options import JobOptions
from ranker.batch.progress import Progress
from ranker.batch.records import Record, line_records
from ranker.batch.states import from_lines, headings_of, state_records
from ranker.cli import asking, flags, states
from ranker.cli.progress import each_warning_once, progress_bar
from ranker.cli.terminal import piped_input, write
from ranker.decisions.answers import Answer
from ranker.decisions.questions import Question
from ranker.sources.options import ReadOptions
from ranker.sources.walking import existing
from ranker.tables.sheets import check_format, encoded_rows
from ranker.tables.workbooks import is_workbook

# More than this would bury the progress, and each row holds its own.
_ERRORS_SHOWN = 20

_log = logging.getLogger("ranker")


def answer_each(
    arguments: argparse.Namespace, questions: Mapping[str, Question], *, lone: bool
) -> list[Mapping[str, Answer]]:
    """Write every row with its answers, and return those. If any row lacks one, raise InputError after that."""
    options = flags.read(arguments, states.RowOptions)
    ranker = asking.ranker_of(arguments, without=states.UNUSED)
    ranker.answerer().check(questions)
    if options.output is not None:
        check_format(options.output)
        asking.check_output(arguments, options.rows)
    name, is_json, records = _read(arguments.rows, options.column, ranker.settings.read)
    headings = headings_of(records, name, options.column, ranker.settings.read)
    job = JobOptions(column=options.column)
    counted = arguments.estimate
    decider = DecideJob(
        settings=ranker.settings, options=job, dry_run=counted, questions=questions, headings=headings, lone=lone
    )
    done: list[Decided] = []
    if counted:
        list(map(decider.decided, records))
        asking.show(arguments)
    elif options.output is None:
        decider.check_affordable(records)
        rows = (decided.row for decided in _shown(decider.each(records, None), len(records), done))
        # Nothing is printed before the first answer, so that a provider that cannot start leaves no half a table.
        first, form = next(rows), "rows.jsonl" if is_json else "rows.csv"
        for part in encoded_rows(form, decider.layout.headings, chain([first], rows)):
            write(part)
    else:
        made_by = [decider.answerer.decider.model, *((name, one.to_dict()) for name, one in questions.items())]
        progress = Progress(options.output, decider, made_by, restart=options.restart)
        done = _written(decider, records, options.output, progress)
    if failed := sum(decided.error is not None for decided in done):
        raise InputError(f"{failed} of {len(done)} rows have no answer; each one's error column says why")
    return [decided.answers for decided in done if decided.answers]


def _written(decider: DecideJob, records: list[Record], output: str, progress: Progress) -> list[Decided]:
    """Answer the rows that no earlier run did, and write all of them."""

    def publish() -> None:
        left = (decider.failed(record, "the run ended before this row") for record in records[len(done) :])
        progress.publish(b"".join(encoded_rows(output, decider.layout.headings, (d.row for d in (*done, *left)))))
        _log.info("wrote %d rows to %s, %d with answers", len(records), output, sum(not d.error for d in done))

    done: list[Decided] = []
    # SIGTERM unwinds as Ctrl-C does, so that it too leaves the answers so far.
    on_sigterm = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        decider.check_affordable(new := [record for record in records if not progress.get(record)])
        if len(new) < len(records):
            _log.info("resuming: %d of %d rows are done", len(records) - len(new), len(records))
        list(_shown(decider.each(records, progress), len(records), done))
    except BaseException:
        progress.remove(if_empty=True)
        if any(decided.answers for decided in done):
            _log.info("the answers so far are kept; run the same command to resume")
            # A file that is there may be a finished one.
            if not os.path.exists(output):
                publish()
        raise
    finally:
        signal.signal(signal.SIGTERM, on_sigterm)
    publish()
    # Once the faulty rows are mended, only they need to be asked.
    progress.remove(if_empty=not all(decided.answers for decided in done))
    return done


def _read(path: str, column: str | None, options: ReadOptions) -> tuple[str, bool, list[Record]]:
    """Return what messages call the file, whether it holds JSON, and its rows."""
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
