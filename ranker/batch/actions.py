"""What each action of a job does with its records. A worker imports only the modules of its own action."""

from ranker.base.json_values import dumps
from ranker.batch.documents import embedder_for, split_rows
from ranker.batch.job import Job
from ranker.batch.output import Output
from ranker.batch.records import Record
from ranker.batch.rows import Rows
from ranker.sources.reading import check_splitting
from ranker.tables.layout import failed_row


def begin(job: Job, number: int, warm: bool = False) -> Rows:
    """Get this process ready for a shard. With `warm`, make sure that the provider answers."""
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


def rows_of(job: Job, record: Record) -> Rows:
    """Return what a record gives, after `begin`. Whatever is raised is no fault of the record."""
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


def lost(job: Job, record: Record, cause: str) -> Rows:
    """Return the error of a record that killed its worker. A table, or a file of rows, keeps a row for it."""
    if job.action == "decide":
        from ranker.batch.deciding import as_rows, decider_of

        return as_rows(record, decider_of(job).failed(record, cause))
    return Rows([dumps(failed_row(record.place, cause))] if job.action == "table" else [], [record.error_row(cause)])


def end(job: Job) -> None:
    """Raise if the rows that were just made must not be published."""
    if job.action == "rank":
        from ranker.batch.rankings import check_collection

        check_collection(job)


def finish(job: Job, output: Output) -> None:
    """Join a whole job's rows into one spreadsheet, if its action has one."""
    if job.action == "table":
        from ranker.batch import tabling

        tabling.join_results(job, output)
    elif job.action == "decide":
        from ranker.batch import deciding

        deciding.join_results(job, output)
