"""Check a job, and read its input once to learn its shards and fingerprints. Nothing is written."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ranker.base.errors import InputError, RankerError
from ranker.base.json_values import dumps
from ranker.batch.documents import document_records, embedder_for
from ranker.batch.files import File, changed, digest, list_files, require_file_or_folder
from ranker.batch.job import Action, Job
from ranker.batch.locations import file_system, local_path, named
from ranker.batch.manifest import Manifest, describe, read_manifest
from ranker.batch.options import JobOptions
from ranker.batch.output import MANIFEST, Output
from ranker.batch.questions import brings_source, question_records
from ranker.batch.records import Record, Shard, pack
from ranker.batch.table_inputs import table_files, table_records
from ranker.decisions.documents import json_or_file
from ranker.decisions.questions import read_questions
from ranker.pipeline.options import Settings
from ranker.pipeline.ranker import Ranker
from ranker.sources.reading import check_splitting
from ranker.sources.skipping import Skips
from ranker.tables.columns import Column, read_columns

_SHARD_SIZES = {"split": 500, "table": 5, "decide": 100}


@dataclass(frozen=True, slots=True)
class Plan:
    """A job that is ready to run."""

    job: Job
    manifest: Manifest
    output: Output
    #: For each shard: its fingerprint, and its share of the work, in records or in bytes to split.
    fingerprints: Sequence[str]
    weights: Sequence[int]
    read_shards: Callable[[], Iterator[Shard]]

    def shards(self, *, without: Container[int] = ()) -> Iterator[Shard]:
        """Read the input again, one shard at a time. If it has changed since the plan, raise StorageError."""
        found = self.read_shards()
        for number, fingerprint in enumerate(self.fingerprints):
            shard = next(found, None)
            if shard is None or shard.fingerprint() != fingerprint:
                raise changed(shard.records[0].source if shard else "the input")
            if number not in without:
                yield shard


def plan_job(
    action: Action,
    paths: Sequence[str],
    settings: Settings,
    options: JobOptions,
    progress: Callable[[int], object],
    *,
    resuming: bool = True,
    by_etag: bool = False,
    every_file: bool = True,
) -> Plan:
    """Return the plan, or raise InputError. `progress` is called with the size of each piece of input read.

    A job that an earlier release began goes on with its own view of the input, which the last two arguments give.
    """
    paths, options = (
        list(map(named, paths)),
        dataclasses.replace(options, questions=options.questions and named(options.questions)),
    )
    _check(action, paths, options)
    output = Output(options.output or "", options.format)
    job, model, method = Job(action=action, settings=settings, options=options), None, None
    if options.index is not None:
        job = job.over_index()
    if action == "rank":
        scorer = Ranker.of(job.settings).scorer("locate" if options.locate else "rank")
        model, method = scorer.model, scorer.traits.method
    elif action == "table":
        from ranker.batch.tabling import table_of

        job = dataclasses.replace(job, columns=read_columns(local_path(options.questions or "") or "", settings.read))
        table = table_of(job)
        model, method = table.model, table.method
    elif action == "decide":
        from ranker.batch.deciding import decider_of

        job = _with_rows(job, paths)
        model = decider_of(job).answerer.decider.model
    elif options.embed:
        embedder = embedder_for(settings)
        model = f"{embedder.spec.name}@{embedder.fingerprint or embedder.spec.revision}"
        model += f", version {embedder.version}" if embedder.version > 1 else ""
    check_splitting(job.settings.split)
    # Rows are streamed and known by their content, so their files have no limit and need no fingerprint.
    files, listed = ([File(path) for path in paths], ()) if action == "decide" else ([], paths)

    skips = Skips()

    def unwanted(name: str) -> bool:
        return output.owns(name) or _same(name, options.questions)

    if action == "table" and every_file:
        found: Iterable[File] = table_files(job, paths, unwanted)
    else:
        found = list_files(listed, settings.read, unwanted, by_etag=by_etag, skips=skips)
    for file in found:
        files.append(file)
        progress(file.size_bytes)
    if paths and not files:
        raise InputError(f"there are no files to read in {', '.join(paths):.200}; check the paths and --include")
    unread = tuple(one for path, one in skips.unread().items() if not unwanted(path.as_posix()))
    job = dataclasses.replace(job, files=tuple(files) if action == "rank" else (), unread=unread)
    size = options.shard_size or _SHARD_SIZES.get(action) or (100 if settings.provider.provider == "bm25" else 20)
    job = dataclasses.replace(job, options=dataclasses.replace(options, shard_size=size))

    def read_shards() -> Iterator[Shard]:
        return pack(_records(job, files), size, options.shard_bytes)

    fingerprints, weights, records = [], [], 0
    for shard in read_shards():
        fingerprints.append(shard.fingerprint())
        weights.append(len(shard.records) if action != "split" else sum(one.size_bytes for one in shard.records))
        records += len(shard.records)
        progress(sum(len(record.json or "") for record in shard.records))
    inputs = {{"rank": "questions", "decide": "rows"}.get(action, "documents"): digest(fingerprints)}
    if action == "rank":
        _check_questions(job, records)
        inputs["collection"] = job.index_fingerprint or digest(part for f in files for part in (f.name, f.fingerprint))
    elif action == "table":
        inputs["questions"] = digest(job.columns if every_file else map(_as_first_released, job.columns))
    elif action == "decide":
        inputs["questions"] = digest(dumps([name, question.to_dict()]) for name, question in job.questions)
    manifest = describe(job, model, inputs, shards=len(fingerprints), records=records, method=method)
    stored = _stored(output) if resuming and every_file and not by_etag else None
    has_etags = any(file.etag for file in files)
    if stored and stored.inputs != manifest.inputs and (has_etags or "byFolder" not in stored.settings):
        by_etag = has_etags and action != "table"
        earlier = plan_job(action, paths, settings, options, progress, by_etag=by_etag, every_file=False)
        if earlier.manifest.inputs == stored.inputs:
            return earlier
    return Plan(job, manifest, output, fingerprints, weights, read_shards)


def _as_first_released(column: Column) -> str:
    kind = "verdict" if column.kind == "verdict" else "answer"
    return f"Column(name={column.name!r}, question={column.question!r}, kind={kind!r})"


def _stored(output: Output) -> Manifest | None:
    """Return the manifest of the job that the output holds. What is wrong with it is said when it is run."""
    with contextlib.suppress(RankerError):
        return read_manifest(output.read(MANIFEST) or b"", MANIFEST)
    return None


def _check(action: Action, paths: Sequence[str], options: JobOptions) -> None:
    if not options.output:
        raise InputError("a job needs a folder for its results; pass --output DIR")
    if action != "table" and options.min_answered != JobOptions().min_answered:
        raise InputError("--minAnswered is for batch table; leave it out")
    if action != "table" and options.by_folder:
        raise InputError("--byFolder is for batch table; leave it out")
    if action != "decide" and options.column is not None:
        raise InputError("--column is for batch decide; leave it out")
    if action == "decide":
        if options.questions is None or not paths:
            raise InputError("batch decide needs rows and questions; run ranker batch decide FILE --questions FILE")
        if options.index is not None or options.locate or options.embed or options.format != "jsonl":
            raise InputError("--index, --locate, --embed and --format are not for batch decide; leave them out")
        for location in paths:
            _check_rows_file(location)
    elif action == "table":
        if options.questions is None or not (paths or options.index):
            raise InputError("a table needs questions and documents; run ranker batch table QUESTIONS PATH…")
        if local_path(options.questions) is None:
            raise InputError("a table's questions are read from a file, not a URL; copy it here")
        if options.locate or options.embed or options.format != "jsonl":
            raise InputError("--locate, --embed and --format are not for batch table; leave them out")
    elif action == "split":
        if not paths:
            raise InputError("there is nothing to split; name files, folders or URLs")
        if options.questions is not None or options.index is not None or options.locate:
            raise InputError("--questions, --index and --locate are for batch rank; leave them out")
    elif options.embed:
        raise InputError("--embed is for batch split; leave it out")
    elif options.questions is None:
        raise InputError("batch rank needs questions; pass --questions FILE")
    elif paths and options.index is not None:
        raise InputError("--index takes the place of paths; give one or the other")
    elif (path := local_path(options.questions)) is None:
        file_system(options.questions)
    else:
        require_file_or_folder(path)
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder; pass one file to --questions")


def _check_rows_file(location: str) -> None:
    if (path := local_path(location)) is None:
        file_system(location)
        if location.lower().endswith(".xlsx"):
            raise InputError("a workbook is read from a file, not a URL; copy it here, or save it as CSV")
        return
    require_file_or_folder(path)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; name the files that hold the rows")


def _with_rows(job: Job, paths: Sequence[str]) -> Job:
    from ranker.batch.states import headings_of, state_records

    read, column = job.settings.read, job.options.column
    questions = read_questions(json_or_file(job.options.questions or "", "--questions", read))
    # Before the rows are read, which can take minutes.
    Ranker.of(job.settings).answerer().check(questions)
    headings = (name for path in paths for name in headings_of(state_records(path, column, read), path, column, read))
    return dataclasses.replace(job, questions=tuple(questions.items()), headings=tuple(dict.fromkeys(headings)))


def _records(job: Job, files: Sequence[File]) -> Iterator[Record]:
    if job.action == "decide":
        from ranker.batch.states import state_records

        return (record for file in files for record in state_records(file.name, job.options.column, job.settings.read))
    if job.action != "rank":
        return table_records(job, files) if job.action == "table" else document_records(files, job.settings)
    return question_records(job.options.questions or "", job.settings.read)


def _check_questions(job: Job, count: int) -> None:
    if not count:
        raise InputError(f"{job.options.questions} holds no questions; put one on each line")
    searching = job.files or job.options.index is not None
    if not searching and not any(brings_source(record, job.settings.read) for record in _records(job, ())):
        raise InputError('there is nothing to search; name paths or --index, or give each question "text" or "blocks"')


def _same(name: str, other: str | None) -> bool:
    if other is None or os.path.basename(name) != os.path.basename(other):
        return False
    return os.path.realpath(local_path(name) or name) == os.path.realpath(local_path(other) or other)
