"""An index's folder: its settings, its lock, and the tantivy index inside it."""

import contextlib
import dataclasses
import json
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tantivy

from ranker.base.errors import InputError, RankerError, StorageError
from ranker.base.publishing import publish
from ranker.retrieval.index.rows import SCHEMA
from ranker.retrieval.terms import TERMS_VERSION
from splitters.errors import SplitError
from splitters.options import SplitOptions

FORMAT_VERSION = 3

_SETTINGS, _LOCK, _BLOCKS = "noulrank.json", "noulrank.lock", "noulrank-blocks"
# With what a writer leaves that is killed while it publishes the settings.
_OURS = re.compile(rf"{_LOCK}|{_BLOCKS}|{_SETTINGS}(\.new)?|\.\w+\.part")
_FORBIDDEN = re.compile("Permission ?denied|Read-only", re.IGNORECASE)
_SEGMENT_FILE = re.compile(r"([0-9a-f]{32})\.(?:(\d+)\.del|[\w.]+)")


class Folder:
    """The place of an index. It holds one from the moment that the settings file is published."""

    def __init__(self, path: Path) -> None:
        #: `data` is the folder of tantivy's files and the vectors.
        self.path = path
        self.data = path / _BLOCKS

    def exists(self) -> bool:
        return os.path.exists(self.path / _SETTINGS)

    def read_settings(self) -> SplitOptions:
        """Return the settings that made the blocks, refusing a format that this release cannot read."""
        if not self.exists():
            raise InputError(f"there is no index at {self.path}; make one with: ranker index add INDEX PATH")
        with self.failures("read"):
            stored = self.stored_settings()
        try:
            versions = stored["version"], stored["termsVersion"]
            if versions[0] > FORMAT_VERSION or versions[1] > TERMS_VERSION:
                raise InputError(f"the index at {self.path} is in a newer format; upgrade noulrank, or build it again")
            return SplitOptions(**stored["split"])
        except (KeyError, TypeError, SplitError) as error:
            raise StorageError(f"{self.path / _SETTINGS} is damaged; delete the index and build it again") from error

    def stored_settings(self) -> Any:
        return json.loads((self.path / _SETTINGS).read_bytes())

    def publish_settings(self, options: SplitOptions) -> None:
        """Write the settings, unless they are there already in this release's format."""
        stored = {"version": FORMAT_VERSION, "termsVersion": TERMS_VERSION, "split": dataclasses.asdict(options)}
        if not self.exists() or self.stored_settings() != stored:
            publish(self.path / _SETTINGS, json.dumps(stored, indent=2).encode() + b"\n")

    def open(self) -> tantivy.Index:
        try:
            return _opened(self.data)
        except ValueError as error:
            if not _FORBIDDEN.search(str(error)):
                raise
        # Even a reader writes a lock file. Where it may not, it reads through links from a folder where it may.
        with tempfile.TemporaryDirectory() as links:
            for file in self.data.iterdir():
                if file.suffix != ".lock":
                    Path(links, file.name).symlink_to(file)
            return _opened(Path(links))

    def state(self) -> bytes:
        """Return what changes with every commit: tantivy's list of segments."""
        return (self.data / "meta.json").read_bytes()

    def files(self) -> dict[str, os.stat_result]:
        """Return the status of each file in `data`, by its path."""
        found = {}
        for file in self.data.iterdir():
            with contextlib.suppress(FileNotFoundError):  # A writer may have merged it away.
                found[str(file)] = file.stat()
        return found

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the one writer's lock, and clear away what a failed update leaves, before and after."""
        import filelock

        fresh = not os.path.lexists(self.path)
        if not fresh and not self.exists() and not self._is_ours():
            raise InputError(f"{self.path} exists and is not an index; name a new or empty folder, before the paths")
        with self.failures("updated"):
            self.path.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.path / _LOCK, timeout=0)
            try:
                lock.acquire()
            except filelock.Timeout as error:
                raise StorageError(
                    f"another writer is updating the index at {self.path}; try again when it is done"
                ) from error
            process = os.getpid()
            try:
                self._prepare()
                yield
            finally:
                # A child that was forked meanwhile must leave its parent's work and lock alone.
                if os.getpid() == process:
                    self._share()
                    if not self.exists():
                        shutil.rmtree(self.path if fresh else self.data, ignore_errors=True)
                    lock.release()

    def sweep(self) -> None:
        """Delete the segment files that the last commit does not name. Only the writer may call this.

        They would fill the disk, and tantivy refuses to commit over a deletion file from a killed writer.
        """
        segments = json.loads(self.state())["segments"]
        live = {one["segment_id"].replace("-", ""): str((one.get("deletes") or {}).get("opstamp")) for one in segments}
        for file in self.data.iterdir():
            match = _SEGMENT_FILE.fullmatch(file.name)
            is_dead = match and (match[1] not in live or match[2] not in (None, live[match[1]]))
            if is_dead or file.name.startswith(".tmp"):
                with contextlib.suppress(PermissionError):  # Windows keeps a file that a reader has open.
                    file.unlink(missing_ok=True)

    @contextlib.contextmanager
    def failures(self, action: str) -> Iterator[None]:
        """Turn what the disk and tantivy raise into StorageError."""
        try:
            yield
        except RankerError:
            raise
        except BaseException as error:
            # tantivy raises ValueError for everything, and a panic in it is not even an Exception.
            if not isinstance(error, OSError | ValueError | sqlite3.Error) and type(error).__name__ != "PanicException":
                raise
            raise StorageError(f"the index at {self.path} could not be {action} {_diagnosis(error)}") from error

    def _share(self) -> None:
        # tantivy publishes these for their owner alone, which would lock out a server under another account.
        with contextlib.suppress(OSError):
            mode = self.data.stat().st_mode & 0o666
            for name in ("meta.json", ".managed.json"):
                (self.data / name).chmod(mode)

    def _is_ours(self) -> bool:
        with self.failures("read"):
            return self.path.is_dir() and all(map(_OURS.fullmatch, os.listdir(self.path)))

    def _prepare(self) -> None:
        if self.exists():
            self.read_settings()
            self.sweep()
            # A child that was forked during an earlier update would hold the old file's lock for as long as it lives.
            (self.data / ".tantivy-writer.lock").unlink(missing_ok=True)
        else:
            shutil.rmtree(self.data, ignore_errors=True)
            self.data.mkdir()
            tantivy.Index(SCHEMA, str(self.data)).config_reader("manual")


def _opened(blocks: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(blocks))
    # By default a thread would watch the folder for as long as the process lives.
    index.config_reader("manual")
    return index


def _diagnosis(error: BaseException) -> str:
    cause = " ".join(str(error).split())
    if re.search("No space left|disk is full|File too large|quota exceeded", cause, re.IGNORECASE):
        return "because the disk is full; free some space and try again"
    if _FORBIDDEN.search(cause):
        return "for lack of permission; check who may read and write its folder"
    return f"({cause:.200}); check the disk, or delete the index and build it again"
