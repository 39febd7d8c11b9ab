"""Turn one record into its rows, and tell a fault of the record from a fault of the job."""

import dataclasses
import logging
from dataclasses import dataclass, field
from typing import Any

from ranker.batch.documents import read_document
from ranker.batch.files import changed
from ranker.batch.job import Job
from ranker.batch.questions import read_id, read_question
from ranker.batch.records import Record
from ranker.errors import InputError, RankerError, ReplyError
from ranker.judgment import Usage
from ranker.lexical.search import Collection
from ranker.pipeline.checks import check_question
from ranker.pipeline.opening import open_collection
from ranker.pipeline.options import RankOptions, Settings
from ranker.pipeline.rank import answer
from ranker.providers.windows import Overflow
from ranker.ranking import Ranking
from ranker.sources.json_blocks import parse_line
from ranker.sources.json_text import dumps
from ranker.sources.reading import split_text
from splitters.block import Document

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True)
class Rows:
    """What a record gave: lines of JSON for the results file and for the errors file."""

    results: list[bytes] = field(default_factory=list)
    errors: list[bytes] = field(default_factory=list)
    skipped: int = 0
    usage: Usage = field(default_factory=Usage)


# A worker opens a job's collection once, however many shards it runs.
_opened: dict[str, tuple[Collection | None, Rows]] = {}


def prepare(job: Job) -> Rows:
    """Open the job's collection in this process, and return the errors of the files that were left out of it."""
    if job.id not in _opened:
        check_splitting(job.settings)
        _opened.clear()
        _opened[job.id] = _open(job)
    return _opened[job.id][1]


def check_splitting(settings: Settings) -> None:
    """Raise InputError for settings under which every record would fail, such as an unknown tokenizer."""
    split_text("It works. It does.", settings.split, None, input_format="text")


def check_provider(job: Job) -> None:
    """Raise if the provider cannot answer even a trivial question."""
    if job.action == "rank":
        provider = dataclasses.replace(job.settings.provider, cache=None, record=None)
        settings = dataclasses.replace(job.settings, rank=RankOptions(), provider=provider)
        answer("Does it work?", ["It works."], settings, locating=False)


def check_collection(job: Job) -> None:
    """Raise StorageError if the index has been updated, since rows from two states must not mix."""
    from ranker.index import Index

    index = _opened[job.id][0]
    if isinstance(index, Index) and index.info()["fingerprint"] != job.index_fingerprint:
        raise changed(f"the index {job.options.index}")


def rows_of(job: Job, record: Record) -> Rows:
    """Return a record's rows, after `prepare`. Whatever is raised is no fault of the record."""
    if record.fault:
        return Rows(errors=[record.error_row(record.fault)])
    return _ranked(job, record) if job.action == "rank" else _split(job, record)


def _open(job: Job) -> tuple[Collection | None, Rows]:
    if job.options.index is not None:
        from ranker.index import Index

        return Index(job.options.index), Rows()
    if not job.files:
        return None, Rows()
    from ranker.lexical.corpus import Corpus

    documents: list[Document] = []
    faults: list[tuple[Record, str]] = []
    for file in job.files:
        record = Record(file.name, file=file)
        try:
            documents.append(read_document(record, job.settings))
        except Exception as error:
            faults.append((record, _blame(record, error)))
    if not documents:
        # Rankings over nothing would look like "not found".
        raise InputError(f"there is no file to search that can be read: {faults[0][1]}")
    return Corpus(documents, job.settings.split), Rows(errors=[record.error_row(cause) for record, cause in faults])


def _split(job: Job, record: Record) -> Rows:
    try:
        document = read_document(record, job.settings)
        results = []
        for block in document.blocks:
            row = block.to_dict()
            row.setdefault("context", block.context)
            results.append(dumps(row))
    except Exception as error:
        return Rows(errors=[record.error_row(_blame(record, error))])
    for span in document.skipped:
        # A caller counts on getting their own blocks back, so those never go without a word.
        if span.start is None:
            _log.warning(f"skipped {span.id} of {record.source}: {span.reason}")
    return Rows(results, skipped=len(document.skipped))


def _ranked(job: Job, record: Record) -> Rows:
    id: Any = None
    try:
        value = parse_line(record.json or "", record.place, job.settings.read.max_json_depth)
        id = read_id(value, record)
        question = read_question(value, record.place)
        check_question(question.text, job.settings)
        collection = _opened[job.id][0] if question.source is None else open_collection(question.source, job.settings)
        if collection is None:
            raise InputError('there is nothing to search; give the question "text" or "blocks"')
    except Exception as error:
        return Rows(errors=[record.error_row(_blame(record, error), id)])
    outcome = _attempt(job, question.text, collection)
    if isinstance(outcome, Exception):
        # A refusal may be this question's fault or the provider's. If a trivial one fails too, the shard fails.
        check_provider(job)
        outcome = _attempt(job, question.text, collection)
    if isinstance(outcome, Exception):
        return Rows(errors=[record.error_row(_explained(record, outcome), id)])
    return Rows([dumps({"id": id, **outcome.to_dict()})], usage=outcome.usage)


def _attempt(job: Job, question: str, collection: Collection) -> Ranking | Exception:
    """Return the ranking, or an error that the question may have caused. An outage is raised."""
    try:
        return answer(question, collection, job.settings, locating=job.options.locate)
    except (InputError, ReplyError, Overflow) as error:
        return error
    except RankerError:
        raise
    except Exception as error:
        return error


def _blame(record: Record, error: Exception) -> str:
    """Return the message for an error in reading a record. A failure of storage is raised instead."""
    if isinstance(error, RankerError) and not isinstance(error, InputError):
        raise error
    return _explained(record, error)


def _explained(record: Record, error: Exception) -> str:
    if isinstance(error, RankerError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "there is not enough memory for it; divide it, or use fewer --workers and --retryErrors"
    else:
        message = f"an internal {type(error).__name__} occurred; run it alone with RANKER_DEBUG=1 to see where"
    return message if message.startswith(record.source) else f"{record.place}: {message}"
