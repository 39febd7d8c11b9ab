"""The records of a job, and the shards that they are packed into."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.batch.files import File, digest, opened
from ranker.sources.options import ReadOptions
from ranker.sources.records import stream_lines_or_faults


@dataclass(frozen=True, slots=True)
class Record:
    """One unit of work: a whole file, or a line of JSON. If it has neither, `fault` says why."""

    source: str
    line: int | None = None
    json: str | None = None
    file: File | None = None
    fault: str | None = None

    @property
    def place(self) -> str:
        return self.source if self.line is None else f"{self.source}, line {self.line}"

    @property
    def size_bytes(self) -> int:
        """The size of its input, by which shards are balanced. A line's characters count as bytes."""
        return self.file.size_bytes if self.file else len(self.json or "")

    def error_row(self, message: str, id: Any = None) -> bytes:
        """Return the record's line in an errors file."""
        row = {"id": id, "source": self.source, "line": self.line, "error": message}
        return dumps({name: value for name, value in row.items() if value is not None})


@dataclass(frozen=True, slots=True)
class Shard:
    """Consecutive records, whose rows are published together. Shards are numbered from 0."""

    number: int
    records: tuple[Record, ...]

    def fingerprint(self) -> str:
        """Return what identifies the shard's input. The wording of a fault is no part of it."""
        return digest(
            part
            for record in self.records
            for part in (record.source, record.line, record.file.fingerprint if record.file else record.json)
        )


def pack(records: Iterable[Record], most_records: int, most_bytes: int) -> Iterator[Shard]:
    """Yield shards. Where they end depends on the records and the limits alone, so every run finds the same."""
    held: list[Record] = []
    number = size = 0
    for record in records:
        held.append(record)
        size += record.size_bytes
        if len(held) >= most_records or size >= most_bytes:
            yield Shard(number, tuple(held))
            held, number, size = [], number + 1, 0
    if held:
        yield Shard(number, tuple(held))


def line_records(name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each line of a file that is not blank, without holding the file."""
    try:
        with opened(name) as stream:
            yield from stream_records(stream, name, options)
    except InputError as error:
        yield Record(name, 1, fault=f"{error} (nothing from line 1 on was read)")


def stream_records(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Like `line_records`, for an open stream."""
    number = 0
    try:
        for number, line in stream_lines_or_faults(stream, name, options):
            yield Record(name, number, json=line) if isinstance(line, str) else Record(name, number, fault=str(line))
    except InputError as error:
        yield Record(name, number + 1, fault=f"{error} (nothing from line {number + 1} on was read)")
