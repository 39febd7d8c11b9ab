"""What an update notes of its folders besides their blocks: what went unread, and where a share was mounted."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from ranker.retrieval.index.held import Held, matching
from ranker.retrieval.index.places import is_under
from ranker.retrieval.index.writing import Writer
from splitters.block import Unread


def unread_now(
    writer: Writer, held: Held, found: Mapping[Path, Unread], tops: set[str], read: Collection[str], removed: set[str]
) -> dict[str, Unread]:
    """Return what a walk could not read, and what is still unread outside its `tops` and the files that it `read`."""
    place = writer.places.place
    unread = {
        key: one
        for key, one in writer.state.unread.items()
        if key not in read and os.path.lexists(place(key)) and not is_under(place(key), tops)
    }
    for path, one in found.items():
        at = os.path.join(os.path.realpath(path.parent), path.name)
        is_held = os.path.islink(path) and any(entry.path in writer.entries for entry in held.under(path))
        if not (is_held or is_under(at, removed)):
            unread[writer.places.key(at)] = one
    return unread


def unread_at(writer: Writer, path: Path, *, by_name: bool) -> set[str]:
    """Return the keys of what is unread at or below a path, or else `by_name` of what it matches as typed."""
    unread, top = writer.state.unread, {os.path.realpath(path)}
    found = {key for key in unread if is_under(writer.places.place(key), top)}
    if found or not by_name or path == Path():
        return found
    names = matching(path, {one.source or "" for one in unread.values()})
    return {key for key, one in unread.items() if one.source in names}


def mounts_now(writer: Writer, held: Held, read: Collection[str]) -> tuple[str, ...]:
    """Return the mount points above the files that were `read`, and those noted before above other files."""
    place = writer.places.place
    folders = {os.path.dirname(place(key)) for key in read}
    above = {str(one) for folder in folders for one in (folder, *Path(folder).parents[:-1])}
    mounts = {writer.places.key(folder) for folder in above if os.path.ismount(folder)}
    mounts |= {key for key in writer.state.mounts if place(key) not in above and held.under(place(key))}
    return tuple(sorted(mounts))
