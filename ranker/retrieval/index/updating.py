"""Decide which files an update reads, keeps and drops."""

import bisect
import dataclasses
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ranker.base.errors import InputError
from ranker.retrieval.index.addresses import hide_keys, refresh_urls, update_url
from ranker.retrieval.index.held import Held
from ranker.retrieval.index.noting import mounts_now, unread_at, unread_now
from ranker.retrieval.index.places import described, is_under
from ranker.retrieval.index.rows import Part
from ranker.retrieval.index.state import Entry, Root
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

_OCR = " ocr "


class Scan(NamedTuple):
    """Paths to be read in one way, each with the name that its files go by."""

    paths: Mapping[Path, Path]
    split: SplitOptions
    read: ReadOptions


class _File(NamedTuple):
    path: Path
    entry: Entry
    scan: Scan
    named: bool


class Update:
    """One `add` or `remove`, through a writer that the caller commits."""

    def __init__(self, writer: Writer, progress: Callable[[int], object] = lambda blocks: None) -> None:
        self._writer, self._places, self._progress = writer, writer.places, progress
        hide_keys(writer)
        self._held = Held((entry for entry in writer.entries.values() if not is_url(entry.path)), writer.places)
        self.counts = Counter({"added": 0, "updated": 0, "unchanged": 0, "removed": 0})
        #: What is wrong with each file or folder whose old blocks stay because it cannot be read now.
        self.kept: list[InputError] = []
        self._spared: set[str] = set()
        self._passed_over = 0
        self._skips = Skips()

    def add(self, given: Sequence[Path | str], split: SplitOptions, reading: Mapping[str, Any]) -> None:
        """Read what is new or changed under the paths, drop what is no longer there, and remember the folders."""
        read, paths = ReadOptions(**reading), [path for path in given if isinstance(path, Path)]
        for url in dict.fromkeys(url for url in given if isinstance(url, str)):
            self.counts[update_url(self._writer, url, split, read, self._progress)] += 1
        reading = {name: value for name, value in reading.items() if name not in FETCHING}
        self._run([Scan({path: path for path in paths}, split, read)], refreshing=False)
        state, tops = self._writer.state, {os.path.realpath(path) for path in paths}
        # --include picks some files to add; it does not ask for the others to go.
        roots = [root for root in state.roots if read.include or not is_under(self._real(root), tops)]
        # A folder that has moved, or been emptied and deleted, is forgotten.
        places = sorted(self._places.place(key) for key in self._writer.entries) if roots else []
        roots = [root for root in roots if os.path.isdir(self._real(root)) or _holds_any(self._real(root), places)]
        for path in filter(Path.is_dir, paths):
            options = {name: list(value) if isinstance(value, tuple) else value for name, value in reading.items()}
            key = self._places.key(os.path.abspath(path))
            root = Root(path=key, name=path.as_posix(), input_format=split.input_format, options=options)
            same = [old for old in state.roots if dataclasses.replace(old, name=root.name) == root]
            roots = [*(old for old in roots if old not in same), (same or [root])[0]]
        removed = tuple(key for key in state.removed if not is_under(self._places.place(key), tops))
        self._writer.state = dataclasses.replace(state, roots=tuple(roots), removed=removed)

    def refresh(self, split: SplitOptions, fetching: ReadOptions) -> None:
        """Read again the folders that were added, as they were then, and the files and URLs outside them."""
        self.kept += refresh_urls(self._writer, split, fetching, self._progress, self.counts)
        scans = []
        for root in self._writer.state.roots:
            place = Path(self._places.place(root.path))
            if os.path.isdir(place):
                as_then = dataclasses.replace(split, input_format=root.input_format)
                scans.append(Scan({place: Path(root.name)}, as_then, ReadOptions(**root.options)))
            elif self._held.under(place):
                self._keep(place, InputError(f"{place} is not there; bring it back, or name it to index remove"))
        self._run(scans, refreshing=True)

    def remove(self, given: Sequence[Path | str]) -> None:
        """Drop the files that the paths name, hold or match as globs."""
        chosen: dict[str, Entry] = {}
        for url in dict.fromkeys(public_url(url) for url in given if isinstance(url, str)):
            if url not in self._writer.entries:
                raise InputError(f"the index does not hold {shown(url)}; name the URL as it was added")
            self._drop(self._writer.entries[url])
        paths = [path for path in given if isinstance(path, Path)]
        state, place, tops = self._writer.state, self._places.place, {os.path.realpath(path) for path in paths}
        forgotten = set()
        for path in paths:
            entries = self._held.under(path) or self._held.named_like(path)
            passed_over = unread_at(self._writer, path, by_name=not self._held.under(path))
            forgotten |= passed_over
            if not (entries or passed_over):
                raise InputError(f"the index holds no file at {path}; name a file or folder that was added")
            chosen |= {entry.path: entry for entry in entries}
        for entry in chosen.values():
            self._drop(entry)
        roots = tuple(root for root in state.roots if not is_under(self._real(root), tops))
        inside = set(map(self._real, roots))
        gone = {*state.removed, *chosen, *forgotten, *(self._places.key(top) for top in tops if os.path.isdir(top))}
        removed = tuple(sorted(key for key in gone if is_under(place(key), inside)))
        unread = {key: one for key, one in state.unread.items() if key not in forgotten}
        self._writer.state = dataclasses.replace(state, roots=roots, removed=removed, unread=unread)

    def _run(self, scans: list[Scan], *, refreshing: bool) -> None:
        removed = {self._places.place(key) for key in self._writer.state.removed} if refreshing else set()
        files: dict[str, _File] = {}
        for scan in scans:
            files |= self._found(scan, removed)
        tops = {os.path.realpath(path) for scan in scans for path in scan.paths}
        gone = {entry.path: entry for entry in self._gone(scans, tops, refreshing) if entry.path not in files}
        gone |= {entry.path: entry for entry in self._held.moved({k: f.entry for k, f in files.items()}, tops)}
        if refreshing:
            files |= self._singles(files.keys() | gone.keys(), gone)
        self._keep_unmounted(gone, tops)
        for entry in gone.values():
            if entry.path not in self._spared:
                self._drop(entry)
        names = {entry.name: key for key, entry in self._writer.entries.items()}
        for file in files.values():
            self._read(file, names)
        self._skips.report()
        self._note(scans, files, removed)
        if self._passed_over and not (self.kept or any(self.counts[how] for how in ("added", "updated", "unchanged"))):
            raise InputError(
                f"none of the {self._passed_over} files found could be read; see the warnings for the causes"
            )

    def _gone(self, scans: list[Scan], tops: set[str], refreshing: bool) -> Iterator[Entry]:
        """Yield the files that are to be dropped unless the scans found them."""
        place = self._places.place
        links = {os.path.abspath(link) for link in self._skips.links}
        others = {real for real in map(self._real, self._writer.state.roots) if not is_under(real, tops)}
        for scan in scans:
            for entry in (entry for path in scan.paths for entry in self._held.under(path)):
                if entry.link and is_under(place(entry.link), links):
                    # It stays only if the link was itself named.
                    stays = entry.named or is_under(place(entry.path), others)
                else:
                    stays = bool(scan.read.include) or (refreshing and entry.named)
                if not (stays and self._places.exists(entry)):
                    yield entry

    def _keep_unmounted(self, gone: Mapping[str, Entry], tops: set[str]) -> None:
        """Keep the files of an empty folder that was named, or was a mount point. It is likely away, not emptied."""
        place = self._places.place
        mounts = {place(key) for key in self._writer.state.mounts if not os.path.ismount(place(key))}
        for folder in sorted(filter(is_empty, tops | mounts)):
            if any(entry.path in gone and entry.path not in self._spared for entry in self._held.under(folder)):
                why = f"{folder} is empty, like a share that is not mounted; bring it back, or name it to index remove"
                self._keep(Path(folder), InputError(why))

    def _note(self, scans: list[Scan], files: Mapping[str, _File], removed: set[str]) -> None:
        names = {file.path: file.entry.name for file in files.values()}
        renamed = [(top, name) for scan in scans for top, name in scan.paths.items() if top != name]

        def name_of(path: Path) -> str:
            inside = (name / path.relative_to(top) for top, name in renamed if path.is_relative_to(top))
            return names.get(path) or next(inside, path).as_posix()

        # --include says nothing of the files that fail it.
        tops = {os.path.realpath(path) for scan in scans if not scan.read.include for path in scan.paths}
        unread = unread_now(self._writer, self._held, self._skips.unread(name_of), tops, files, removed)
        mounts = mounts_now(self._writer, self._held, files)
        self._writer.state = dataclasses.replace(self._writer.state, unread=unread, mounts=mounts)

    def _found(self, scan: Scan, removed: set[str]) -> dict[str, _File]:
        # A path that is gone is no mistake if the index still holds something of it.
        present = [path for path in scan.paths if os.path.lexists(path) or not self._held.under(path)]
        files: dict[str, _File] = {}
        renamed = {path: name for path, name in scan.paths.items() if path != name}
        for path in find_files(present, scan.read, self._keep, self._skips, confined=True):
            key, named = self._places.key(os.path.realpath(path)), path in scan.paths
            is_removed = key not in self._writer.entries and is_under(self._places.place(key), removed)
            if not is_removed and (named or not _is_beir_label(path)):
                name = next((as_ / path.relative_to(top) for top, as_ in renamed.items()), path)
                files |= self._described(path, name, key, scan, named=named)
        return files

    def _singles(self, seen: set[str], gone: dict[str, Entry]) -> dict[str, _File]:
        """Return the files that no remembered folder gives, and add those that were deleted to `gone`."""
        files: dict[str, _File] = {}
        for key, entry in self._writer.entries.items():
            place = Path(self._places.place(entry.link or key))
            if key in seen or key in self._spared or is_url(key):
                continue
            if self._places.exists(entry):
                reading, _, ocr = entry.reading.partition(_OCR)
                input_format, encoding = reading.split(" ", 1)
                split = dataclasses.replace(self._writer.settings, input_format=input_format)
                scan = Scan({}, split, ReadOptions(encoding=None if encoding == "None" else encoding, ocr=ocr or None))
                files |= self._described(place, Path(entry.name), key, scan, named=False)
            elif os.path.isdir(place.parent):
                gone[key] = entry
            else:
                self.kept.append(InputError(f"{place} is not there; bring it back, or name it to index remove"))
        return files

    def _described(self, path: Path, name: Path, key: str, scan: Scan, *, named: bool) -> dict[str, _File]:
        try:
            stamp, digest = described(path, self._writer.entries.get(key))
        except InputError as error:
            if named:
                raise
            self._keep(path, error)
            self._skips.add(path, FAULTY, error)
            return {}
        link, old = self._places.key(os.path.abspath(path)), self._writer.entries.get(key)
        reader = reader_version(path, scan.split)
        ocr = _OCR + scan.read.ocr if scan.read.ocr and reader.startswith("pdf ") else ""
        entry = Entry(
            path=key,
            name=name.as_posix(),
            link=None if link == key else link,
            stamp=stamp,
            digest=digest,
            reading=f"{scan.split.input_format} {scan.read.encoding}{ocr}",
            reader=reader,
            named=named or (old is not None and old.named),
        )
        return {key: _File(path, entry, scan, named)}

    def _read(self, file: _File, names: dict[str, str]) -> None:
        entry, old = file.entry, self._writer.entries.get(file.entry.path)
        if old and _reads_alike(old, entry) and self._places.exists(old):
            self.counts["unchanged"] += 1
            return
        if names.setdefault(entry.name, entry.path) != entry.path:
            # It was named from another working folder, and two files must not pass for one source.
            entry = dataclasses.replace(entry, name=file.path.absolute().as_posix())
        if not (self.counts["added"] or self.counts["updated"] or self._passed_over):
            # A fault of the settings, such as a missing tokenizer, is not one file's.
            check_splitting(file.scan.split)
        try:
            self._writer.write(entry, _parts(file.path, entry.name, file.scan), self._progress)
        except InputError as error:
            if file.named:
                raise
            self._keep(file.path, error)
            self._skips.add(file.path, FAULTY, error)
        else:
            self.counts["updated" if old else "added"] += 1

    def _keep(self, path: Path, error: InputError) -> None:
        """Pass over what cannot be read now. If the index holds blocks of it, they stay and the update fails."""
        if held := self._held.under(path):
            self._spared.update(entry.path for entry in held)
            self.kept.append(error)
        else:
            self._passed_over += 1
            warn_passed_over(path, error)

    def _real(self, root: Root) -> str:
        return os.path.realpath(self._places.place(root.path))

    def _drop(self, entry: Entry) -> None:
        self._writer.drop(entry)
        self.counts["removed"] += 1


def _holds_any(folder: str, sorted_places: Sequence[str]) -> bool:
    at = bisect.bisect_left(sorted_places, top := os.path.join(folder, ""))
    return at < len(sorted_places) and sorted_places[at].startswith(top)


def _reads_alike(old: Entry, new: Entry) -> bool:
    # The first format names no readers, and had the first version of each.
    first = old.reader is None and all(part.endswith(" 1") for part in (new.reader or "").split(", "))
    return (old.digest, old.reading) == (new.digest, new.reading) and (first or old.reader == new.reader)


def _is_beir_label(path: Path) -> bool:
    """Tell whether a file holds the queries or judgements of a BEIR folder, which are no part of its corpus."""
    part = path.parent if path.parent.name == "qrels" else path
    return part.name in ("qrels", "queries.jsonl", "queries.jsonl.gz") and any(part.parent.glob("corpus.jsonl*"))


def _parts(path: Path, name: str, scan: Scan) -> Iterator[Part]:
    if is_corpus(path, scan.split, scan.read):
        documents = read_records(path, scan.split, scan.read, name=name)
    else:
        documents = iter([read_bytes(file_bytes(path, scan.read), name, scan.split, scan.read)])
    yield from (Part.of(document, name) for document in documents)
