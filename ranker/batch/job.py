"""What a worker needs to know about a job."""

import dataclasses
from dataclasses import dataclass
from typing import Literal

from ranker.base.errors import InputError
from ranker.batch.files import File
from ranker.batch.locations import local_path
from ranker.batch.options import JobOptions
from ranker.decisions.questions import Question
from ranker.pipeline.options import Settings
from ranker.providers.catalog import WITH_MODELS
from ranker.tables.columns import Column
from splitters.block import Unread

Action = Literal["rank", "split", "table", "decide"]

# A model's threads run sequences side by side, so fewer and wider workers keep the cores as busy with fewer
# copies of the model in memory.
MODEL_THREADS = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """A job's settings and collection. It travels to each worker, keys included, and is never stored."""

    action: Action
    settings: Settings
    options: JobOptions
    #: The fingerprint of the manifest, by which a worker knows that it writes to the right place.
    id: str = ""
    #: The files that rank searches, or else the state that the index must stay in.
    files: tuple[File, ...] = ()
    index_fingerprint: str | None = None
    #: What the folders hold that is in no format that is read.
    unread: tuple[Unread, ...] = ()
    #: For table: its questions.
    columns: tuple[Column, ...] = ()
    #: For decide: its questions by name, and every column of its rows.
    questions: tuple[tuple[str, Question], ...] = ()
    headings: tuple[str, ...] = ()

    @property
    def runs_model(self) -> bool:
        """True when each worker holds a model of its own."""
        return self.options.embed or self.settings.provider.provider in WITH_MODELS

    def over_index(self) -> "Job":
        """Return the job with the splitting and the state of the index that its options name."""
        from ranker.pipeline.opening import settings_for
        from ranker.retrieval.index import Index

        if (path := local_path(self.options.index or "")) is None:
            raise InputError("an index is read from a folder, not a URL; copy or mount it on each machine")
        index, options = Index(path), dataclasses.replace(self.options, index=path)
        settings, fingerprint = settings_for(index, self.settings), index.info()["fingerprint"]
        return dataclasses.replace(self, settings=settings, options=options, index_fingerprint=fingerprint)

    def with_threads(self, threads: int) -> "Job":
        """Return the job with each worker's model held to this many cores."""
        provider = dataclasses.replace(self.settings.provider, threads=threads)
        return dataclasses.replace(self, settings=dataclasses.replace(self.settings, provider=provider))
