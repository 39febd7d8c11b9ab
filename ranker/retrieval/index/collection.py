"""The stored collection that callers use."""

import contextlib
import dataclasses
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ranker.base.errors import InputError
from ranker.retrieval.filters import Filter
from ranker.retrieval.store import Found
from ranker.sources.options import ReadOptions
from splitters.block import Block
from splitters.declared import flag
from splitters.errors import SplitError
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.retrieval.index.folder import Folder
    from ranker.retrieval.index.snapshot import Snapshot
    from ranker.retrieval.index.updating import Update

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Index:
    """A collection of blocks in a folder on disk, to pass to `rank` or `locate` in place of text.

    The first `add` creates it. Each search sees the last complete update, whichever process made it.
    Threads may share an Index; one writer at a time may update its folder.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise InputError("an index needs the path of its folder; name one")
        self.path = Path(path).absolute()
        self._current: tuple[bytes, Snapshot] | None = None
        self._opening = threading.Lock()

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    @property
    def split_options(self) -> SplitOptions:
        """The settings that made the blocks."""
        return self._snapshot().split_options

    def add(self, paths: Paths, *, progress: Callable[[int], object] | None = None, **options: Any) -> dict[str, int]:
        """Read what is new or changed in files, folders and JSON Lines corpora, and drop what is gone from them.

        `options` are those of splitting and reading. The first call fixes the splitting settings; later
        calls inherit them, and are refused if they name others. `progress` is called with each document's
        number of blocks. Returns how many files were added, updated, unchanged and removed. After an error
        the index is as it was.
        """
        named, folder = _paths(paths), self._folder
        reading = {
            field.name: options.pop(field.name) for field in dataclasses.fields(ReadOptions) if field.name in options
        }
        read_options = ReadOptions(**reading)
        _split_options(SplitOptions(), options)
        with folder.locked():
            stored = folder.read_settings() if folder.exists() else None
            split_options = _split_options(stored or SplitOptions(), options)
            # The format belongs to the files of this call, and not to the index.
            settings = dataclasses.replace(split_options, input_format="auto")
            if stored:
                _refuse_mismatch(stored, settings)
            with self._update(settings) as update:
                update.add(named, split_options, read_options, progress or (lambda blocks: None))
            if not stored:
                folder.publish_settings(settings)
        return dict(update.counts)

    def remove(self, paths: Paths) -> dict[str, int]:
        """Drop files, given by their paths, their folders or globs, and return how many were removed."""
        named, settings = _paths(paths), self._folder.read_settings()
        with self._folder.locked(), self._update(settings) as update:
            update.remove(named)
        return {"removed": update.counts["removed"]}

    def info(self) -> dict[str, Any]:
        """Return the index's size and settings: exactly the JSON of `ranker index info`."""
        from ranker.retrieval.index.folder import FORMAT_VERSION

        snapshot = self._snapshot()
        settings = dataclasses.asdict(snapshot.split_options)
        del settings["input_format"]
        with self._folder.failures("read"):
            return {
                "path": str(self.path),
                "version": FORMAT_VERSION,
                **snapshot.counts(),
                "bytes": self._folder.size_bytes(),
                "fingerprint": snapshot.fingerprint(),
                "settings": {flag(name).removeprefix("--"): value for name, value in settings.items()},
            }

    def search(self, question: str, *, limit: int, spare: bool, where: Mapping[str, Any]) -> Found:
        """Return the best `limit` matches (0 means all) that pass `where`; with `spare`, others up to `limit`."""
        wanted, snapshot = Filter.of(where), self._snapshot()
        with self._folder.failures("read"):
            return snapshot.search(question, limit, spare, wanted)

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        """Return up to `count` blocks of the same document before `block`, and as many after it."""
        with self._folder.failures("read"):
            return self._snapshot().around(block, count)

    @property
    def _folder(self) -> "Folder":
        from ranker.retrieval.index.folder import Folder

        return Folder(self.path)

    def _snapshot(self) -> "Snapshot":
        from ranker.retrieval.index.snapshot import Snapshot

        folder = self._folder
        with self._opening, folder.failures("read"):
            if self._current is None or not folder.exists() or self._current[0] != folder.state():
                settings = folder.read_settings()
                self._current = folder.state(), Snapshot(folder.open(), settings)
            return self._current[1]

    @contextlib.contextmanager
    def _update(self, settings: SplitOptions) -> Iterator["Update"]:
        from ranker.retrieval.index.snapshot import Snapshot
        from ranker.retrieval.index.updating import Update

        index = self._folder.open()
        with contextlib.closing(Update(self._folder, index, Snapshot(index, settings).entries)) as update:
            yield update
            update.commit()


def _paths(paths: Paths) -> list[Path]:
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not given or not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in given):
        raise InputError("an index is updated from paths; name at least one file or folder")
    return list(map(Path, given))


def _split_options(base: SplitOptions, given: Mapping[str, Any]) -> SplitOptions:
    for name in given.keys() - {field.name for field in dataclasses.fields(SplitOptions)}:
        raise InputError(f"{name} is not an option of splitting or reading; see ranker index --help")
    try:
        return dataclasses.replace(base, **given)
    except SplitError as error:
        raise InputError(str(error)) from error


def _refuse_mismatch(stored: SplitOptions, asked: SplitOptions) -> None:
    for field in dataclasses.fields(stored):
        built, wanted = getattr(stored, field.name), getattr(asked, field.name)
        if built != wanted:
            raise InputError(
                f"the index was built with {flag(field.name)} {built}, not {wanted}; "
                "leave the option out, or build a new index"
            )
