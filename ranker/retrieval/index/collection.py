"""The stored collection that callers use."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ranker.base.checks import Options
from ranker.base.errors import InputError, StorageError, as_input_error
from ranker.models.naming import embedder_of
from ranker.models.published import EMBEDDERS
from ranker.models.spec import ModelSpec
from ranker.sources.options import FETCHING, ReadOptions
from ranker.sources.signed import without_fragment
from splitters.declared import declared, flag, option
from splitters.links import is_url
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder
    from ranker.retrieval.index.folder import Folder
    from ranker.retrieval.index.snapshot import Snapshot
    from ranker.retrieval.index.writing import Writer

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class AddOptions(Options):
    """What `Index.add` takes besides the options of splitting and reading."""

    embed: bool = option(False, "store each block's vector; later adds keep them")
    model: str | None = option(
        None, f"with --embed: the preset that makes them: {', '.join(EMBEDDERS)}", metavar="PRESET"
    )
    embedder: str | None = option(None, "with --embed: a hub name or a folder, in place of a preset", metavar="NAME")
    threads: int | None = option(None, "texts that are embedded side by side; all cores by default", least=1)
    purge: bool = option(False, "take replaced text off the disk, even if a large index must be written anew")


class Index:
    """A collection of blocks in a folder on disk, to pass to `rank` or `locate` in place of text.

    The first `add` creates it. Each search sees the last complete update, whichever process made it.
    Threads may share an Index; one writer at a time may update its folder.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise InputError("an index needs the path of its folder; name one")
        self.path = Path(path).absolute()
        self._current: Snapshot | None = None

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    @property
    def split_options(self) -> SplitOptions:
        """The settings that made the blocks."""
        return store_of(self).split_options

    def add(
        self,
        paths: Paths | None = None,
        *,
        embed: bool = False,
        model: str | None = None,
        embedder: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        purge: bool = False,
        progress: Callable[[int], object] | None = None,
        **options: Any,
    ) -> dict[str, int]:
        """Read what is new or changed in files, folders, URLs and JSON Lines corpora, and drop what is gone.

        Without paths, do that for everything that was added before. `embed` stores each block's vector, made by
        the preset that `model` names, or by `embedder`; from then on every update keeps the vectors in step.
        `threads` embed side by side. `purge` takes replaced text off the disk even where that rewrites a large index.
        `options` are those of splitting and reading. The first call fixes the splitting settings; later
        calls inherit them, and are refused if they name others. `progress` is called with each document's
        number of blocks. Returns how many files were added, updated, unchanged and removed.

        A file in a folder that can no longer be read keeps its old blocks, and raises InputError once the rest
        is done. After any other error the blocks are as they were.
        """
        from ranker.retrieval.index.updating import Update

        named, folder = None if paths is None else _paths(paths), self._folder
        reading = {name: options.pop(name) for name in declared(ReadOptions) if name in options}
        read = ReadOptions(**reading)
        replaces = model is not None or embedder is not None
        _split_options(None, options)
        if replaces and not embed:
            chooses = "--embedder chooses the model" if model is None else "--model chooses the preset"
            raise InputError(f"{chooses} that makes the vectors; add --embed")
        how = AddOptions(threads=threads, purge=purge)
        if named is None and not folder.exists():
            raise InputError(f"there is no index at {self.path} to refresh; run: ranker index add INDEX PATH")
        for name in [*reading.keys() - FETCHING, *options.keys() & {"input_format"}] if named is None else ():
            raise InputError(f"{flag(name)} applies to the paths that are named with it; name them, or leave it out")
        asked = embedder_of(model, embedder) if embed else None
        with folder.locked():
            split = _split_options(folder.read_settings() if folder.exists() else None, options)
            with self._writing(split, how, asked, replaces=replaces) as writer:
                update = Update(writer, progress)
                if named is None:
                    update.refresh(read)
                else:
                    update.add(*named, split, reading)
        if update.kept:
            others = f", as do those of {len(update.kept) - 1} more" if len(update.kept) > 1 else ""
            raise InputError(f"{update.kept[0]} (its old blocks stay{others}, and the rest is up to date)")
        return dict(update.counts)

    def remove(self, paths: Paths) -> dict[str, int]:
        """Drop URLs, and files given by their paths, their folders or globs, and return how many were removed."""
        from ranker.retrieval.index.updating import Update

        named, settings = _paths(paths), self._folder.read_settings()
        with self._folder.locked(), self._writing(settings, AddOptions(purge=True)) as writer:
            return {"removed": Update(writer).remove(*named)}

    def info(self) -> dict[str, Any]:
        """Return the index's size and settings: exactly the JSON of `ranker index info`."""
        return store_of(self).info()

    @property
    def _folder(self) -> "Folder":
        from ranker.retrieval.index.folder import Folder

        return Folder(self.path)

    @contextlib.contextmanager
    def _writing(
        self, split: SplitOptions, how: AddOptions, asked: ModelSpec | None = None, *, replaces: bool = False
    ) -> Iterator["Writer"]:
        """Yield a writer, and commit it. The index keeps its own embedder, unless the `asked` one `replaces` it."""
        from ranker.retrieval.index.commit import Commit
        from ranker.retrieval.index.writing import Writer

        base = Commit(self._folder)
        spec = base.vectors.spec if base.vectors and not replaces else asked
        embedder = _embedder(spec, how.threads) if spec else None
        if asked and embedder:
            # A model that cannot be had should stop the update before it begins.
            _ = embedder.model
        with contextlib.closing(Writer(base, split, embedder, purges=how.purge)) as writer:
            yield writer
            writer.commit(ends_other_runs=asked is not None)


def store_of(index: Index) -> "Snapshot":
    """Return the last complete state of an index, which no later update changes."""
    from ranker.retrieval.index.commit import Commit
    from ranker.retrieval.index.snapshot import Snapshot

    folder = index._folder
    with folder.failures("read"):
        # No lock: two threads may both open it, whereas a lock that is held during a fork is held for ever.
        while (current := index._current) is None or not folder.exists() or current.commit.mark != folder.state():
            settings = folder.read_settings()
            commit = Commit(folder)
            try:
                index._current = Snapshot(commit, settings)
            except StorageError:
                # Unless a writer has just replaced the file of vectors.
                if commit.mark == folder.state():
                    raise
        current.commit.check_whole()
        return current


def _embedder(spec: ModelSpec, threads: int | None = None) -> "Embedder":
    from ranker.models.embedder import Embedder
    from ranker.models.loader import ModelLoader

    return Embedder(spec, ModelLoader(threads=threads))


def _paths(paths: Paths) -> tuple[list[str], list[Path]]:
    """Return the URLs, and the other paths."""
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not given or not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in given):
        raise InputError("an index is updated from paths; name at least one file or folder")
    return [without_fragment(str(url)) for url in given if is_url(url)], [Path(p) for p in given if not is_url(p)]


def _split_options(stored: SplitOptions | None, given: Mapping[str, Any]) -> SplitOptions:
    """Return the settings of an index with the given options, of which only the format may differ from its own."""
    for name in given.keys() - declared(SplitOptions):
        raise InputError(f"{name} is not an option of splitting or reading; see ranker index --help")
    with as_input_error():
        asked = dataclasses.replace(stored or SplitOptions(), **given)
    if stored is None:
        return asked
    for name in declared(SplitOptions):
        if name != "input_format" and (built := getattr(stored, name)) != getattr(asked, name):
            raise InputError(
                f"the index was built with {flag(name)} {built}, not {getattr(asked, name)}; "
                "leave the option out, or build a new index"
            )
    return asked
