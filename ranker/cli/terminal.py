"""The standard streams. A user's text can never act as a control sequence, and a terminal is never waited for."""

import errno
import os
import re
import sys
from collections.abc import Iterable
from typing import BinaryIO

from ranker.base.errors import InputError
from ranker.base.json_values import dumps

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


def write_line(line: str | bytes) -> None:
    """Write a line to standard output as UTF-8, whatever the locale."""
    write((line.encode(errors="backslashreplace") if isinstance(line, str) else line) + b"\n")


def write_lines(lines: Iterable[str | bytes]) -> None:
    """Write each line as it comes."""
    for line in lines:
        write_line(line)


def write_json(value: object) -> None:
    """Write a result for a program."""
    write_line(dumps(value, indent=True))


def write_text(text: str) -> None:
    """Write a user's text. A pipe gets it verbatim; a terminal must not obey what is in it."""
    if sys.stdout.isatty():
        write_lines(map(printable, text.splitlines()))
    else:
        write(text.encode(errors="backslashreplace"))


def write(data: bytes) -> None:
    """Write all of `data` to standard output, or raise OSError."""
    rest = memoryview(data)
    # Under PYTHONUNBUFFERED this is the raw file, which takes what fits and fails only at the next write.
    while rest:
        if not (written := sys.stdout.buffer.write(rest)):
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        rest = rest[written:]
