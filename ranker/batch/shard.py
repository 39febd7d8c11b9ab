"""Run one shard and publish its files. Every executor calls this same function."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

from ranker.base.errors import StorageError
from ranker.base.judgment import Usage
from ranker.batch import actions
from ranker.batch.files import digest
from ranker.batch.job import Job
from ranker.batch.output import MANIFEST, Output
from ranker.batch.records import Shard
from ranker.batch.rows import Rows
from ranker.batch.worker import Worker, WorkerLost
from splitters.block import Unread

_MOST_WARNINGS = 100


@dataclass(slots=True)
class Outcome:
    """What became of a shard. With a `failure`, nothing was published and a later run tries it again."""

    number: int
    failure: str | None = None
    rows: int = 0
    skipped: int = 0
    usage: Usage = field(default_factory=Usage)
    unread: list[Unread] = field(default_factory=list)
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
            outcome.unread += rows.unread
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
    yield actions.begin(job, shard.number)
    yield from (actions.rows_of(job, record) for record in shard.records)
    actions.end(job)


def _isolated_rows(job: Job, shard: Shard) -> Iterator[Rows]:
    child = Worker(job.settings.provider.threads or 1)
    try:
        # The model loads first, because a child that dies of that proves nothing about a record.
        yield child.call(actions.begin, job, shard.number, True)
        for record in shard.records:
            try:
                yield child.call(actions.rows_of, job, record)
            except WorkerLost as error:
                yield actions.lost(job, record, f"{record.place}: {error}")
                child.call(actions.begin, job, shard.number, True)
        child.call(actions.end, job)
    finally:
        child.stop()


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
