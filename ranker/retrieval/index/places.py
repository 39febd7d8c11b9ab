"""Where an index's files are, and whether they are as they were."""

import contextlib
import functools
import hashlib
import os
import stat
from pathlib import Path

from ranker.base.errors import InputError
from ranker.retrieval.index.commit import Commit
from ranker.retrieval.index.state import Entry
from ranker.sources.stamps import has_settled, stamp_of
from ranker.sources.walking import unreadable
from splitters.links import is_url

_SAMPLED_FILES = 50


class Places:
    """Turns paths into keys, which are paths seen from the index, and back."""

    def __init__(self, commit: Commit) -> None:
        self.home = os.path.realpath(commit.folder.path)
        if commit.state and commit.state.home != self.home:
            # The index has moved. Its files may have come along, or stayed where they were.
            keys = [entry.path for entry in commit.entries(limit=_SAMPLED_FILES)]
            self.home = max(
                (self.home, commit.state.home),
                key=lambda home: sum(os.path.exists(os.path.normpath(os.path.join(home, key))) for key in keys),
            )

    def key(self, place: str) -> str:
        """Return the key of an absolute path."""
        try:
            return Path(os.path.relpath(place, self.home)).as_posix()
        except ValueError:  # They are on different drives.
            return place

    def place(self, key: str) -> str:
        return os.path.normpath(os.path.join(self.home, key))

    def exists(self, entry: Entry) -> bool:
        """Tell whether the file is still there, and any link by which it was found still leads to it."""
        try:
            return os.path.samefile(self.place(entry.path), self.place(entry.link or entry.path))
        except OSError:
            return False

    def has_changed(self, entry: Entry) -> bool:
        """Tell whether a file differs from what was read, or has gone from a folder that is still there.

        An index that was shipped without its files cannot tell, and says no. Nor is a URL asked.
        """
        if is_url(entry.path):
            return False
        place = Path(self.place(entry.path))
        with contextlib.suppress(InputError):
            if not os.path.exists(place):
                # The top of the name under which it was added.
                depth = 1 if Path(entry.name).is_absolute() else max(1, len(Path(entry.name).parts) - 1)
                return any(os.path.isdir(folder) for folder in place.parents[:depth])
            stamp = stamp_of(_status(place))
            return stamp != entry.stamp and _remembered_digest(place, stamp) != entry.digest
        return False


def is_under(place: str, tops: set[str]) -> bool:
    """Tell whether an absolute path is one of some others, or lies below one."""
    return bool(tops) and any(str(folder) in tops for folder in (place, *Path(place).parents))


def described(path: Path, old: Entry | None) -> tuple[str | None, str]:
    """Return a file's stamp and digest, without reading it if its size and times are as before."""
    status = _status(path)
    if old and old.stamp == stamp_of(status):
        return old.stamp, old.digest
    settled = has_settled(status)
    return stamp_of(status) if settled else None, _digest(path)


def _status(path: Path) -> os.stat_result:
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(str(path), error) from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path} is not a regular file; save its content to one, and add that")
    return status


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(str(path), error) from error


@functools.lru_cache(maxsize=1024)
def _remembered_digest(path: Path, stamp: str) -> str:
    # Remembered by the stamp, so that a large corpus is not hashed for each question.
    return _digest(path)
