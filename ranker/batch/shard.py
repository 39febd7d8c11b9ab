"""Run one shard and publish its files. Every executor calls this same function."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

from ranker.base.errors import StorageError
from ranker.base.judgment import Usage
from ranker.batch.documents import embedder_for, split_rows
from ranker.batch.files import digest
from ranker.batch.job import Job
from ranker.batch.output import MANIFEST, Output
from ranker.batch.records import Record, Shard
from ranker.batch.rows import Rows
from ranker.batch.worker import Worker, WorkerLost
from ranker.sources.json_text import dumps
from ranker.sources.reading import check_splitting
from ranker.tables.layout import failed_row

_MOST_WARNINGS = 100


@dataclass(slots=True)
class Outcome:
    """What became of a shard. With a `failure`, nothing was published and a later run tries it again."""

    number: int
    failure: str | None = None
    rows: int = 0
    skipped: int = 0
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)


def run_shard(job: Job, shard: Shard, isolated: bool = False) -> Outcome:
    """Publish a shard's errors and then its results. Running it twice does no harm.

    A ProviderError is worth another attempt, and any other error ends the run. `isolated` is for a shard
    that keeps killing workers: its records run in a child process, and the one to blame becomes an error row.
    """
    output = Output(job.options.output or "", job.options.format)
    if digest([output.read(MANIFEST)]) != job.id:
        raise StorageError(f"a worker does not find this job in {output.location}; every worker must share --output")
    outcome, errors = Outcome(shard.number), []

    def results() -> Iterator[bytes]:
        for rows in _isolated_rows(job, shard) if isolated else _rows(job, shard):
            errors.extend(rows.errors)
            outcome.rows += len(rows.results)
            outcome.skipped += rows.skipped
            outcome.usage += rows.usage
            yield from rows.results

    with _collecting(outcome.warnings), output.publishing(output.name("results", shard.number)) as file:
        if job.options.format == "parquet":
            from ranker.batch.parquet import write_parquet

            write_parquet(file, results(), job.action, embed=job.options.embed)
        else:
            for line in results():
                file.write(line + b"\n")
        if errors:
            with output.publishing(output.name("errors", shard.number)) as errors_file:
                errors_file.write(b"\n".join(errors) + b"\n")
        else:
            # An attempt that was cut short may have left some.
            output.remove([output.name("errors", shard.number)])
    return outcome


def _rows(job: Job, shard: Shard) -> Iterator[Rows]:
    yield _begin(job, shard.number)
    yield from (_rows_of(job, record) for record in shard.records)
    _end(job)


def _isolated_rows(job: Job, shard: Shard) -> Iterator[Rows]:
    child = Worker(job.settings.provider.threads or 1)
    try:
        # The model loads first, because a child that dies of that proves nothing about a record.
        yield child.call(_begin, job, shard.number, True)
        for record in shard.records:
            try:
                yield child.call(_rows_of, job, record)
            except WorkerLost as error:
                yield _lost(job, record, f"{record.place}: {error}")
                child.call(_begin, job, shard.number, True)
        child.call(_end, job)
    finally:
        child.stop()


def _lost(job: Job, record: Record, cause: str) -> Rows:
    """Return the error of a record that killed its worker. A table, or a file of rows, keeps a row for it."""
    if job.action == "decide":
        from ranker.batch.deciding import as_rows, decider_of

        return as_rows(record, decider_of(job).failed(record, cause))
    return Rows([dumps(failed_row(record.place, cause))] if job.action == "table" else [], [record.error_row(cause)])


def _begin(job: Job, number: int, warm: bool = False) -> Rows:
    check_splitting(job.settings.split)
    if job.action == "split":
        if job.options.embed:
            # A model that cannot be had is no fault of a record.
            _ = embedder_for(job.settings).model
        return Rows()
    if job.action == "table":
        if warm:
            from ranker.batch.tabling import table_of

            table_of(job).row("", ["It is ready."])
        return Rows()
    if job.action == "decide":
        if warm:
            from ranker.batch.deciding import decider_of

            decider_of(job).check_provider()
        return Rows()
    # Imported late, so that a worker that only splits does not wait for numpy.
    from ranker.batch.rankings import check_provider, prepare

    left_out = prepare(job)
    if warm:
        check_provider(job)
    # Every worker meets the collection's bad files, and the first shard reports them.
    return Rows() if number else left_out


def _rows_of(job: Job, record: Record) -> Rows:
    if job.action == "table":
        from ranker.batch.tabling import tabled

        return tabled(job, record)
    if job.action == "decide":
        from ranker.batch.deciding import as_rows, decider_of

        return as_rows(record, decider_of(job).decided(record))
    if record.fault:
        return Rows(errors=[record.error_row(record.fault)])
    if job.action == "split":
        return split_rows(record, job.settings, embed=job.options.embed)
    from ranker.batch.rankings import ranked

    return ranked(job, record)


def _end(job: Job) -> None:
    if job.action == "rank":
        from ranker.batch.rankings import check_collection

        check_collection(job)


@contextlib.contextmanager
def _collecting(warnings: list[str]) -> Iterator[None]:
    """Gather the library's warnings, for the process that faces the user to show."""

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if len(warnings) < _MOST_WARNINGS:
                warnings.append(record.getMessage())

    logger, handler = logging.getLogger("ranker"), Collector()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
