"""The records of a job, and the shards that they are packed into."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import IO, Any, NamedTuple

from ranker.base.errors import InputError, RankerError
from ranker.base.json_values import dumps
from ranker.batch.files import File, digest, opened
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import stream_lines_or_faults
from ranker.sources.tables import Lines


class Record(NamedTuple):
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

    @property
    def fingerprint(self) -> str | None:
        """What identifies its content. The wording of a fault is no part of it."""
        return self.file.fingerprint if self.file else self.json

    def value(self, max_depth: int) -> Any:
        """Return the value of its JSON, or raise InputError."""
        return parse_line(self.json or "", self.place, max_depth)

    def error_row(self, message: str, id: Any = None) -> bytes:
        """Return the record's line in an errors file."""
        row = {"id": id, "source": self.source, "line": self.line, "error": message}
        return dumps({name: value for name, value in row.items() if value is not None})

    def blamed(self, error: Exception) -> str:
        """Return the message for an error in reading the record. A failure of storage is raised instead."""
        if isinstance(error, RankerError) and not isinstance(error, InputError):
            raise error
        return self.explained(error)

    def explained(self, error: Exception) -> str:
        """Return an error as a sentence that starts with the record's place."""
        if isinstance(error, RankerError):
            message = str(error)
        elif isinstance(error, MemoryError):
            message = "there is not enough memory for it; divide it, or use fewer --workers and --retryErrors"
        else:
            message = f"an internal {type(error).__name__} occurred; run it alone with RANKER_DEBUG=1 to see where"
        return message if message.startswith(self.source) else f"{self.place}: {message}"


class Shard(NamedTuple):
    """Consecutive records, whose rows are published together. Shards are numbered from 0."""

    number: int
    records: tuple[Record, ...]

    def fingerprint(self) -> str:
        return digest(part for record in self.records for part in (record.source, record.line, record.fingerprint))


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


def line_records(name: str, options: ReadOptions, stream: IO[bytes] | None = None) -> Iterator[Record]:
    """Yield a record for each line of a file, or of an open stream, that is not blank, without holding the file."""
    number = 0
    try:
        with nullcontext(stream) if stream else opened(name) as lines:
            for number, line in stream_lines_or_faults(lines, name, options):
                yield Record(name, number, line) if isinstance(line, str) else Record(name, number, fault=str(line))
    except InputError as error:
        yield Record(name, number + 1, fault=f"{error} (nothing from line {number + 1} on was read)")


def json_record(name: str, line: int | None, value: Any, fault: str | None = None) -> Record:
    return Record(name, line, dumps(value).decode(), fault=fault)


def whole_json(lines: Iterable[Record], name: str, options: ReadOptions, max_depth: int) -> Any:
    """Return the one value that all of a file's lines hold."""
    parts = []
    size = 0
    last = 1
    for record in lines:
        if record.json is None or record.line is None:
            raise InputError(str(record.fault))
        parts.append("\n" * (record.line - last) + record.json)
        size += len(record.json)
        last = record.line
        if size > options.max_document_bytes:
            raise options.too_large(name)
    return parse_line("".join(parts), name, max_depth)


def table_records(lines: Iterable[Record], read: Callable[[Lines], Iterable[Record]]) -> Iterator[Record]:
    """Yield the records that `read` makes of a table's lines, and in their places the lines that are unreadable."""
    unreadable: deque[Record] = deque()

    def readable() -> Lines:
        for record in lines:
            if record.json is None:
                unreadable.append(record)
            else:
                yield record.line or 0, record.json

    try:
        for row in read(readable()):
            while unreadable and (unreadable[0].line or 0) < (row.line or 0):
                yield unreadable.popleft()
            yield row
    except InputError as error:
        # No header was found, and a line that could not be decoded is the likelier cause.
        raise InputError(str(unreadable[0].fault if unreadable else error)) from error
    yield from unreadable
