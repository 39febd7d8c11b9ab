"""Check a job, and read its input once to learn its shards and fingerprints. Nothing is written."""

import contextlib
import dataclasses
import os
import pkgutil
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

from ranker.base.errors import InputError, RankerError
from ranker.batch.files import File, changed, digest
from ranker.batch.job import Job
from ranker.batch.locations import local_path, named
from ranker.batch.manifest import Manifest, read_manifest, recorded
from ranker.batch.options import JobOptions
from ranker.batch.output import MANIFEST, Output
from ranker.batch.records import Shard, pack
from ranker.pipeline.options import Settings
from ranker.sources.reading import check_splitting
from ranker.sources.skipping import Skips
from splitters.declared import flag

# Each is imported only when it is run, since all but the first need numpy.
_KINDS = {
    "split": "ranker.batch.splitting:SplitJob",
    "rank": "ranker.batch.ranking:RankJob",
    "table": "ranker.batch.tabling:TableJob",
    "decide": "ranker.batch.deciding:DecideJob",
}
_ONLY_FOR = {
    "questions": ("rank", "table", "decide"),
    "index": ("rank", "table"),
    "format": ("rank", "split"),
    "locate": ("rank",),
    "embed": ("split",),
    "min_answered": ("table",),
    "by_folder": ("table",),
    "column": ("decide",),
}


@dataclass(frozen=True, slots=True)
class Plan:
    """A job that is ready to run."""

    job: Job
    manifest: Manifest
    output: Output
    files: Sequence[File]
    #: For each shard: its fingerprint, and its share of the work, in records or in bytes to split.
    fingerprints: Sequence[str]
    weights: Sequence[int]

    def shards(self, *, without: Container[int] = ()) -> Iterator[Shard]:
        """Read the input again, one shard at a time. If it has changed since the plan, raise StorageError."""
        found = _shards(self.job, self.files)
        for number, fingerprint in enumerate(self.fingerprints):
            shard = next(found, None)
            if shard is None or shard.fingerprint() != fingerprint:
                raise changed(shard.records[0].source if shard else "the input")
            if number not in without:
                yield shard


def plan_job(
    action: str,
    paths: Sequence[str],
    settings: Settings,
    options: JobOptions,
    progress: Callable[[int], object],
    *,
    resuming: bool = True,
) -> Plan:
    """Return the plan, or raise InputError. `progress` is called with the size of each piece of input read."""
    if not options.output:
        raise InputError("a job needs a folder for its results; pass --output DIR")
    for name, actions in _ONLY_FOR.items():
        if action not in actions and getattr(options, name) != getattr(JobOptions(), name):
            raise InputError(f"{flag(name)} is for batch {' or '.join(actions)}; leave it out")
    kind: type[Job] = pkgutil.resolve_name(_KINDS[action])
    size = options.shard_size or (100 if (action, settings.provider.provider) == ("rank", "bm25") else kind.shard_size)
    paths = list(map(named, paths))
    output = Output(options.output, options.format)
    options = dataclasses.replace(options, questions=options.questions and named(options.questions), shard_size=size)
    job = kind(settings=settings, options=options).prepared(paths)
    plan = _planned(job, paths, output, progress)
    stored = None
    # What is wrong with a stored manifest is said when the job is run.
    with contextlib.suppress(RankerError):
        stored = read_manifest(output.read(MANIFEST) or b"", MANIFEST) if resuming else None
    may_be_older = stored and ("byFolder" not in stored.settings or any(file.etag for file in plan.files))
    if stored and may_be_older and stored.inputs != plan.manifest.inputs:
        earlier = _planned(dataclasses.replace(job, as_first_released=True), paths, output, progress)
        return earlier if earlier.manifest.inputs == stored.inputs else plan
    return plan


def _planned(job: Job, paths: Sequence[str], output: Output, progress: Callable[[int], object]) -> Plan:
    def unwanted(name: str) -> bool:
        return output.owns(name) or _same(name, job.options.questions)

    model, method = job.model()
    check_splitting(job.settings.split)
    files = []
    skips = Skips()
    for file in job.files_at(paths, unwanted, skips):
        files.append(file)
        progress(file.size_bytes)
    if paths and not files:
        raise InputError(f"there are no files to read in {', '.join(paths):.200}; check the paths and --include")
    unread = tuple(one for path, one in skips.unread().items() if not unwanted(path.as_posix()))
    job = dataclasses.replace(job, files=tuple(files) if job.action == "rank" else (), unread=unread)
    fingerprints, weights, records = [], [], 0
    for shard in _shards(job, files):
        fingerprints.append(shard.fingerprint())
        weights.append(sum(one.size_bytes for one in shard.records) if job.action == "split" else len(shard.records))
        records += len(shard.records)
        progress(sum(len(record.json or "") for record in shard.records))
    settings, named_files = recorded(job)
    if method:
        settings = {"method": method, **settings}
    inputs = {job.records_name: digest(fingerprints), **job.other_inputs(), **named_files}
    manifest = Manifest(job.action, model, settings, inputs, len(fingerprints), records)
    return Plan(job, manifest, output, files, fingerprints, weights)


def _shards(job: Job, files: Sequence[File]) -> Iterator[Shard]:
    return pack(job.records(files), job.options.shard_size or job.shard_size, job.options.shard_bytes)


def _same(name: str, other: str | None) -> bool:
    if other is None or os.path.basename(name) != os.path.basename(other):
        return False
    return os.path.realpath(local_path(name) or name) == os.path.realpath(local_path(other) or other)
