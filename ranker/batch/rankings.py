"""Answer one question of a rank job, and tell a fault of the question from a fault of the provider."""

import dataclasses
from typing import Any, NamedTuple

from ranker.base.errors import InputError, RankerError, ReplyError
from ranker.base.json_values import dumps
from ranker.base.ranking import Ranking
from ranker.batch.documents import read_document
from ranker.batch.files import changed
from ranker.batch.job import Job
from ranker.batch.questions import read_id, read_question
from ranker.batch.records import Record
from ranker.batch.rows import Rows, blame, explained
from ranker.pipeline.opening import open_store
from ranker.pipeline.options import RankOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.spending import Estimate
from ranker.providers.windows import Overflow
from ranker.retrieval.index import Index
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.sources.json_blocks import parse_line
from splitters.block import Document, Unread


class _Opened(NamedTuple):
    ranker: Ranker
    collection: Index | Store | None
    left_out: Rows


# A worker opens a job's collection once, however many shards it runs.
_opened: dict[str, _Opened] = {}


def prepare(job: Job, dry_run: Estimate | None = None) -> Rows:
    """Open the job's collection in this process, and return the errors of the files that were left out of it."""
    if dry_run or job.id not in _opened:
        _opened.clear()
        _opened[job.id] = _Opened(Ranker.of(job.settings, dry_run), *_open(job))
    return _opened[job.id].left_out


def check_provider(job: Job) -> None:
    """Raise if the provider cannot answer even a trivial question, after `prepare`."""
    plain = dataclasses.asdict(RankOptions()) | {"cache": None, "record": None}
    _opened[job.id].ranker.overridden(plain).rank("Can dogs stay?", ["Dogs can stay."])


def check_collection(job: Job) -> None:
    """Raise StorageError if the index has been updated, since rows from two states must not mix."""
    index = _opened[job.id].collection
    if isinstance(index, Index) and index.info()["fingerprint"] != job.index_fingerprint:
        raise changed(f"the index {job.options.index}")


def ranked(job: Job, record: Record) -> Rows:
    """Return a question's row, after `prepare`. Whatever is raised is no fault of the record."""
    id: Any = None
    try:
        value = parse_line(record.json or "", record.place, job.settings.read.max_json_depth)
        id = read_id(value, record)
        question = read_question(value, record.place)
        job.settings.check_question(question.text)
        collection = (
            _opened[job.id].collection if question.source is None else open_store(question.source, job.settings)
        )
        if collection is None:
            raise InputError('there is nothing to search; give the question "text" or "blocks"')
    except Exception as error:
        return Rows(errors=[record.error_row(blame(record, error), id)])
    outcome = _attempt(job, question.text, collection)
    if isinstance(outcome, Exception):
        # A refusal may be this question's fault or the provider's. If a trivial one fails too, the shard fails.
        check_provider(job)
        outcome = _attempt(job, question.text, collection)
    if isinstance(outcome, Exception):
        return Rows(errors=[record.error_row(explained(record, outcome), id)])
    return Rows([dumps({"id": id, **outcome.to_dict()})], usage=outcome.usage)


def _open(job: Job) -> tuple[Index | Store | None, Rows]:
    if job.options.index is not None:
        return Index(job.options.index), Rows()
    if not job.files:
        return None, Rows()
    documents: list[Document] = []
    faults: list[tuple[Record, str]] = []
    for file in job.files:
        record = Record(file.name, file=file)
        try:
            documents.append(read_document(record, job.settings))
        except Exception as error:
            faults.append((record, blame(record, error)))
    if not documents:
        # Rankings over nothing would look like "not found".
        raise InputError(f"there is no file to search that can be read: {faults[0][1]}")
    errors = [record.error_row(cause) for record, cause in faults]
    unread = {one.source: one for one in (*(Unread(record.source, cause) for record, cause in faults), *job.unread)}
    documents.append(Document((), unread=tuple(unread.values())))
    return Corpus(documents, job.settings.split, from_files=True), Rows(errors=errors)


def _attempt(job: Job, question: str, collection: Index | Store) -> Ranking | Exception:
    """Return the ranking, or an error that the question may have caused. An outage is raised."""
    try:
        return _opened[job.id].ranker.ask(question, collection, "locate" if job.options.locate else "rank").ranking()
    except (InputError, ReplyError, Overflow) as error:
        return error
    except RankerError:
        raise
    except Exception as error:
        return error
