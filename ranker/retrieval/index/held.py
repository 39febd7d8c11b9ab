"""Find the files that an index holds by the paths that a caller gives."""

import bisect
import glob
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from ranker.retrieval.filters import Filter
from ranker.retrieval.index.places import Places
from ranker.retrieval.index.state import Entry


class Held:
    """The files of an index before an update. A lookup takes time in proportion to what it finds."""

    def __init__(self, entries: Iterable[Entry], places: Places) -> None:
        self._entries, self._places = {entry.path: entry for entry in entries}, places
        self._sorted = sorted(
            (os.path.join(places.place(key), ""), entry.path)
            for entry in self._entries.values()
            for key in {entry.path, entry.link or entry.path}
        )
        self._by_content: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in self._entries.values():
            self._by_content[os.path.basename(entry.path), entry.digest].append(entry)

    def under(self, path: Path | str) -> list[Entry]:
        """Return the files that are, or were, at or below a path."""
        keys: dict[str, None] = {}
        for top in {os.path.join(place, "") for place in (os.path.realpath(path), os.path.abspath(path))}:
            at = bisect.bisect_left(self._sorted, (top,))
            while at < len(self._sorted) and self._sorted[at][0].startswith(top):
                keys[self._sorted[at][1]] = None
                at += 1
        return [self._entries[key] for key in keys]

    def named_like(self, path: Path) -> list[Entry]:
        """Return the files that a path, as typed, names or matches."""
        found = [entry for form in ("NFC", "NFD") for entry in self.under(unicodedata.normalize(form, str(path)))]
        if found or path == Path():
            return found
        matched = matching(path, {entry.name for entry in self._entries.values()})
        return [entry for entry in self._entries.values() if entry.name in matched]

    def moved(self, found: Mapping[str, Entry], tops: set[str]) -> list[Entry]:
        """Return the files that are gone from their place because their folder is now one of `tops`.

        A folder has moved if it is gone, most of its files' names are in the new one, and one of them is unchanged.
        Equal names alone prove nothing: two folders may each have a README.
        """
        moves = set()
        for key, entry in found.items():
            twins = () if key in self._entries else self._by_content.get((os.path.basename(key), entry.digest), ())
            if lost := [self._places.place(twin.path) for twin in twins if not self._places.exists(twin)]:
                place = self._places.place(key)
                for top in tops.intersection([place, *map(str, Path(place).parents)]):
                    tail = place[len(top) :]
                    moves |= {(old[: len(old) - len(tail)], top) for old in lost if old.endswith(tail)}
        moved = []
        for old, new in moves:
            entries = [] if os.path.lexists(old) else self.under(old)
            there = (self._places.key(new + self._places.place(entry.path)[len(old) :]) in found for entry in entries)
            moved += entries if 2 * sum(there) > len(entries) else []
        return moved


def matching(path: Path, names: set[str]) -> set[str]:
    """Return the names that a path, as typed, holds or matches. Brackets are part of a name, never a glob."""
    matched = Filter((path.as_posix().replace("[", glob.escape("[")),), ()).sources_among(names)
    return matched | {name for name in names if Path(name).is_relative_to(path)}
