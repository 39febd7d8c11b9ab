"""`ranker table`: the same questions over many documents, as a spreadsheet."""

import argparse
import itertools
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.publishing import check_writable, publish
from ranker.batch.options import JobOptions
from ranker.batch.progress import Progress
from ranker.batch.table_inputs import table_files
from ranker.batch.tabling import TableJob
from ranker.cli import estimate, flags
from ranker.cli.pretty import row_lines
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import write, write_line
from ranker.pipeline.options import GROUPS, RankOptions, Settings, not_for
from ranker.providers.options import ProviderOptions
from ranker.sources.options import FETCHING, ReadOptions
from ranker.sources.reading import check_splitting
from ranker.tables import sheets
from ranker.tables.columns import Column, read_columns, valued_names
from ranker.tables.corrections import Corrections
from ranker.tables.filling import Json
from ranker.tables.review_book import check_size
from ranker.tables.saved import NewerTable, is_untouched, saved_rows
from ranker.tables.workbooks import is_workbook
from splitters.declared import option
from splitters.options import SplitOptions

EXAMPLES = """\
examples:
  ranker table questions.txt contracts/ --provider local --output review.xlsx
  ranker table vendor-terms vendors/ --byFolder --provider local --output vendors.xlsx
  ranker table questions.yaml a.pdf b.docx --provider local --model best --format pretty

Run the same command again to resume; corrections in the output are kept. For a cluster, see ranker batch table.
"""

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    output: str | None = option(None, "write the table here, as .csv, .xlsx or .jsonl", metavar="FILE")
    format: str | None = option(
        None, "what to print; without --output, jsonl by default", choices=("jsonl", "csv", "pretty")
    )
    index: str | None = option(None, "take the documents from a stored index", metavar="INDEX")
    by_folder: bool = option(False, "the files in each folder directly under a PATH make one row")
    min_answered: float = option(0.5, "below this, an open question is not stated", metavar="P", least=0, most=1)
    restart: bool = option(False, "do not use the rows of an earlier, unfinished run")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "questions", metavar="QUESTIONS", help="a file of questions, or a set that ranker questions lists"
    )
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders and fsspec URLs; with --index, those of its documents"
    )
    flags.add_options(parser, "output", CommandOptions)
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions, without=FETCHING)
    flags.add_options(parser, "evidence", RankOptions, without=not_for("table"))
    flags.add_options(parser, "provider", ProviderOptions)
    estimate.add_estimate(parser)
    parser.set_defaults(action="table")


def run(arguments: argparse.Namespace) -> int:
    command, counted = CommandOptions(**flags.keywords(arguments, CommandOptions)), estimate.dry_run(arguments)
    settings, output = Settings.from_keywords(flags.keywords(arguments, *GROUPS)), command.output
    columns = read_columns(arguments.questions, settings.read)
    if not arguments.paths and command.index is None:
        raise InputError("a table needs documents; name files or folders, or give --index")
    options = JobOptions(min_answered=command.min_answered, index=command.index, by_folder=command.by_folder)
    job = TableJob(settings=settings, options=options, columns=columns, dry_run=counted).over_index()
    table = job.table
    check_splitting(settings.split)
    own = [arguments.questions, settings.rank.calibration, settings.provider.record, settings.provider.recording]
    if output is not None:
        sheets.check_format(output)
        check_writable(output, in_use=[*own, *arguments.paths])
        own += [output, Progress.beside(output)]
    not_documents = {os.path.realpath(path) for path in own if path}
    files = table_files(job, arguments.paths, lambda name: os.path.realpath(name) in not_documents)
    if not (records := list(job.records(files))):
        raise InputError(f"there are no files to read in {', '.join(arguments.paths):.200}; check the paths")
    if output is not None and output.lower().endswith(".xlsx"):
        check_size(len(records) * len(columns))
    if counted:
        list(job.fill(records, None))
        estimate.print_estimate(counted)
        return 0
    progress = (
        None if output is None else Progress(output, job, [columns, table.model, table.method], restart=command.restart)
    )
    if done := sum(progress.get(record) is not None for record in records) if progress else 0:
        _log.info("resuming: %d of %d rows are done", done, len(records))
    rows: list[Json] = []
    with progress_bar(desc="table", total=len(records), unit=" documents", leave=False) as advance:
        for row in job.fill(records, progress):
            rows.append(row)
            advance(1)
            if "error" in row:
                _log.warning("%s", row["error"])
    failed = sum("error" in row for row in rows)
    if failed == len(rows):
        if progress:
            progress.remove(if_empty=True)
        raise InputError(f"none of the {failed} files could be read; see the warnings for the causes")
    if output is not None and progress:
        rows = _written(output, columns, rows, progress)
        doubtful = sum(bool(cell.get("review")) for row in rows for cell in row["cells"])
        unread = f"; {failed} could not be read" if failed else ""
        _log.info("wrote %d rows to %s, with %d cells that need review%s", len(rows), output, doubtful, unread)
    # Once the unreadable files are mended, only their rows need to be made.
    if progress and not failed:
        progress.remove()
    _print(command.format or ("jsonl" if output is None else None), columns, rows)
    return 0


def _written(output: str, columns: Sequence[Column], rows: list[Json], progress: Progress) -> list[Json]:
    """Write the table with the corrections that the file holds now, and return its rows."""
    names = [column.name for column in columns]
    corrections, holds_more = Corrections([], columns), False
    if os.path.exists(output):
        try:
            corrections = Corrections(saved_rows(output, names), columns)
            # A workbook that another program has saved may hold formulas, comments and sheets.
            holds_more = corrections.are_partial or (is_workbook(output) and not is_untouched(output))
        except NewerTable:
            raise
        except InputError as error:
            _log.warning("no corrections are taken from %s: %s", output, error)
            holds_more = True
    rows = list(corrections.applied(rows))
    content = b"".join(sheets.encoded(output, names, rows, corrections.own, valued_names(columns)))
    if holds_more:
        stem, suffix = os.path.splitext(output)
        earlier, copies = Path(output).read_bytes(), (Path(f"{stem}.earlier-{n}{suffix}") for n in itertools.count(1))
        publish(copy := next(one for one in copies if not one.exists() or one.read_bytes() == earlier), earlier)
        _log.info("%s as it was is kept as %s", output, copy)
    progress.publish(content)
    if corrections.count:
        _log.info("kept the reviewer's answer in %d cells", corrections.count)
    return rows


def _print(format: str | None, columns: Sequence[Column], rows: list[Json]) -> None:
    if format == "pretty":
        for row in rows:
            for line in row_lines(row):
                write_line(line)
    elif format is not None:
        for part in sheets.encoded(f"table.{format}", [one.name for one in columns], rows, (), valued_names(columns)):
            write(part)
