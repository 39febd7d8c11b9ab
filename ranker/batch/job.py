"""What the four kinds of job share: how one is planned, what a worker asks of it, and what a record gives."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, TypeVar

from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.batch.files import File, list_files
from ranker.batch.locations import local_path
from ranker.batch.options import JobOptions
from ranker.batch.output import Output
from ranker.batch.records import Record
from ranker.pipeline.options import Settings
from ranker.providers.catalog import WITH_MODELS
from ranker.providers.spending import Estimate
from ranker.sources.skipping import Skips
from splitters.block import Unread

T = TypeVar("T")


@dataclass(slots=True, kw_only=True)
class Tally:
    """What is counted for a record, a shard and a run alike."""

    rows: int = 0
    skipped: int = 0
    usage: Usage = field(default_factory=Usage)
    #: For split, whose rows cannot say it.
    unread: tuple[Unread, ...] = ()

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.skipped += other.skipped
        self.usage += other.usage
        self.unread += other.unread


@dataclass(slots=True)
class Rows(Tally):
    """What a record gave: lines of JSON for the results file and for the errors file."""

    results: Sequence[bytes] = ()
    errors: Sequence[bytes] = ()

    def __post_init__(self) -> None:
        self.rows = len(self.results)


@dataclass(frozen=True, kw_only=True)
class Job:
    """A job's settings. It travels to each worker, keys included, and is never stored. Each kind is a subclass."""

    action: ClassVar[str]
    #: What the manifest calls its records, and how many make a shard by default.
    records_name: ClassVar[str] = "documents"
    shard_size: ClassVar[int]

    settings: Settings
    options: JobOptions
    #: The fingerprint of the manifest, by which a worker knows that it writes to the right place.
    id: str = ""
    #: The files that rank searches, or else the state that the index must stay in.
    files: tuple[File, ...] = ()
    index_fingerprint: str | None = None
    #: What the folders hold that is in no format that is read.
    unread: tuple[Unread, ...] = ()
    #: With this, a service counts its requests there and sends none.
    dry_run: Estimate | None = None
    #: A job that version 0.1.0 began goes on with that version's view of the input.
    as_first_released: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (type(self), {one.name: getattr(self, one.name) for one in dataclasses.fields(self)})

    @property
    def runs_model(self) -> bool:
        """True when each worker holds a model of its own."""
        return self.options.embed or self.settings.provider.provider in WITH_MODELS

    def with_settings(self, **options: Any) -> Self:
        return dataclasses.replace(self, settings=self.settings.overridden(options))

    def over_index(self) -> Self:
        """Return the job with the splitting and the state of the index that its options name, if they name one."""
        if self.options.index is None:
            return self
        from ranker.pipeline.opening import settings_for
        from ranker.retrieval.index import Index

        if (path := local_path(self.options.index)) is None:
            raise InputError("an index is read from a folder, not a URL; copy or mount it on each machine")
        index, options = Index(path), dataclasses.replace(self.options, index=path)
        settings, fingerprint = settings_for(index, self.settings), index.info()["fingerprint"]
        return dataclasses.replace(self, settings=settings, options=options, index_fingerprint=fingerprint)

    def prepared(self, paths: Sequence[str]) -> Self:
        """Return the job with what it asks of each record, or raise InputError if it lacks something."""
        raise NotImplementedError

    def model(self) -> tuple[str | None, str | None]:
        """Return the model, and what else decides its scores, or raise InputError if the options do not suit."""
        raise NotImplementedError

    def files_at(self, paths: Sequence[str], unwanted: Callable[[str], bool], skips: Skips) -> Iterable[File]:
        return list_files(paths, self.settings.read, unwanted, by_etag=self.as_first_released, skips=skips)

    def records(self, files: Iterable[File]) -> Iterator[Record]:
        raise NotImplementedError

    def other_inputs(self) -> dict[str, str]:
        """Return the fingerprints of what decides the rows, besides the records."""
        return {}

    def begin(self, shard: int) -> Rows:
        """Get this process ready for a shard, so that what fails now is laid to no record."""
        return Rows()

    def check_provider(self) -> None:
        """Raise if the provider cannot answer even something trivial."""

    def rows(self, record: Record) -> Rows:
        """Return what a record gives, after `begin`. Whatever is raised is no fault of the record."""
        raise NotImplementedError

    def failed_rows(self, record: Record, cause: str) -> Rows:
        return Rows(errors=[record.error_row(cause)])

    def end(self) -> None:
        """Raise if the rows that were just made must not be published."""

    def finish(self, output: Output) -> None:
        """Join a whole job's rows into one spreadsheet, if its kind has one."""

    def asked(self, ask: Callable[[], T], may_be_the_records: Callable[[Exception], bool]) -> T | Exception:
        """Return the provider's answer, or an error that is the record's: it came twice, and the provider works."""

        def attempt() -> T | Exception:
            try:
                return ask()
            except Exception as error:
                if not may_be_the_records(error):
                    raise
                return error

        outcome = attempt()
        if not isinstance(outcome, Exception):
            return outcome
        self.check_provider()
        return attempt()


# A worker keeps its job, so that it opens a collection or reads a calibration once, however many shards it runs.
_kept: dict[str, Job] = {}


def _arrived(kind: type[Job], fields: dict[str, Any]) -> Job:
    if fields["id"] not in _kept:
        _kept.clear()
        _kept[fields["id"]] = kind(**fields)
    return _kept[fields["id"]]
