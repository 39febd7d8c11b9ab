"""The job that answers typed questions about each row of a file: in workers, or in one process."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from ranker.base.background import side_by_side
from ranker.base.errors import InputError, RankerError, ReplyError
from ranker.base.json_values import dumps
from ranker.base.judgment import Usage
from ranker.batch.files import File, check_input, digest
from ranker.batch.job import Job, Rows
from ranker.batch.locations import local_path
from ranker.batch.output import SHEET, Output
from ranker.batch.progress import Progress
from ranker.batch.records import Record
from ranker.batch.states import headings_of, read_row, state_of, state_records
from ranker.decisions.answers import Answer
from ranker.decisions.documents import json_or_file
from ranker.decisions.questions import Question, Request, read_questions
from ranker.decisions.reading import read_answers
from ranker.pipeline.deciding import Answerer
from ranker.pipeline.ranker import Ranker
from ranker.providers.spending import Metered
from ranker.providers.windows import Overflow
from ranker.sources.skipping import Skips
from ranker.tables.answers import Layout, Row, is_unmatched
from ranker.tables.sheets import encoded_rows


class Decided(NamedTuple):
    """A row as it is written, with the provider's answers if it gave any, and the reason for any that it lacks."""

    row: Row
    answers: Mapping[str, Answer] | None = None
    error: str | None = None
    usage: Usage = Usage()

    def as_rows(self, record: Record) -> Rows:
        """Return it as a shard holds it. One that failed is among the errors too, to be tried again."""
        return Rows([dumps(self.row)], [record.error_row(self.error)] if self.error else [], usage=self.usage)


@dataclass(frozen=True, kw_only=True)
class DecideJob(Job):
    """Each record is a row, and one that fails keeps its row."""

    action = "decide"
    records_name = "rows"
    shard_size = 100

    questions: Mapping[str, Question] = field(default_factory=dict)
    #: Every column of its rows.
    headings: Sequence[str] = ()
    #: True when the one question's columns go without its name.
    lone: bool = False

    @cached_property
    def answerer(self) -> Answerer:
        return Ranker.of(self.settings, self.dry_run).answerer()

    @cached_property
    def layout(self) -> Layout:
        decider = self.answerer.decider
        relative = decider.scale == "relative" and self.settings.rank.calibration is None
        return Layout(self.headings, self.questions, relative=relative, fit=decider.name == "local", lone=self.lone)

    def prepared(self, paths: Sequence[str]) -> Self:
        read = self.settings.read
        column = self.options.column
        if self.options.questions is None or not paths:
            raise InputError("batch decide needs rows and questions; run ranker batch decide FILE --questions FILE")
        for path in paths:
            check_input(path, "name the files that hold the rows")
            if local_path(path) is None and path.lower().endswith(".xlsx"):
                raise InputError("a workbook is read from a file, not a URL; copy it here, or save it as CSV")
        questions = read_questions(json_or_file(self.options.questions, "--questions", read))
        # Before the rows are read, which can take minutes.
        self.answerer.check(questions)
        found = (name for path in paths for name in headings_of(state_records(path, column, read), path, column, read))
        return dataclasses.replace(self, questions=questions, headings=tuple(dict.fromkeys(found)))

    def model(self) -> tuple[str | None, None]:
        return self.answerer.decider.model, None

    def files_at(self, paths: Sequence[str], unwanted: Callable[[str], bool], skips: Skips) -> Iterable[File]:
        # Rows are streamed and known by their content, so their files have no limit and need no fingerprint.
        return map(File, paths)

    def records(self, files: Iterable[File]) -> Iterator[Record]:
        return (one for file in files for one in state_records(file.name, self.options.column, self.settings.read))

    def other_inputs(self) -> dict[str, str]:
        return {"questions": digest(dumps([name, question.to_dict()]) for name, question in self.questions.items())}

    def check_provider(self) -> None:
        self.answerer.try_out(self.questions)

    def rows(self, record: Record) -> Rows:
        return self.decided(record).as_rows(record)

    def failed_rows(self, record: Record, cause: str) -> Rows:
        return self.failed(record, cause).as_rows(record)

    def finish(self, output: Output) -> None:
        output.write(SHEET, encoded_rows(SHEET, self.layout.headings, output.rows()))

    def check_affordable(self, records: Sequence[Record]) -> None:
        """Raise InputError if a service would be sent more for these rows than the budget allows."""
        if isinstance(self.answerer.decider, Metered):
            asked = (self._request(record)[1] for record in records)
            self.answerer.decider.check_affordable([request for request in asked if isinstance(request, Request)])

    def decided(self, record: Record, progress: Progress | None = None) -> Decided:
        """Return a record's row with its answers. Whatever is raised is no fault of the record."""
        row, request = self._request(record)
        if isinstance(request, str):
            return self.failed(record, request)
        if progress and (kept := progress.get(record)):
            return self._answered(record, row, read_answers(self.answerer.decider.name, self.questions, kept), kept)
        decision = self.asked(lambda: self.answerer.answer([request])[0], self._may_be_the_rows)
        if isinstance(decision, Exception):
            return self.failed(record, record.explained(decision))
        whole = decision.to_dict()["answers"]
        if progress:
            progress.add(record, whole)
        return self._answered(record, row, decision.answers, whole)._replace(usage=decision.usage)

    def each(self, records: Sequence[Record], progress: Progress | None) -> Iterator[Decided]:
        """Yield the records' rows in order, asking as many at once as the provider takes."""
        width = self.answerer.decider.limits.concurrency
        # Several at a time for each place, so that one slow reply holds up few others.
        size = 1 if width == 1 else 4 * width
        failures: list[RankerError] = []

        def attempt(record: Record) -> Decided | RankerError:
            # A failure is returned, so that the rows before it are kept.
            try:
                return failures[0] if failures else self.decided(record, progress)
            except RankerError as error:
                failures.append(error)
                return error

        for start in range(0, len(records), size):
            for decided in side_by_side(attempt, records[start : start + size], width):
                if isinstance(decided, RankerError):
                    raise decided
                yield decided

    def failed(self, record: Record, error: str) -> Decided:
        """Return a record's row without answers."""
        return Decided(self.layout.failed(read_row(record, self.settings.read)[0], error), error=error)

    def _answered(self, record: Record, row: Row, answers: Mapping[str, Answer], whole: Mapping[str, Any]) -> Decided:
        row = self.layout.answered(row, answers, whole)
        if not (names := [f"{name!r:.60}" for name, answer in answers.items() if is_unmatched(answer)]):
            return Decided(row, answers)
        error = (
            f"{record.place}: no option of {' or '.join(names)} shares a word with the row; "
            "describe the options, or pass --provider local"
        )
        return Decided(self.layout.failed(row, error), answers, error)

    def _request(self, record: Record) -> tuple[Row, Request | str]:
        row, fault = read_row(record, self.settings.read)
        try:
            return row, fault or Request(state_of(row, self.options.column), self.questions)
        except InputError as error:
            return row, record.explained(error)

    def _may_be_the_rows(self, error: Exception) -> bool:
        # A local model refuses a state that is too long. From a service, an InputError is the key or the budget.
        is_too_long = isinstance(error, InputError) and not isinstance(self.answerer.decider, Metered)
        return is_too_long or isinstance(error, ReplyError | Overflow)
