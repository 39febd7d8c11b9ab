"""The job that splits documents, which are whole files and the lines of JSON Lines corpora."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Self

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.batch.files import File, content
from ranker.batch.job import Job, Rows
from ranker.batch.records import Record, line_records
from ranker.models.naming import embedder_of
from ranker.pipeline.options import Settings
from ranker.retrieval.passages import as_read
from ranker.sources.reading import read_bytes
from ranker.sources.records import is_document, record_document, record_id
from splitters.block import Block, Document
from splitters.links import linked

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

# A corpus may start with some bad lines and still be one.
_OPENING_LINES = 100
_EMBEDDED_TOGETHER = 256


class SplitJob(Job):
    """Gives the rows that `ranker split` prints, with `embed` each with its vector."""

    action = "split"
    shard_size = 500

    def prepared(self, paths: Sequence[str]) -> Self:
        if not paths:
            raise InputError("there is nothing to split; name files, folders or URLs")
        return self

    def model(self) -> tuple[str | None, None]:
        if not self.options.embed:
            return None, None
        spec = self._embedder.spec
        version = self._embedder.version
        name = f"{spec.name}@{self._embedder.fingerprint or spec.revision}"
        return f"{name}, version {version}" if version > 1 else name, None

    def records(self, files: Iterable[File]) -> Iterator[Record]:
        return (record for file in files for record in document_records(file, self.settings))

    def begin(self, shard: int) -> Rows:
        if self.options.embed:
            _ = self._embedder.model
        return Rows()

    def rows(self, record: Record) -> Rows:
        if record.fault:
            return self.failed_rows(record, record.fault)
        try:
            document = read_document(record, self.settings)
            blocks = [linked(block, self.settings.rank.link_base) for block in document.blocks]
            results = [dumps(block.to_row()) for block in blocks]
        except Exception as error:
            return self.failed_rows(record, record.blamed(error))
        if self.options.embed:
            results = list(self._with_vectors(blocks))
        for span in document.skipped:
            # A caller counts on getting their own blocks back, so those never go without a word.
            if span.start is None:
                logging.getLogger("ranker").warning(f"skipped {span.id} of {record.source}: {span.reason}")
        return Rows(results, skipped=len(document.skipped), unread=document.unread)

    @cached_property
    def _embedder(self) -> "Embedder":
        # Imported late, so that a worker that only splits does not wait for numpy.
        from ranker.models.embedder import Embedder

        provider = self.settings.provider
        return Embedder(embedder_of(provider.model, provider.embedder), provider.model_loader())

    def _with_vectors(self, blocks: Sequence[Block]) -> Iterator[bytes]:
        """Give each block one unit vector, as stores want it. That of a block read in pieces is their mean."""
        for start in range(0, len(blocks), _EMBEDDED_TOGETHER):
            some = blocks[start : start + _EMBEDDED_TOGETHER]
            texts = [as_read(block, self.settings.split.max_block_chars).context for block in some]
            for block, pieces in zip(some, self._embedder.directions(texts), strict=True):
                total = pieces.sum(axis=0, dtype=float)
                yield dumps(block.to_row() | {"vector": (total / ((total @ total) ** 0.5 or 1)).round(6).tolist()})


def document_records(file: File, settings: Settings) -> Iterable[Record]:
    """Return a record for a file, except that a corpus gives one for each line."""
    if not file.fault and file.is_json_lines and settings.split.input_format != "blocks":
        for record in islice(line_records(file.name, settings.read), _OPENING_LINES):
            with suppress(InputError):
                first = record.value(settings.read.max_json_depth)
                if is_document(first):
                    return line_records(file.name, settings.read)
                if isinstance(first, dict):
                    break
    return [Record(file.name, file=file)]


def read_document(record: Record, settings: Settings) -> Document:
    """Return a record's document, or raise InputError if the record is at fault."""
    if record.file:
        return read_bytes(content(record.file, settings.read), record.source, settings.split, settings.read)
    value = record.value(settings.read.max_json_depth)
    id = record_id(value, record.place) or f"{record.source}:{record.line}"
    return record_document(value, id, record.place, settings.split)
