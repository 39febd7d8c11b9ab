"""Read whatever a Python caller passes as the thing to search."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from ranker.base.errors import InputError
from ranker.sources.given import described, given_document
from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_file, read_text
from ranker.sources.skipping import FAULTY, Skips
from ranker.sources.walking import find_files, is_index, warn_passed_over
from splitters.block import Block, Document
from splitters.options import SplitOptions

Source = str | os.PathLike[str] | Iterable[os.PathLike[str]] | Iterable[str | Mapping[str, Any] | Block]
T = TypeVar("T")


def load(source: Source, split_options: SplitOptions, read_options: ReadOptions) -> Iterator[Document]:
    """Yield the documents in text, one or more paths, or the caller's blocks. A string is never a path."""
    if isinstance(source, str):
        yield read_text(source, split_options, read_options)
        return
    if isinstance(source, bytes | bytearray | Mapping) or not isinstance(source, os.PathLike | Iterable):
        raise InputError(f"cannot search {described(source)}; give a string, a Path, or a list of blocks or Paths")
    items: list[Any] = [source] if isinstance(source, os.PathLike) else list(source)
    paths = sum(isinstance(item, os.PathLike) for item in items)
    if not paths:
        yield given_document(((f"block {n}", item) for n, item in enumerate(items, 1)), split_options)
    elif paths == len(items):
        yield from read_each(items, read_options, lambda path: read_file(path, split_options, read_options))
    else:
        raise InputError("the list mixes paths with blocks; give only Paths, or only blocks")


def read_each(
    paths: Iterable[str | os.PathLike[str]], read_options: ReadOptions, read: Callable[[Path], T]
) -> Iterator[T | Document]:
    """Yield `read` of each file under the paths, and then any that went unread, in a document without blocks.

    A file that was named must be readable. One found in a folder is warned about and passed over, unless
    none could be read at all: an empty result would then look like "not found".
    """
    paths = list(paths)
    named, failed, succeeded, skips = set(map(Path, paths)), 0, False, Skips()
    for path in find_files(paths, read_options, skips=skips):
        try:
            result = read(path)
        except InputError as error:
            if path in named:
                raise
            warn_passed_over(path, error)
            skips.add(path, FAULTY, error)
            failed += 1
        else:
            succeeded = True
            yield result
    skips.report()
    if not (failed or succeeded) and (index := next(filter(is_index, paths), None)):
        raise InputError(f"there are no files to read in {index}; give it to --index, or name the documents")
    if failed and not succeeded:
        raise InputError(f"none of the {failed} files found could be read; see the warnings for the causes")
    if unread := skips.unread():
        yield Document((), unread=tuple(unread.values()))
