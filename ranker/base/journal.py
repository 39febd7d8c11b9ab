"""Add lines to a JSON Lines file that several processes may share."""

import codecs
import os
import re
from dataclasses import dataclass
from typing import BinaryIO

from ranker.base.errors import InputError, StorageError

_HEAD_BYTES = 2**20
_USUAL_LINE_BYTES = 2**15
_VERSION = re.compile(rb'\{\s*(?:"format"\s*:\s*"[^"]*"\s*,\s*)?"version"\s*:\s*(\d{1,9})')


@dataclass(frozen=True, slots=True)
class Journal:
    """A kind of file that only grows. Its first line matches `mark`, and no other file is added to."""

    noun: str
    flag: str
    mark: re.Pattern[str]
    #: A file in a later one is not added to. None leaves that to a caller who reads it all first.
    version: int | None

    def check(self, path: str | os.PathLike[str]) -> None:
        """Raise what `append` would, so that a bad path is found before anything is paid for."""
        self.append(path, b"")

    def append(self, path: str | os.PathLike[str], line: bytes) -> None:
        """Add a line, given with its line end."""
        name = os.fspath(path)
        try:
            # Only its owner may read a new file, since it holds users' text.
            with open(name, "ab", buffering=0, opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
                if self._lacks_line_end(name) and line:
                    line = b"\n" + line
                # One write in append mode, so that the lines of several processes never mix.
                whole = file.write(line) == len(line)
        except OSError as error:
            raise StorageError(
                f"cannot add to the {self.noun} {name} ({error.strerror}); check {self.flag} and the disk"
            ) from error
        if not whole:
            raise StorageError(f"only part of a line reached the {self.noun} {name}; check the disk")

    def _lacks_line_end(self, name: str) -> bool:
        """Tell whether a killed writer or an editor left the last line open."""
        if not os.path.isfile(name):
            return False
        with open(name, "rb") as file:
            lines = iter(lambda: file.readline(_HEAD_BYTES), b"")
            head = next(filter(None, (line.removeprefix(codecs.BOM_UTF8).lstrip() for line in lines)), b"")
            if not head:
                return False
            # A later release may have added to a file that this one began.
            if self._is_newer(head) or self._is_newer(_last_line(file)):
                raise InputError(f"{name} is in a newer format; upgrade noulrank, or give {self.flag} a new file")
            if not self.mark.search(head.decode(errors="replace")):
                raise InputError(
                    f"{name} holds something other than a {self.noun}; "
                    f"give {self.flag} a new file, or an earlier {self.noun}"
                )
            file.seek(-1, os.SEEK_END)
            return file.read(1) != b"\n"

    def _is_newer(self, line: bytes) -> bool:
        found = _VERSION.match(line)
        return found is not None and self.version is not None and int(found[1]) > self.version


def _last_line(file: BinaryIO) -> bytes:
    """Return the last line that is not blank. This runs for every line added, so it first tries a short read."""
    size = file.seek(0, os.SEEK_END)
    for most in (_USUAL_LINE_BYTES, _HEAD_BYTES):
        file.seek(max(0, size - most))
        _, line_end, last = file.read().rstrip().rpartition(b"\n")
        if line_end:
            break
    return last
