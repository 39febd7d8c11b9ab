"""Turn what a caller passes as text into blocks that can be searched."""

import contextlib
import dataclasses
import functools
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.pipeline.options import Settings
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.kept import KeptFiles
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.sources import loading
from ranker.sources.options import ReadOptions
from splitters.block import Document
from splitters.declared import flag
from splitters.options import SplitOptions

#: Text, a file or folder, several of those, the caller's own blocks, or an Index.
Source = loading.Source | Index

# Larger texts and files are not remembered, so that the memory held between calls stays small.
_REMEMBERED_SIZE = 1_000_000


def open_store(source: Source | Store, settings: Settings, kept: dict[Any, KeptFiles] | None = None) -> Store:
    """Return `source` ready to search. A recent text or file is not split again, nor an unchanged file in `kept`."""
    if isinstance(source, Index):
        return store_of(source)
    if isinstance(source, Store):
        return source
    split, read = settings.split, settings.read
    # An open file would otherwise pass for a list of blocks, one to a line.
    if isinstance(source, io.TextIOBase):
        source = source.read()
    if isinstance(source, str) and len(source) <= _REMEMBERED_SIZE:
        return _remembered(source, None, split, read)
    if isinstance(source, Path) and (content := _small_file(source)):
        return _remembered(source, content, split, read)
    items: Any = (
        [source] if isinstance(source, os.PathLike) else list(source) if isinstance(source, Iterator) else source
    )
    if kept is None or not (
        isinstance(items, list | tuple) and items and all(isinstance(i, os.PathLike) for i in items)
    ):
        return _corpus(items, split, read)
    files, names = kept.get((split, read)) or KeptFiles(split, read), set()
    kept.clear()
    kept[split, read] = files

    def document(path: Path) -> Document:
        names.add(path.as_posix())
        return files.document(path, path.as_posix())

    return files.corpus(loading.read_each(items, read, document), names)


def settings_for(source: Source | Store, settings: Settings) -> Settings:
    """Return `settings` with the splitting that made an index or a store. Asking for another is an error."""
    if not isinstance(source, Index | Store):
        return settings
    made, default = source.split_options, SplitOptions()
    for field in dataclasses.fields(made):
        asked, used = getattr(settings.split, field.name), getattr(made, field.name)
        # The tokenizer also counts a budget, which any index can be asked for.
        if field.name != "tokenizer" and asked not in (used, getattr(default, field.name)):
            raise InputError(
                f"the index was built with {flag(field.name)} {used}, not {asked}; "
                "leave the option out, or build another index"
            )
    split = dataclasses.replace(made, tokenizer=settings.split.tokenizer or made.tokenizer)
    return dataclasses.replace(settings, split=split)


def _corpus(source: Any, split: SplitOptions, read: ReadOptions) -> Corpus:
    first = next(iter(source), None) if isinstance(source, Iterable) else source
    return Corpus(loading.load(source, split, read), split, from_files=isinstance(first, os.PathLike))


def _small_file(path: Path) -> bytes | None:
    # What cannot be read is left to the reader, which says why.
    with contextlib.suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= _REMEMBERED_SIZE:
            return path.read_bytes()
    return None


@functools.lru_cache(maxsize=4)
def _remembered(source: str | Path, content: bytes | None, split: SplitOptions, read: ReadOptions) -> Corpus:
    # A file's content is part of the key, since its size and time can stay the same through an edit.
    return _corpus(source, split, read)
