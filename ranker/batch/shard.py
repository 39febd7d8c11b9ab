"""Run one shard and publish its files. Every executor calls this same function."""

import logging
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ranker.base.errors import StorageError
from ranker.base.notices import hearing
from ranker.batch.files import digest
from ranker.batch.job import Job, Rows, Tally
from ranker.batch.output import MANIFEST, Output
from ranker.batch.records import Shard
from ranker.batch.worker import Worker, WorkerLost
from ranker.sources.reading import check_splitting

_MOST_WARNINGS = 100


@dataclass(slots=True)
class Outcome(Tally):
    """What a published shard gave, and the library's warnings, for the process that faces the user to show."""

    warnings: list[str] = field(default_factory=list)

    def note(self, record: logging.LogRecord) -> bool:
        """Keep a message, which the worker then need not print too."""
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(record.getMessage())
        return False


def run_shard(job: Job, shard: Shard, isolated: bool = False) -> Outcome:
    """Publish a shard's errors and then its results. Running it twice does no harm.

    A ProviderError is worth another attempt, and any other error ends the run. `isolated` is for a shard
    that keeps killing workers: its records run in a child process, and the one to blame becomes an error row.
    """
    output = Output(job.options.output or "", job.options.format)
    if digest([output.read(MANIFEST)]) != job.id:
        raise StorageError(f"a worker does not find this job in {output.location}; every worker must share --output")
    outcome = Outcome()
    errors: list[bytes] = []

    def results() -> Iterator[bytes]:
        for rows in _rows(job, shard, isolated):
            outcome.add(rows)
            errors.extend(rows.errors)
            yield from rows.results

    with hearing(outcome.note), output.publishing(output.name("results", shard.number)) as file:
        if job.options.format == "parquet":
            from ranker.batch.parquet import write_parquet

            write_parquet(file, results(), job.action, embed=job.options.embed)
        else:
            for line in results():
                file.write(line + b"\n")
        if errors:
            output.write(output.name("errors", shard.number), [b"\n".join(errors), b"\n"])
        else:
            # An attempt that was cut short may have left some.
            output.remove([output.name("errors", shard.number)])
    return outcome


def _rows(job: Job, shard: Shard, isolated: bool) -> Iterator[Rows]:
    child = Worker(job.settings.provider.threads or 1) if isolated else None
    call: Callable[..., Any] = child.call if child else operator.call
    try:
        yield call(_begin, job, shard.number, isolated)
        for record in shard.records:
            try:
                yield call(job.rows, record)
            except WorkerLost as error:
                yield job.failed_rows(record, f"{record.place}: {error}")
                call(_begin, job, shard.number, isolated)
        call(job.end)
    finally:
        if child:
            child.stop()


def _begin(job: Job, number: int, isolated: bool) -> Rows:
    check_splitting(job.settings.split)
    rows = job.begin(number)
    if isolated:
        # The model loads first, because a child that dies of that proves nothing about a record.
        job.check_provider()
    return rows
