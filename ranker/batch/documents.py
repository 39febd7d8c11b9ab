"""The records of a split job, which are whole files and the lines of JSON Lines corpora, and their blocks."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

from ranker.base.errors import InputError
from ranker.batch.files import File, content
from ranker.batch.records import Record, line_records
from ranker.batch.rows import Rows, blame
from ranker.pipeline.options import Settings
from ranker.sources.json_blocks import parse_line
from ranker.sources.json_text import dumps
from ranker.sources.reading import read_bytes, split_text
from ranker.sources.records import record_document, record_id
from splitters.block import Document

# A corpus may start with some bad lines and still be one.
_OPENING_LINES = 100


def document_records(files: Iterable[File], settings: Settings) -> Iterator[Record]:
    """Yield a record for each file, except that a corpus gives one for each line."""
    for file in files:
        if _is_corpus(file, settings):
            yield from line_records(file.name, settings.read)
        else:
            yield Record(file.name, file=file)


def check_splitting(settings: Settings) -> None:
    """Raise InputError for settings under which every record would fail, such as an unknown tokenizer."""
    split_text("It works. It does.", settings.split, None, input_format="text")


def split_rows(record: Record, settings: Settings) -> Rows:
    """Return the rows that `ranker split` prints for a record. Whatever is raised is no fault of the record."""
    try:
        document = read_document(record, settings)
        results = [dumps(block.to_row()) for block in document.blocks]
    except Exception as error:
        return Rows(errors=[record.error_row(blame(record, error))])
    for span in document.skipped:
        # A caller counts on getting their own blocks back, so those never go without a word.
        if span.start is None:
            logging.getLogger("ranker").warning(f"skipped {span.id} of {record.source}: {span.reason}")
    return Rows(results, skipped=len(document.skipped))


def read_document(record: Record, settings: Settings) -> Document:
    """Return a record's document, or raise InputError if the record is at fault."""
    if record.file:
        return read_bytes(content(record.file, settings.read), record.source, settings.split, settings.read)
    value = parse_line(record.json or "", record.place, settings.read.max_json_depth)
    id = record_id(value, record.place) or f"{record.source}:{record.line}"
    return record_document(value, id, record.place, settings.split)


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
