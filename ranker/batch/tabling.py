"""Fill a table from files: a record's row for a job's workers, and the rows in one process that can be resumed."""

import io
from collections.abc import Iterator, Sequence

from ranker.base.json_values import dumps, loads
from ranker.base.judgment import Usage
from ranker.batch.job import Job
from ranker.batch.output import SHEET, Output
from ranker.batch.progress import Progress
from ranker.batch.records import Record
from ranker.batch.rows import Rows
from ranker.batch.table_inputs import read_documents
from ranker.pipeline.ranker import Ranker
from ranker.providers.spending import Estimate
from ranker.retrieval.memory import Corpus
from ranker.sources.options import ReadOptions
from ranker.sources.records import stream_lines
from ranker.tables import layout
from ranker.tables.columns import valued_names
from ranker.tables.corrections import Corrections
from ranker.tables.filling import Json, Table
from ranker.tables.layout import failed_row
from ranker.tables.saved import in_lines
from ranker.tables.sheets import encoded


def table_of(job: Job, dry_run: Estimate | None = None) -> Table:
    """Return the job's table, or raise InputError if its options do not suit. No model is loaded."""
    ranker = Ranker.of(job.settings, dry_run, one_budget=True)
    return Table(ranker, job.columns, min_answered=job.options.min_answered)


def row_of(table: Table, job: Job, record: Record) -> Json:
    """Return a record's row, which says so if it cannot be read. A provider's failure is raised."""
    if record.fault:
        return failed_row(record.place, record.fault)
    documents = read_documents(job, record)
    blocks = [block for document in documents for block in document.blocks]
    name = record.source if record.file else next((block.source for block in blocks), None) or record.place
    if not blocks:
        return failed_row(name, "\n".join(one.reason for document in documents for one in document.unread))
    row = table.row(name, Corpus(documents, job.settings.split, from_files=True))
    parts = record.file.parts if record.file else ()
    text = layout.mark(*(layout.words(block.text) for block in blocks))
    for cell in row["cells"]:
        cell |= {"inFolder": True} if parts else {}
        cell["digest"] = layout.digest(
            cell["name"], cell, cell["quote"], cell.get("value"), layout.mark(cell["question"], text)
        )
    return row | ({"files": [part.name for part in parts]} if parts else {})


def tabled(job: Job, record: Record, dry_run: Estimate | None = None) -> Rows:
    """Return a record's row as a shard holds it. One that failed is among the errors too, to be tried again."""
    row = row_of(table_of(job, dry_run), job, record)
    errors = [record.error_row(row["error"])] if "error" in row else []
    return Rows([dumps(row)], errors, usage=Usage(**row.get("usage", {})))


def join_results(job: Job, output: Output) -> None:
    """Publish a finished job's rows as one spreadsheet."""
    files = (output.read(name) or b"" for _, name in sorted(output.shards("results").items()))
    rows = (loads(line) for content in files for line in content.splitlines())
    names, earlier = [column.name for column in job.columns], output.read(SHEET) or b""
    lines = list(stream_lines(io.BytesIO(earlier), SHEET, ReadOptions()))
    corrections = Corrections(in_lines(lines, f"{output.location}/{SHEET}", names), job.columns)
    with output.publishing(SHEET) as file:
        for part in encoded(SHEET, names, corrections.applied(rows), corrections.own, valued_names(job.columns)):
            file.write(part)


def fill(table: Table, job: Job, records: Sequence[Record], progress: Progress | None) -> Iterator[Json]:
    """Yield each record's row, in order. A row that failed is not kept, so that the next run tries it again."""
    for record in records:
        row = progress.get(record) if progress else None
        if row is None:
            row = row_of(table, job, record)
            if progress and "error" not in row:
                progress.add(record, row)
        yield row
