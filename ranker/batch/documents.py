"""The records of a split job, which are whole files and the lines of JSON Lines corpora, and their blocks."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.batch.files import File, content
from ranker.batch.records import Record, line_records
from ranker.batch.rows import Rows, blame
from ranker.models.naming import embedder_of
from ranker.pipeline.options import Settings
from ranker.retrieval.reading import as_read
from ranker.sources.json_blocks import parse_line
from ranker.sources.reading import read_bytes
from ranker.sources.records import record_document, record_id
from splitters.block import Block, Document
from splitters.links import linked

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

# A corpus may start with some bad lines and still be one.
_OPENING_LINES = 100
_EMBEDDED_TOGETHER = 256


def document_records(files: Iterable[File], settings: Settings) -> Iterator[Record]:
    """Yield a record for each file, except that a corpus gives one for each line."""
    for file in files:
        if _is_corpus(file, settings):
            yield from line_records(file.name, settings.read)
        else:
            yield Record(file.name, file=file)


def embedder_for(settings: Settings) -> "Embedder":
    """Return what embeds the blocks of a split job. Nothing is loaded yet."""
    from ranker.models.embedder import Embedder

    return Embedder(embedder_of(settings.provider.model, settings.provider.embedder), settings.provider.model_loader())


def split_rows(record: Record, settings: Settings, *, embed: bool = False) -> Rows:
    """Return the rows that `ranker split` prints for a record. Whatever is raised is no fault of the record."""
    try:
        document = read_document(record, settings)
        blocks = [linked(block, settings.rank.link_base) for block in document.blocks]
        results = [dumps(block.to_row()) for block in blocks]
    except Exception as error:
        return Rows(errors=[record.error_row(blame(record, error))])
    if embed:
        vectors = _vectors(blocks, settings)
        results = [dumps(b.to_row() | {"vector": vector}) for b, vector in zip(blocks, vectors, strict=True)]
    for span in document.skipped:
        # A caller counts on getting their own blocks back, so those never go without a word.
        if span.start is None:
            logging.getLogger("ranker").warning(f"skipped {span.id} of {record.source}: {span.reason}")
    return Rows(results, skipped=len(document.skipped), unread=document.unread)


def read_document(record: Record, settings: Settings) -> Document:
    """Return a record's document, or raise InputError if the record is at fault."""
    if record.file:
        return read_bytes(content(record.file, settings.read), record.source, settings.split, settings.read)
    value = parse_line(record.json or "", record.place, settings.read.max_json_depth)
    id = record_id(value, record.place) or f"{record.source}:{record.line}"
    return record_document(value, id, record.place, settings.split)


def _vectors(blocks: Sequence[Block], settings: Settings) -> Iterator[list[float]]:
    """Yield one unit vector a block, as stores want it. That of a block read in pieces is their mean."""
    embedder, limit = embedder_for(settings), settings.split.max_block_chars
    for start in range(0, len(blocks), _EMBEDDED_TOGETHER):
        texts = [as_read(block, limit).context for block in blocks[start : start + _EMBEDDED_TOGETHER]]
        for pieces in embedder.directions(texts):
            total = pieces.sum(axis=0, dtype=float)
            yield (total / ((total @ total) ** 0.5 or 1)).round(6).tolist()


def _is_corpus(file: File, settings: Settings) -> bool:
    if file.fault or not file.is_json_lines or settings.split.input_format == "blocks":
        return False
    for record in islice(line_records(file.name, settings.read), _OPENING_LINES):
        try:
            first = parse_line(record.json or "", record.place, settings.read.max_json_depth)
        except InputError:
            continue
        if isinstance(first, dict):
            # Blocks that were split before have positions, and are not split again.
            return not {"offset", "end"} <= first.keys()
    return False
