"""`ranker table`: the same questions over many documents, as a spreadsheet."""

import argparse
import logging
import os
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.publishing import check_writable
from ranker.batch.documents import document_records
from ranker.batch.files import list_files
from ranker.batch.job import Job
from ranker.batch.options import JobOptions
from ranker.batch.progress import Progress
from ranker.batch.tabling import fill, table_of
from ranker.cli import estimate, flags
from ranker.cli.pretty import row_lines
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import write, write_line
from ranker.pipeline.options import GROUPS, RankOptions, Settings
from ranker.providers.options import ProviderOptions
from ranker.sources.options import FETCHING, ReadOptions
from ranker.sources.reading import check_splitting
from ranker.tables import sheets
from ranker.tables.columns import read_columns
from ranker.tables.filling import NO_PART_IN_A_TABLE, Json
from splitters.declared import option
from splitters.options import SplitOptions

EXAMPLES = """\
examples:
  ranker table questions.txt contracts/ --provider local --output review.xlsx
  ranker table questions.yaml a.pdf b.docx --provider local --model best --format pretty

Run the same command again to resume. For a cluster, see ranker batch table.
"""

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    output: str | None = option(None, "write the table here, as .csv, .xlsx or .jsonl", metavar="FILE")
    format: str | None = option(
        None, "what to print; without --output, jsonl by default", choices=("jsonl", "csv", "pretty")
    )
    min_answered: float = option(0.5, "below this, an open question is not stated", metavar="P", least=0, most=1)
    restart: bool = option(False, "do not use the rows of an earlier, unfinished run")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "questions", metavar="QUESTIONS", help="a file of questions, or a set that ranker questions lists"
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, folders and fsspec URLs")
    flags.add_options(parser, "output", CommandOptions)
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions, without=FETCHING)
    flags.add_options(parser, "evidence", RankOptions, without=NO_PART_IN_A_TABLE)
    flags.add_options(parser, "provider", ProviderOptions)
    estimate.add_estimate(parser)
    parser.set_defaults(action="table")


def run(arguments: argparse.Namespace) -> int:
    command, counted = CommandOptions(**flags.keywords(arguments, CommandOptions)), estimate.dry_run(arguments)
    settings, output = Settings.from_keywords(flags.keywords(arguments, *GROUPS)), command.output
    columns = read_columns(arguments.questions, settings.read)
    job = Job(action="table", settings=settings, options=JobOptions(min_answered=command.min_answered), columns=columns)
    table, names = table_of(job, counted), [column.name for column in columns]
    check_splitting(settings.split)
    own = [arguments.questions, settings.rank.calibration, settings.provider.record, settings.provider.recording]
    if output is not None:
        sheets.check_format(output)
        check_writable(output, in_use=[*own, *arguments.paths])
        own += [output, Progress.beside(output)]
    not_documents = {os.path.realpath(path) for path in own if path}
    files = list_files(arguments.paths, settings.read, lambda name: os.path.realpath(name) in not_documents)
    if not (records := list(document_records(files, settings))):
        raise InputError(f"there are no files to read in {', '.join(arguments.paths):.200}; check the paths")
    if counted:
        list(fill(table, job, records, None))
        estimate.print_estimate(counted)
        return 0
    progress = (
        None if output is None else Progress(output, job, [columns, table.model, table.method], restart=command.restart)
    )
    if done := sum(progress.get(record) is not None for record in records) if progress else 0:
        _log.info("resuming: %d of %d rows are done", done, len(records))
    rows: list[Json] = []
    with progress_bar(desc="table", total=len(records), unit=" documents", leave=False) as advance:
        for row in fill(table, job, records, progress):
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
        progress.publish(b"".join(sheets.encoded(output, names, rows)))
        _log.info("wrote %d rows to %s%s", len(rows), output, f"; {failed} could not be read" if failed else "")
    # Once the unreadable files are mended, only their rows need to be made.
    if progress and not failed:
        progress.remove()
    _print(command.format or ("jsonl" if output is None else None), names, rows)
    return 0


def _print(format: str | None, names: list[str], rows: list[Json]) -> None:
    if format == "pretty":
        for row in rows:
            for line in row_lines(row):
                write_line(line)
    elif format is not None:
        for part in sheets.encoded(f"table.{format}", names, rows):
            write(part)
