"""Turn what a caller passes as text into blocks that can be searched."""

import contextlib
import functools
from pathlib import Path

from ranker.pipeline.options import Settings
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Collection
from ranker.sources import loading
from ranker.sources.options import ReadOptions
from splitters.options import SplitOptions

#: Text, a file or folder, several of those, the caller's own blocks, or an Index.
Source = loading.Source | Collection

# Larger texts and files are not remembered, so that the memory held between calls stays small.
_REMEMBERED_SIZE = 1_000_000


def open_collection(source: Source, settings: Settings) -> Collection:
    """Return `source` ready to search. Further questions over a recent text or file do not split it again."""
    if isinstance(source, Collection):
        return source
    if isinstance(source, str) and len(source) <= _REMEMBERED_SIZE:
        return _remembered(source, None, settings.split, settings.read)
    if isinstance(source, Path) and (content := _small_file(source)):
        return _remembered(source, content, settings.split, settings.read)
    return Corpus(loading.load(source, settings.split, settings.read), settings.split)


def _small_file(path: Path) -> bytes | None:
    # What cannot be read is left to the reader, which says why.
    with contextlib.suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= _REMEMBERED_SIZE:
            return path.read_bytes()
    return None


@functools.lru_cache(maxsize=4)
def _remembered(source: str | Path, content: bytes | None, split: SplitOptions, read: ReadOptions) -> Corpus:
    # A file's content is part of the key, since its size and time can stay the same through an edit.
    return Corpus(loading.load(source, split, read), split)
