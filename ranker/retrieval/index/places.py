"""Where an index's files are, and whether they are as they were."""

import bisect
import contextlib
import functools
import glob
import hashlib
import os
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from ranker.base.errors import InputError
from ranker.retrieval.filters import Filter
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
            homes = self.home, commit.state.home
            self.home = max(homes, key=lambda home: sum(os.path.exists(self.place(key, home)) for key in keys))

    def key(self, place: str) -> str:
        """Return the key of an absolute path."""
        try:
            return Path(os.path.relpath(place, self.home)).as_posix()
        except ValueError:  # They are on different drives.
            return place

    def place(self, key: str, home: str | None = None) -> str:
        return os.path.normpath(os.path.join(home or self.home, key))

    def is_under(self, key: str, tops: Collection[str]) -> bool:
        """Tell whether a key, or an absolute path, is one of some absolute paths or lies below one."""
        return bool(tops) and any(folder in tops for folder in upwards(self.place(key)))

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


class Held:
    """Finds which of the files that an update began with are still among its `entries`, by a caller's paths."""

    def __init__(self, entries: Mapping[str, Entry], places: Places) -> None:
        self._entries = entries
        self._places = places
        self._files = [entry for entry in entries.values() if not is_url(entry.path)]
        ways = {(key, entry.path) for entry in self._files for key in (entry.path, entry.link or entry.path)}
        self._sorted = sorted((os.path.join(places.place(key), ""), path) for key, path in ways)

    def under(self, path: Path | str) -> list[Entry]:
        """Return the files that are, or were, at or below a path. It takes time in proportion to what it finds."""
        keys: dict[str, None] = {}
        for top in {os.path.join(place, "") for place in (os.path.realpath(path), os.path.abspath(path))}:
            at = bisect.bisect_left(self._sorted, (top,))
            while at < len(self._sorted) and self._sorted[at][0].startswith(top):
                keys[self._sorted[at][1]] = None
                at += 1
        return [self._entries[key] for key in keys if key in self._entries]

    def named_like(self, path: Path) -> list[Entry]:
        """Return the files that a path, as typed, names or matches."""
        found = [entry for form in ("NFC", "NFD") for entry in self.under(unicodedata.normalize(form, str(path)))]
        matched = () if found else matching(path, {entry.name for entry in self._files})
        return found or [entry for entry in self._files if entry.name in matched]

    def moved(self, found: Mapping[str, Entry], tops: set[str]) -> list[Entry]:
        """Return the files that are gone from their place because their folder is now one of `tops`.

        A folder has moved if it is gone, most of its files' names are in the new one, and one of them is unchanged.
        Equal names alone prove nothing: two folders may each have a README.
        """
        by_content = defaultdict(list)
        moves = set()
        moved = []
        for entry in self._files:
            by_content[os.path.basename(entry.path), entry.digest].append(entry)
        for key, entry in found.items():
            twins = () if key in self._entries else by_content[os.path.basename(key), entry.digest]
            if lost := [self._places.place(twin.path) for twin in twins if not self._places.exists(twin)]:
                place = self._places.place(key)
                for top in tops.intersection(upwards(place)):
                    tail = place[len(top) :]
                    moves |= {(old.removesuffix(tail), top) for old in lost if old.endswith(tail)}
        for old, new in moves:
            entries = [] if os.path.lexists(old) else self.under(old)
            there = (self._places.key(new + self._places.place(entry.path)[len(old) :]) in found for entry in entries)
            moved += entries if 2 * sum(there) > len(entries) else []
        return moved


def upwards(place: str) -> list[str]:
    """Return an absolute path and the folders above it."""
    return [place, *map(str, Path(place).parents)]


def matching(path: Path, names: set[str]) -> set[str]:
    """Return the names that a path, as typed, holds or matches. Brackets are part of a name, never a glob."""
    matched = Filter((path.as_posix().replace("[", glob.escape("[")),), ()).sources_among(names)
    return matched | {name for name in names if Path(name).is_relative_to(path)} if path != Path() else set()


def described(path: Path, old: Entry | None) -> tuple[str | None, str]:
    """Return a file's stamp and digest, without reading it if its size and times are as before."""
    status = _status(path)
    if old and old.stamp == stamp_of(status):
        return old.stamp, old.digest
    return stamp_of(status) if has_settled(status) else None, _digest(path)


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
