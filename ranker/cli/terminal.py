"""Write to a terminal or a pipe, so that a user's text can never act as a control sequence."""

import re
import sys

# C0 and C1 controls, bidirectional overrides, and lone surrogates, which cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return one line of text with its control characters spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def write_line(line: str | bytes) -> None:
    """Write a line to standard output as UTF-8, whatever the locale."""
    sys.stdout.buffer.write(
        (line.encode(errors="backslashreplace") if isinstance(line, str) else line) + b"\n"
    )
