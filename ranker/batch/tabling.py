"""The job that fills a table from files: in workers, or in one process that can be resumed."""

import dataclasses
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.base.judgment import Usage
from ranker.batch.files import File, digest, list_files
from ranker.batch.job import Job, Rows
from ranker.batch.locations import local_path
from ranker.batch.output import SHEET, Output
from ranker.batch.progress import Progress
from ranker.batch.records import Record
from ranker.batch.splitting import document_records
from ranker.batch.table_inputs import read_documents, table_files
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.memory import Corpus
from ranker.sources.options import ReadOptions
from ranker.sources.records import stream_lines
from ranker.sources.skipping import Skips
from ranker.tables import layout
from ranker.tables.columns import Column, read_columns, valued_names
from ranker.tables.corrections import Corrections
from ranker.tables.filling import Json, Table
from ranker.tables.saved import in_lines
from ranker.tables.sheets import encoded


@dataclass(frozen=True, kw_only=True)
class TableJob(Job):
    """Each record is a row, and one that fails keeps its row."""

    action = "table"
    shard_size = 5

    columns: tuple[Column, ...] = ()

    @cached_property
    def table(self) -> Table:
        """Raises InputError if the options do not suit. No model is loaded."""
        ranker = Ranker.of(self.settings, self.dry_run, one_budget=True)
        return Table(ranker, self.columns, min_answered=self.options.min_answered)

    def prepared(self, paths: Sequence[str]) -> Self:
        if self.options.questions is None or not (paths or self.options.index):
            raise InputError("a table needs questions and documents; run ranker batch table QUESTIONS PATH…")
        if (path := local_path(self.options.questions)) is None:
            raise InputError("a table's questions are read from a file, not a URL; copy it here")
        return dataclasses.replace(self.over_index(), columns=read_columns(path, self.settings.read))

    def model(self) -> tuple[str, str]:
        return self.table.model, self.table.method

    def files_at(self, paths: Sequence[str], unwanted: Callable[[str], bool], skips: Skips) -> Iterable[File]:
        if self.as_first_released:
            return list_files(paths, self.settings.read, unwanted, skips=skips)
        return table_files(self, paths, unwanted)

    def records(self, files: Iterable[File]) -> Iterator[Record]:
        for file in files:
            is_whole = file.parts or self.options.index is not None
            if is_whole:
                yield Record(file.name, file=file)
            else:
                yield from document_records(file, self.settings)

    def other_inputs(self) -> dict[str, str]:
        return {"questions": digest(map(_as_first_released, self.columns) if self.as_first_released else self.columns)}

    def check_provider(self) -> None:
        self.table.row("", ["It is ready."])

    def rows(self, record: Record) -> Rows:
        row = self._row(record)
        # One that failed is among the errors too, to be tried again.
        errors = [record.error_row(row["error"])] if "error" in row else []
        return Rows([dumps(row)], errors, usage=Usage(**row.get("usage", {})))

    def failed_rows(self, record: Record, cause: str) -> Rows:
        return Rows([dumps(layout.failed_row(record.place, cause))], [record.error_row(cause)])

    def finish(self, output: Output) -> None:
        names = [column.name for column in self.columns]
        lines = list(stream_lines(io.BytesIO(output.read(SHEET) or b""), SHEET, ReadOptions()))
        corrections = Corrections(in_lines(lines, f"{output.location}/{SHEET}", names), self.columns)
        rows = corrections.applied(output.rows())
        output.write(SHEET, encoded(SHEET, names, rows, corrections.own, valued_names(self.columns)))

    def fill(self, records: Sequence[Record], progress: Progress | None) -> Iterator[Json]:
        """Yield each record's row, in order. A row that failed is not kept, so that the next run tries it again."""
        for record in records:
            row = progress.get(record) if progress else None
            if row is None:
                row = self._row(record)
                if progress and "error" not in row:
                    progress.add(record, row)
            yield row

    def _row(self, record: Record) -> Json:
        """Return a record's row, which says so if it cannot be read. A provider's failure is raised."""
        if record.fault:
            return layout.failed_row(record.place, record.fault)
        documents = read_documents(self, record)
        blocks = [block for document in documents for block in document.blocks]
        name = record.source if record.file else next((block.source for block in blocks), None) or record.place
        if not blocks:
            return layout.failed_row(name, "\n".join(one.reason for document in documents for one in document.unread))
        row = self.table.row(name, Corpus(documents, self.settings.split, from_files=True))
        parts = record.file.parts if record.file else ()
        text = layout.mark(*(layout.words(block.text) for block in blocks))
        for cell in row["cells"]:
            cell |= {"inFolder": True} if parts else {}
            asked = layout.mark(cell["question"], text)
            cell["digest"] = layout.digest(cell["name"], cell, cell["quote"], cell.get("value"), asked)
        return row | ({"files": [part.name for part in parts]} if parts else {})


def _as_first_released(column: Column) -> str:
    kind = "verdict" if column.kind == "verdict" else "answer"
    return f"Column(name={column.name!r}, question={column.question!r}, kind={kind!r})"
