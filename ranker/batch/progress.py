"""The rows that a command has finished, kept beside its output until that is whole."""

import contextlib
import logging
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ranker.base.errors import InputError, StorageError
from ranker.base.journal import Journal
from ranker.base.json_values import dumps
from ranker.base.publishing import publish
from ranker.batch.files import digest
from ranker.batch.job import Job
from ranker.batch.manifest import recorded
from ranker.batch.output import own_json
from ranker.batch.records import Record

_VERSION = 1
_CHANGED = "the questions, the options or the model have changed"
_FIRST_RELEASE = "an earlier release made them, without typed values or the marks for review"
_JOURNAL = Journal("table's progress", "--output", re.compile(r'^\{\s*"version"\s*:\s*\d+\s*,\s*"row'), None)


class Progress:
    """A row holds until its record, the job's options, or anything in `made_by` changes. Threads may add rows."""

    def __init__(self, output: str, job: Job, made_by: Iterable[object], *, restart: bool) -> None:
        self._output, self._path = output, self.beside(output)
        self._made_by = digest([*recorded(job), *made_by])
        if restart:
            self.remove()
        _JOURNAL.check(self._path)
        stored = list(self._stored())
        self._rows = {entry["rowKey"]: entry["row"] for entry in stored}
        makers = [entry.get("madeBy") for entry in stored]
        if makers and self._made_by not in makers:
            why = _CHANGED if makers[-1] else _FIRST_RELEASE
            logging.getLogger("ranker").warning("the finished rows of %s are made again, since %s", output, why)

    @staticmethod
    def beside(output: str) -> str:
        """Return where the progress of an output is kept."""
        folder, name = os.path.split(output)
        return os.path.join(folder, f".{name}.progress")

    def get(self, record: Record) -> Any:
        """Return what an earlier run made of the record, or None."""
        return self._rows.get(self._key(record))

    def add(self, record: Record, row: Any) -> None:
        entry = {"version": _VERSION, "rowKey": self._key(record), "row": row, "madeBy": self._made_by}
        _JOURNAL.append(self._path, dumps(entry) + b"\n")

    def publish(self, content: bytes) -> None:
        """Write the output. If that fails, the error says how to get it without asking anything again."""
        try:
            publish(self._output, content)
        except StorageError as error:
            raise StorageError(
                f"{error}, and close the file if a program has it open; the answers are kept, "
                "so the same command then writes it"
            ) from error

    def remove(self, *, if_empty: bool = False) -> None:
        with contextlib.suppress(OSError):
            if not (if_empty and os.path.getsize(self._path)):
                os.remove(self._path)

    def _key(self, record: Record) -> str:
        return digest([self._made_by, record.place, record.fingerprint])

    def _stored(self) -> Iterator[dict[str, Any]]:
        try:
            with open(self._path, "rb") as file:
                lines = list(file)
        except OSError as error:
            raise StorageError(f"cannot read {self._path} ({error.strerror}); start over with --restart") from error
        for line in lines:
            try:
                entry: Any = own_json(line)
                newer = entry["version"] > _VERSION
            except (InputError, LookupError, TypeError):
                continue  # A run that was killed leaves part of a line, and that row is made again.
            if newer:
                raise InputError(f"{self._path} is in a newer format; upgrade noulrank, or start over with --restart")
            if "rowKey" in entry and "row" in entry:
                yield entry
