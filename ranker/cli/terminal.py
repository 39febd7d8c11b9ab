"""The standard streams. A user's text can never act as a control sequence, and a terminal is never waited for."""

import errno
import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ranker.base.errors import InputError

# C0 and C1 controls, bidirectional overrides, and lone surrogates, which cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return one line of text with its control characters spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def piped_input(complaint: str) -> BinaryIO:
    """Return standard input. A terminal there is not waited for: that raises InputError with `complaint`."""
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(complaint)
    return sys.stdin.buffer


@contextmanager
def each_warning_once() -> Iterator[None]:
    """Keep a warning that many questions or rows raise from burying the rest."""
    log, seen = logging.getLogger("ranker"), Counter[str]()

    def is_fresh(record: logging.LogRecord) -> bool:
        wording = record.getMessage() if record.msg == "%s" else str(record.msg)
        seen[wording] += 1
        return seen[wording] == 1

    log.addFilter(is_fresh)
    try:
        yield
    finally:
        log.removeFilter(is_fresh)
    if repeats := seen.total() - len(seen):
        log.warning("warnings like the above that are not shown: %d", repeats)


def write_line(line: str | bytes) -> None:
    """Write a line to standard output as UTF-8, whatever the locale."""
    write((line.encode(errors="backslashreplace") if isinstance(line, str) else line) + b"\n")


def write(data: bytes) -> None:
    """Write all of `data` to standard output, or raise OSError."""
    rest = memoryview(data)
    # Under PYTHONUNBUFFERED this is the raw file, which takes what fits and fails only at the next write.
    while rest:
        if not (written := sys.stdout.buffer.write(rest)):
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        rest = rest[written:]
