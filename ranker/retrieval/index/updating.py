"""Decide which files an update reads, keeps and drops."""

import dataclasses
import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from ranker.base.errors import InputError
from ranker.retrieval.index.addresses import hide_keys, update_url
from ranker.retrieval.index.places import Held, described, matching, upwards
from ranker.retrieval.index.rows import Part
from ranker.retrieval.index.state import Entry, Root, reading_of
from ranker.retrieval.index.writing import Writer
from ranker.sources.formats import reader_version
from ranker.sources.options import FETCHING, ReadOptions
from ranker.sources.reading import check_splitting, file_bytes, read_bytes
from ranker.sources.records import is_corpus, read_records
from ranker.sources.signed import public_url, shown
from ranker.sources.skipping import FAULTY, Skips
from ranker.sources.walking import find_files, is_empty, warn_passed_over
from splitters.links import is_url
from splitters.options import SplitOptions

_REMEDY = "bring it back, or name it to index remove"


class _Scan(NamedTuple):
    """Paths to be read in one way."""

    split: SplitOptions
    read: ReadOptions
    paths: Collection[Path] = ()
    #: For a remembered folder: what it was called when it was added.
    name: str | None = None


class Update:
    """One `add` or `remove`, through a writer that the caller commits."""

    def __init__(self, writer: Writer, progress: Callable[[int], object] | None = None) -> None:
        hide_keys(writer)
        self._writer = writer
        self._state = writer.state
        self._entries = writer.entries
        self._places = writer.places
        self._held = Held(writer.entries, writer.places)
        self._progress = progress or (lambda blocks: None)
        self.counts = Counter({"added": 0, "updated": 0, "unchanged": 0, "removed": 0})
        #: What is wrong with each file or folder whose old blocks stay because it cannot be read now.
        self.kept: list[InputError] = []
        self._spared: set[str] = set()
        self._passed_over = 0
        self._skips = Skips()
        #: The files that were found, by their keys.
        self._found: dict[str, tuple[Path, Entry, _Scan]] = {}

    def add(self, urls: Sequence[str], paths: Sequence[Path], split: SplitOptions, reading: Mapping[str, Any]) -> None:
        """Read what is new or changed under the paths, drop what is no longer there, and remember the folders."""
        state = self._state
        places = self._places
        read = ReadOptions(**reading)
        for url in dict.fromkeys(urls):
            self.counts[update_url(self._writer, url, split, read, self._progress)] += 1
        self._run([_Scan(split, read, dict.fromkeys(paths))], refreshing=False)
        tops = {os.path.realpath(path) for path in paths}
        # --include picks some files to add; it does not ask for the others to go.
        roots = [root for root in state.roots if read.include or not places.is_under(self._real(root), tops)]
        # A folder that has moved, or been emptied and deleted, is forgotten.
        roots = [root for root in roots if os.path.isdir(self._real(root)) or self._held.under(self._real(root))]
        options = {name: list(v) if isinstance(v, tuple) else v for name, v in reading.items() if name not in FETCHING}
        for path in filter(Path.is_dir, paths):
            key = places.key(os.path.abspath(path))
            root = Root(path=key, name=path.as_posix(), input_format=split.input_format, options=options)
            same = [old for old in state.roots if replace(old, name=root.name) == root]
            roots = [*(old for old in roots if old not in same), (same or [root])[0]]
        state.roots = roots
        state.removed = [key for key in state.removed if not places.is_under(key, tops)]

    def refresh(self, fetching: ReadOptions) -> None:
        """Read again the folders that were added, as they were then, and the files and URLs outside them."""
        split = self._writer.settings
        scans = []
        for entry in [entry for entry in self._entries.values() if is_url(entry.path)]:
            if entry.needs_key:
                logging.getLogger("ranker").warning(f"the key of {entry.name} is not stored; to refresh it, name it")
                continue
            try:
                self.counts[update_url(self._writer, entry.path, *entry.as_added(split, fetching), self._progress)] += 1
            except InputError as error:
                self.kept.append(error)
        for root in self._state.roots:
            place = Path(self._places.place(root.path))
            if os.path.isdir(place):
                as_then = dataclasses.replace(split, input_format=root.input_format)
                scans.append(_Scan(as_then, ReadOptions(**root.options), [place], root.name))
            elif self._held.under(place):
                self._keep(place, InputError(f"{place} is not there; {_REMEDY}"))
        self._run(scans, refreshing=True)

    def remove(self, urls: Sequence[str], paths: Sequence[Path]) -> int:
        """Drop URLs, and the files that the paths name, hold or match as globs. Return how many."""
        state = self._state
        places = self._places
        chosen: dict[str, Entry] = {}
        forgotten: set[str] = set()
        for url in map(public_url, urls):
            if url not in self._entries:
                raise InputError(f"the index does not hold {shown(url)}; name the URL as it was added")
            chosen[url] = self._entries[url]
        for path in paths:
            held = self._held.under(path)
            top = [os.path.realpath(path)]
            unread = {key for key in state.unread if places.is_under(key, top)}
            if not (held or unread):
                names = matching(path, {one.source or "" for one in state.unread.values()})
                unread = {key for key, one in state.unread.items() if one.source in names}
            held = held or self._held.named_like(path)
            if not (held or unread):
                raise InputError(f"the index holds no file at {path}; name a file or folder that was added")
            chosen |= {entry.path: entry for entry in held}
            forgotten |= unread
        for entry in chosen.values():
            self._writer.drop(entry)
        tops = {os.path.realpath(path) for path in paths}
        state.roots = [root for root in state.roots if not places.is_under(self._real(root), tops)]
        inside = set(map(self._real, state.roots))
        gone = {*state.removed, *chosen, *forgotten, *(places.key(top) for top in tops if os.path.isdir(top))}
        state.removed = sorted(key for key in gone if not is_url(key) and places.is_under(key, inside))
        state.unread = {key: one for key, one in state.unread.items() if key not in forgotten}
        return len(chosen)

    def _run(self, scans: list[_Scan], *, refreshing: bool) -> None:
        removed = set(map(self._places.place, self._state.removed if refreshing else ()))
        for scan in scans:
            self._walk(scan, removed)
        tops = {os.path.realpath(path) for scan in scans for path in scan.paths}
        moved = self._held.moved({key: entry for key, (_, entry, _) in self._found.items()}, tops)
        gone = {e.path: e for e in (*self._gone(scans, tops, refreshing), *moved) if e.path not in self._found}
        if refreshing:
            self._find_singles(gone)
        self._keep_unmounted(gone, tops)
        for key in gone.keys() - self._spared:
            self._writer.drop(gone[key])
            self.counts["removed"] += 1
        names = {entry.name: key for key, entry in self._entries.items()}
        for file in self._found.values():
            self._read(*file, names)
        self._skips.report()
        self._note_unread(scans, removed)
        self._note_mounts()
        failed = self._passed_over
        if failed and not self.kept and self.counts.total() == self.counts["removed"]:
            raise InputError(f"none of the {failed} files found could be read; see the warnings for the causes")

    def _walk(self, scan: _Scan, removed: set[str]) -> None:
        # A path that is gone is no mistake if the index still holds something of it.
        present = [path for path in scan.paths if os.path.lexists(path) or not self._held.under(path)]
        for path in find_files(present, scan.read, self._keep, self._skips, confined=True):
            key = self._places.key(os.path.realpath(path))
            is_removed = key not in self._entries and self._places.is_under(key, removed)
            if not is_removed and (path in scan.paths or not _is_beir_label(path)):
                self._find(path, _name_of(path, [scan]), key, scan)

    def _find_singles(self, gone: dict[str, Entry]) -> None:
        """Find the files that no remembered folder gives, and add those that were deleted to `gone`."""
        for key, entry in self._entries.items():
            if key in self._found or key in gone or key in self._spared or is_url(key):
                continue
            place = Path(self._places.place(entry.link or key))
            if self._places.exists(entry):
                self._find(place, entry.name, key, _Scan(*entry.as_added(self._writer.settings, ReadOptions())))
            elif os.path.isdir(place.parent):
                gone[key] = entry
            else:
                self.kept.append(InputError(f"{place} is not there; {_REMEDY}"))

    def _find(self, path: Path, name: str, key: str, scan: _Scan) -> None:
        old = self._entries.get(key)
        link = self._places.key(os.path.abspath(path))
        try:
            stamp, digest = described(path, old)
        except InputError as error:
            self._pass_over(path, scan, error)
            return
        reader = reader_version(path, scan.split)
        entry = Entry(
            path=key,
            name=name,
            link=None if link == key else link,
            stamp=stamp,
            digest=digest,
            reading=reading_of(scan.split, scan.read, is_pdf=reader.startswith("pdf ")),
            reader=reader,
            named=path in scan.paths or (old is not None and old.named),
        )
        self._found[key] = path, entry, scan

    def _gone(self, scans: list[_Scan], tops: set[str], refreshing: bool) -> Iterator[Entry]:
        """Yield the files that are to be dropped unless the scans found them."""
        is_under = self._places.is_under
        links = {os.path.abspath(link) for link in self._skips.links}
        others = {real for real in map(self._real, self._state.roots) if not is_under(real, tops)}
        for scan in scans:
            for entry in (entry for path in scan.paths for entry in self._held.under(path)):
                if entry.link and is_under(entry.link, links):
                    # It stays only if the link was itself named.
                    stays = entry.named or is_under(entry.path, others)
                else:
                    stays = bool(scan.read.include) or (refreshing and entry.named)
                if not (stays and self._places.exists(entry)):
                    yield entry

    def _keep_unmounted(self, gone: Collection[str], tops: set[str]) -> None:
        """Keep the files of an empty folder that was named, or was a mount point. It is likely away, not emptied."""
        mounts = {place for place in map(self._places.place, self._state.mounts) if not os.path.ismount(place)}
        for top in sorted(filter(is_empty, tops | mounts)):
            if any(entry.path in gone and entry.path not in self._spared for entry in self._held.under(top)):
                self._keep(Path(top), InputError(f"{top} is empty, like a share that is not mounted; {_REMEDY}"))

    def _read(self, path: Path, entry: Entry, scan: _Scan, names: dict[str, str]) -> None:
        old = self._entries.get(entry.path)
        if old and _reads_alike(old, entry) and self._places.exists(old):
            self.counts["unchanged"] += 1
            return
        if names.setdefault(entry.name, entry.path) != entry.path:
            # It was named from another working folder, and two files must not pass for one source.
            entry = replace(entry, name=path.absolute().as_posix())
        if not (self.counts["added"] or self.counts["updated"] or self._passed_over):
            # A fault of the settings, such as a missing tokenizer, is not one file's.
            check_splitting(scan.split)
        try:
            self._writer.write(entry, _parts(path, entry.name, scan), self._progress)
            self.counts["updated" if old else "added"] += 1
        except InputError as error:
            self._pass_over(path, scan, error)

    def _pass_over(self, path: Path, scan: _Scan, error: InputError) -> None:
        if path in scan.paths:
            raise error
        self._keep(path, error)
        self._skips.add(path, FAULTY, error)

    def _keep(self, path: Path, error: InputError) -> None:
        """Pass over what cannot be read now. If the index holds blocks of it, they stay and the update fails."""
        if held := self._held.under(path):
            self._spared.update(entry.path for entry in held)
            self.kept.append(error)
        else:
            self._passed_over += 1
            warn_passed_over(path, error)

    def _note_unread(self, scans: list[_Scan], removed: set[str]) -> None:
        """Note what the walk could not read, beside what is still unread elsewhere."""
        places = self._places
        names = {path: entry.name for path, entry, _ in self._found.values()}
        # --include says nothing of the files that fail it.
        tops = {os.path.realpath(path) for scan in scans if not scan.read.include for path in scan.paths}
        unread = {
            key: one
            for key, one in self._state.unread.items()
            if key not in self._found and os.path.lexists(places.place(key)) and not places.is_under(key, tops)
        }
        for path, one in self._skips.unread(lambda path: names.get(path) or _name_of(path, scans)).items():
            at = os.path.join(os.path.realpath(path.parent), path.name)
            if not (places.is_under(at, removed) or (os.path.islink(path) and self._held.under(path))):
                unread[places.key(at)] = one
        self._state.unread = unread

    def _note_mounts(self) -> None:
        """Note the mount points above the files that were found, beside those noted before above other files."""
        place = self._places.place
        folders = {os.path.dirname(place(key)) for key in self._found}
        above = {one for folder in folders for one in upwards(folder)[:-1]}
        others = {key for key in self._state.mounts if place(key) not in above and self._held.under(place(key))}
        self._state.mounts = sorted({*others, *map(self._places.key, filter(os.path.ismount, above))})

    def _real(self, root: Root) -> str:
        return os.path.realpath(self._places.place(root.path))


def _name_of(path: Path, scans: Sequence[_Scan]) -> str:
    folders = ((scan.name, top) for scan in scans if scan.name for top in scan.paths if path.is_relative_to(top))
    return next((name / path.relative_to(top) for name, top in folders), path).as_posix()


def _reads_alike(old: Entry, new: Entry) -> bool:
    # The first format names no readers, and had the first version of each.
    first = old.reader is None and all(part.endswith(" 1") for part in (new.reader or "").split(", "))
    return (old.digest, old.reading) == (new.digest, new.reading) and (first or old.reader == new.reader)


def _is_beir_label(path: Path) -> bool:
    """Tell whether a file holds the queries or judgements of a BEIR folder, which are no part of its corpus."""
    part = path.parent if path.parent.name == "qrels" else path
    return part.name in ("qrels", "queries.jsonl", "queries.jsonl.gz") and any(part.parent.glob("corpus.jsonl*"))


def _parts(path: Path, name: str, scan: _Scan) -> Iterator[Part]:
    if is_corpus(path, scan.split, scan.read):
        yield from (Part.of(document, name) for document in read_records(path, scan.split, scan.read, name=name))
    else:
        yield Part.of(read_bytes(file_bytes(path, scan.read), name, scan.split, scan.read), name)
