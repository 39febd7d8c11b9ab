"""Fill a table from files: a record's row for a job's workers, and the rows in one process that can be resumed."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ranker.base.errors import InputError, StorageError
from ranker.base.journal import Journal
from ranker.base.judgment import Usage
from ranker.batch.documents import read_document
from ranker.batch.files import digest
from ranker.batch.job import Job
from ranker.batch.manifest import describe
from ranker.batch.output import SHEET, Output
from ranker.batch.records import Record
from ranker.batch.rows import Rows, blame
from ranker.pipeline.ranker import Ranker
from ranker.providers.spending import Estimate
from ranker.retrieval.memory import Corpus
from ranker.sources.json_text import dumps, loads
from ranker.tables.filling import Json, Table
from ranker.tables.layout import failed_row
from ranker.tables.sheets import encoded

_VERSION = 1
_PROGRESS = Journal("table's progress", "--output", re.compile(r'^\{\s*"version"\s*:\s*\d+\s*,\s*"row'))


def table_of(job: Job, dry_run: Estimate | None = None) -> Table:
    """Return the job's table, or raise InputError if its options do not suit. No model is loaded."""
    ranker = Ranker.of(job.settings, dry_run, one_budget=True)
    return Table(ranker, job.columns, min_answered=job.options.min_answered)


def row_of(table: Table, job: Job, record: Record) -> Json:
    """Return a record's row, which says so if it cannot be read. A provider's failure is raised."""
    if record.fault:
        return failed_row(record.place, record.fault)
    try:
        document = read_document(record, job.settings)
    except Exception as error:
        return failed_row(record.place, blame(record, error))
    name = record.source if record.file else next((block.source for block in document.blocks), None) or record.place
    return table.row(name, Corpus([document], job.settings.split, from_files=True))


def tabled(job: Job, record: Record, dry_run: Estimate | None = None) -> Rows:
    """Return a record's row as a shard holds it. One that failed is among the errors too, to be tried again."""
    row = row_of(table_of(job, dry_run), job, record)
    errors = [record.error_row(row["error"])] if "error" in row else []
    return Rows([dumps(row)], errors, usage=Usage(**row.get("usage", {})))


def join_results(job: Job, output: Output) -> None:
    """Publish a finished job's rows as one spreadsheet."""
    files = (output.read(name) or b"" for _, name in sorted(output.shards("results").items()))
    rows = (loads(line) for content in files for line in content.splitlines())
    with output.publishing(SHEET) as file:
        for part in encoded(SHEET, [column.name for column in job.columns], rows):
            file.write(part)


class Progress:
    """The rows that are done, kept beside the output until it is whole. Each holds until what made it changes."""

    def __init__(self, job: Job, table: Table, output: str) -> None:
        self.path = self.beside(output)
        manifest = describe(job, None, {}, shards=0, records=0)
        self._made_by = digest([manifest.settings, manifest.inputs, job.columns, table.method])
        _PROGRESS.check(self.path)
        self._rows: dict[str, Json] = dict(self._stored())

    @staticmethod
    def beside(output: str) -> str:
        """Return where the progress of an output is kept."""
        folder, name = os.path.split(output)
        return os.path.join(folder, f".{name}.progress")

    def get(self, record: Record) -> Json | None:
        """Return the record's row, if an earlier run made it."""
        return self._rows.get(self._key(record))

    def add(self, record: Record, row: Json) -> None:
        _PROGRESS.append(self.path, dumps({"version": _VERSION, "rowKey": self._key(record), "row": row}) + b"\n")

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            os.remove(self.path)

    def _key(self, record: Record) -> str:
        return digest([self._made_by, record.place, record.file.fingerprint if record.file else record.json])

    def _stored(self) -> Iterator[tuple[str, Json]]:
        try:
            with open(self.path, "rb") as file:
                lines = list(file)
        except OSError as error:
            raise StorageError(f"cannot read {self.path} ({error.strerror}); start over with --restart") from error
        for line in lines:
            try:
                entry: Any = loads(line)
                newer = entry["version"] > _VERSION
            except (InputError, LookupError, TypeError):
                continue  # A run that was killed leaves part of a line, and that row is made again.
            if newer:
                raise InputError(f"{self.path} is in a newer format; upgrade noulrank, or start over with --restart")
            if "rowKey" in entry and "row" in entry:
                yield entry["rowKey"], entry["row"]


def fill(table: Table, job: Job, records: Sequence[Record], progress: Progress | None) -> Iterator[Json]:
    """Yield each record's row, in order. A row that failed is not kept, so that the next run tries it again."""
    for record in records:
        row = progress.get(record) if progress else None
        if row is None:
            row = row_of(table, job, record)
            if progress and "error" not in row:
                progress.add(record, row)
        yield row
