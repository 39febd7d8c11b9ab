"""The job that answers each question of a file with a ranking."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, Self

from ranker.base.errors import InputError, RankerError, ReplyError
from ranker.base.json_values import dumps
from ranker.batch.files import File, changed, check_input, digest
from ranker.batch.job import Job, Rows
from ranker.batch.questions import brings_source, question_records, read_id, read_question
from ranker.batch.records import Record
from ranker.batch.splitting import read_document
from ranker.pipeline.opening import open_store
from ranker.pipeline.options import RankOptions
from ranker.pipeline.ranker import Ranker
from ranker.providers.windows import Overflow
from ranker.retrieval.index import Index
from ranker.retrieval.memory import Corpus
from splitters.block import Document, Unread


class RankJob(Job):
    """Its records are questions, which search its files, its index, or what they bring."""

    action = "rank"
    records_name = "questions"
    shard_size = 20

    def prepared(self, paths: Sequence[str]) -> Self:
        if self.options.questions is None:
            raise InputError("batch rank needs questions; pass --questions FILE")
        if paths and self.options.index is not None:
            raise InputError("--index takes the place of paths; give one or the other")
        check_input(self.options.questions, "pass one file to --questions")
        if next(self.records(()), None) is None:
            raise InputError(f"{self.options.questions} holds no questions; put one on each line")
        searching = paths or self.options.index is not None
        if not searching and not any(brings_source(record, self.settings.read) for record in self.records(())):
            raise InputError(
                'there is nothing to search; name paths or --index, or give each question "text" or "blocks"'
            )
        return self.over_index()

    def model(self) -> tuple[str | None, str | None]:
        scorer = self._ranker.scorer(self._view)
        return scorer.model, scorer.traits.method

    def records(self, files: Iterable[File]) -> Iterator[Record]:
        return question_records(self.options.questions or "", self.settings.read)

    def other_inputs(self) -> dict[str, str]:
        files = (part for file in self.files for part in (file.name, file.fingerprint))
        return {"collection": self.index_fingerprint or digest(files)}

    def begin(self, shard: int) -> Rows:
        _, errors = self._opened
        # Every worker meets the collection's bad files, and the first shard reports them.
        return Rows(errors=() if shard else errors)

    def check_provider(self) -> None:
        plain = dataclasses.asdict(RankOptions()) | {"cache": None, "record": None}
        self._ranker.overridden(plain).rank("Can dogs stay?", ["Dogs can stay."])

    def rows(self, record: Record) -> Rows:
        if record.fault:
            return self.failed_rows(record, record.fault)
        id: Any = None
        try:
            value = record.value(self.settings.read.max_json_depth)
            id = read_id(value, record)
            question, source = read_question(value, record.place)
            self.settings.check_question(question)
            collection = self._opened[0] if source is None else open_store(source, self.settings)
            if collection is None:
                raise InputError('there is nothing to search; give the question "text" or "blocks"')
        except Exception as error:
            return Rows(errors=[record.error_row(record.blamed(error), id)])
        ranking = self.asked(lambda: self._ranker.ask(question, collection, self._view).ranking(), _is_no_outage)
        if isinstance(ranking, Exception):
            return Rows(errors=[record.error_row(record.explained(ranking), id)])
        return Rows([dumps({"id": id, **ranking.to_dict()})], usage=ranking.usage)

    def end(self) -> None:
        # Rows from two states of an index must not mix.
        index = self._opened[0]
        if isinstance(index, Index) and index.info()["fingerprint"] != self.index_fingerprint:
            raise changed(f"the index {self.options.index}")

    @property
    def _view(self) -> Literal["rank", "locate"]:
        return "locate" if self.options.locate else "rank"

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.of(self.settings, self.dry_run)

    @cached_property
    def _opened(self) -> tuple[Index | Corpus | None, list[bytes]]:
        """The collection, and the error rows of the files that were left out of it."""
        if not self.files:
            return None if self.options.index is None else Index(self.options.index), []
        documents = []
        faults = {}
        for record in (Record(file.name, file=file) for file in self.files):
            try:
                documents.append(read_document(record, self.settings))
            except Exception as error:
                faults[record.source] = record.blamed(error)
        if not documents:
            # Rankings over nothing would look like "not found".
            raise InputError(f"there is no file to search that can be read: {next(iter(faults.values()))}")
        unread = {one.source: one for one in (*map(Unread, faults, faults.values()), *self.unread)}
        documents.append(Document((), unread=tuple(unread.values())))
        errors = [Record(name).error_row(cause) for name, cause in faults.items()]
        return Corpus(documents, self.settings.split, from_files=True), errors


def _is_no_outage(error: Exception) -> bool:
    return isinstance(error, InputError | ReplyError | Overflow) or not isinstance(error, RankerError)
