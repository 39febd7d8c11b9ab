"""Answer typed questions about one row, and tell a fault of the row from a fault of the provider."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ranker.base.errors import InputError, RankerError, ReplyError
from ranker.base.json_values import dumps, loads
from ranker.base.judgment import Usage
from ranker.batch.job import Job
from ranker.batch.output import SHEET, Output
from ranker.batch.progress import Progress
from ranker.batch.records import Record
from ranker.batch.rows import Rows, explained
from ranker.batch.states import read_row, state_of
from ranker.decisions.answers import Answer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request
from ranker.decisions.reading import read_answers
from ranker.pipeline.ranker import Ranker
from ranker.providers.parallel import side_by_side
from ranker.providers.spending import Estimate, Metered
from ranker.providers.windows import Overflow
from ranker.tables.answers import Layout, Row, is_unmatched
from ranker.tables.sheets import encoded_rows


class Decided(NamedTuple):
    """A row as it is written, with the provider's answers if it gave any, and the reason for any that it lacks."""

    row: Row
    answers: Mapping[str, Answer] | None = None
    error: str | None = None
    usage: Usage = Usage()


class RowDecider:
    """Questions for many rows. Making one checks them against the provider, and loads no model."""

    def __init__(
        self,
        ranker: Ranker,
        questions: Mapping[str, Question],
        column: str | None,
        headings: Sequence[str],
        *,
        lone: bool = False,
    ) -> None:
        self.answerer, self._read = ranker.answerer(), ranker.settings.read
        self._questions, self._column = questions, column
        self.answerer.check(questions)
        decider = self.answerer.decider
        relative = decider.scale == "relative" and ranker.calibration is None
        self.layout = Layout(headings, questions, relative=relative, fit=decider.name == "local", lone=lone)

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
            return self._answered(record, row, read_answers(self.answerer.decider.name, self._questions, kept), kept)
        outcome = self._attempt(request)
        if isinstance(outcome, Exception):
            # A refusal may be this row's fault or the provider's. If a trivial state fails too, that is raised.
            self.check_provider()
            outcome = self._attempt(request)
        if isinstance(outcome, Exception):
            return self.failed(record, explained(record, outcome))
        whole = outcome.to_dict()["answers"]
        if progress:
            progress.add(record, whole)
        return self._answered(record, row, outcome.answers, whole)._replace(usage=outcome.usage)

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
        return Decided(self.layout.failed(read_row(record, self._read)[0], error), error=error)

    def check_provider(self) -> None:
        """Raise if the questions cannot be answered even about a trivial state."""
        self.answerer.try_out(self._questions)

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
        row, fault = read_row(record, self._read)
        try:
            return row, fault or Request(state_of(row, self._column), self._questions)
        except InputError as error:
            return row, explained(record, error)

    def _attempt(self, request: Request) -> Decision | Exception:
        try:
            return self.answerer.answer([request])[0]
        except (ReplyError, Overflow) as error:
            return error
        except InputError as error:
            # A local model refuses a state that is too long. From a service it is the key or the budget.
            if isinstance(self.answerer.decider, Metered):
                raise
            return error


# A worker reads a job's calibration once, however many shards it runs.
_opened: dict[str, RowDecider] = {}


def decider_of(job: Job, dry_run: Estimate | None = None) -> RowDecider:
    """Return who decides a job's rows in this process, or raise InputError if its options do not suit."""
    if dry_run or not job.id or job.id not in _opened:
        _opened.clear()
        ranker = Ranker.of(job.settings, dry_run)
        _opened[job.id] = RowDecider(ranker, dict(job.questions), job.options.column, job.headings)
    return _opened[job.id]


def as_rows(record: Record, decided: Decided) -> Rows:
    """Return a row as a shard holds it. One that failed is among the errors too, to be tried again."""
    errors = [record.error_row(decided.error)] if decided.error else []
    return Rows([dumps(decided.row)], errors, usage=decided.usage)


def join_results(job: Job, output: Output) -> None:
    """Publish a finished job's rows as one spreadsheet."""
    files = (output.read(name) or b"" for _, name in sorted(output.shards("results").items()))
    # The lines are our own, and a caller's fields were held to the depth limit when they were read.
    rows = (loads(line, max_depth=10**6) for content in files for line in content.splitlines())
    with output.publishing(SHEET) as file:
        for part in encoded_rows(SHEET, decider_of(job).layout.headings, rows):
            file.write(part)
