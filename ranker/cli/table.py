"""`ranker table`: the same questions over many documents, as a spreadsheet."""

import argparse
import itertools
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from ranker.base.errors import InputError
from ranker.base.publishing import publish
from ranker.batch.options import JobOptions
from ranker.batch.progress import Progress
from ranker.batch.table_inputs import table_files
from ranker.batch.tabling import TableJob
from ranker.cli import asking, flags, pretty
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import write, write_lines
from ranker.pipeline.options import Settings, not_for
from ranker.sources.options import FETCHING
from ranker.sources.reading import check_splitting
from ranker.tables import sheets
from ranker.tables.columns import Column, read_columns, valued_names
from ranker.tables.corrections import Corrections
from ranker.tables.filling import Json
from ranker.tables.review_book import check_size
from ranker.tables.saved import NewerTable, is_untouched, saved_rows
from ranker.tables.workbooks import is_workbook

EXAMPLES = """\
examples:
  ranker table questions.txt contracts/ --provider local --output review.xlsx
  ranker table vendor-terms vendors/ --byFolder --provider local --output vendors.xlsx
  ranker table questions.yaml a.pdf b.docx --provider local --model best --format pretty

Run the same command again to resume; corrections in the output are kept. For a cluster, see ranker batch table.
"""

_log = logging.getLogger("ranker")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("questions", metavar="QUESTIONS", help="a file of questions, or a set of ranker questions")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders and fsspec URLs, or some of --index")
    parser.add_argument("--output", metavar="FILE", help="write the table here, as .csv, .xlsx or .jsonl")
    parser.add_argument("--format", choices=("jsonl", "csv", "pretty"), help="what to print; jsonl without --output")
    parser.add_argument("--index", metavar="INDEX", help="take the documents from a stored index")
    parser.add_argument("--restart", action="store_true", help="do not use the rows of an earlier, unfinished run")
    help = "the files in each folder directly under a PATH make one row"
    flags.add_flag(parser, "by_folder", action="store_true", help=help)
    help = "below this, an open question is not stated (default: 0.5)"
    flags.add_flag(parser, "min_answered", type=float, default=0.5, metavar="P", help=help)
    asking.add_estimate(parser)
    asking.add_settings(parser, without={*FETCHING, *not_for("table")})
    parser.set_defaults(action="table")


def run(arguments: argparse.Namespace) -> None:
    options = JobOptions(min_answered=arguments.min_answered, index=arguments.index, by_folder=arguments.by_folder)
    settings, output = Settings.from_keywords(asking.settings(arguments)), arguments.output
    columns = read_columns(arguments.questions, settings.read)
    if not arguments.paths and options.index is None:
        raise InputError("a table needs documents; name files or folders, or give --index")
    job = TableJob(settings=settings, options=options, columns=columns, dry_run=arguments.estimate).over_index()
    made_by = [columns, job.table.model, job.table.method]
    check_splitting(settings.split)
    own = [arguments.questions, settings.rank.calibration, settings.provider.record, settings.provider.recording]
    if output is not None:
        sheets.check_format(output)
        asking.check_output(arguments, *arguments.paths)
        own += [output, Progress.beside(output)]
    not_documents = {os.path.realpath(path) for path in own if path}
    files = table_files(job, arguments.paths, lambda name: os.path.realpath(name) in not_documents)
    if not (records := list(job.records(files))):
        raise InputError(f"there are no files to read in {', '.join(arguments.paths):.200}; check the paths")
    if output is not None and output.lower().endswith(".xlsx"):
        check_size(len(records) * len(columns))
    if arguments.estimate:
        list(job.fill(records, None))
        asking.show(arguments)
        return
    progress = None
    if output is not None:
        progress = Progress(output, job, made_by, restart=arguments.restart)
        if done := sum(progress.get(record) is not None for record in records):
            _log.info("resuming: %d of %d rows are done", done, len(records))
    rows: list[Json] = []
    with progress_bar(desc="table", total=len(records), unit=" documents", leave=False) as advance:
        for row in job.fill(records, progress):
            rows.append(row)
            advance(1)
            if "error" in row:
                _log.warning("%s", row["error"])
    if (failed := sum("error" in row for row in rows)) == len(rows):
        if progress:
            progress.remove(if_empty=True)
        raise InputError(f"none of the {failed} files could be read; see the warnings for the causes")
    if progress:
        rows = _written(output, columns, rows, progress)
        doubtful = sum(bool(cell.get("review")) for row in rows for cell in row["cells"])
        unread = f"; {failed} could not be read" if failed else ""
        _log.info("wrote %s; rows: %d, cells that need review: %d%s", output, len(rows), doubtful, unread)
        # Once the unreadable files are mended, only their rows need to be made.
        if not failed:
            progress.remove()
    if arguments.format == "pretty":
        write_lines(line for row in rows for line in pretty.row_lines(row))
    elif arguments.format or output is None:
        name, names = f"table.{arguments.format or 'jsonl'}", [column.name for column in columns]
        write(b"".join(sheets.encoded(name, names, rows, (), valued_names(columns))))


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
