"""Turn what a caller passes as text into blocks that can be searched."""

import functools

from ranker.lexical.corpus import Corpus
from ranker.lexical.search import Collection
from ranker.pipeline.options import Settings
from ranker.sources import loading
from ranker.sources.options import ReadOptions
from splitters.options import SplitOptions

#: Text, a file or folder, several of those, the caller's own blocks, or an Index.
Source = loading.Source | Collection

# Larger texts are not remembered, so that the memory held between calls stays small.
_REMEMBERED_CHARS = 1_000_000


def open_collection(source: Source, settings: Settings) -> Collection:
    """Return `source` ready to search. Further questions over a recent text do not split it again."""
    if isinstance(source, Collection):
        return source
    if isinstance(source, str) and len(source) <= _REMEMBERED_CHARS:
        return _remembered(source, settings.split, settings.read)
    return Corpus(loading.load(source, settings.split, settings.read), settings.split)


@functools.lru_cache(maxsize=4)
def _remembered(text: str, split: SplitOptions, read: ReadOptions) -> Corpus:
    return Corpus(loading.load(text, split, read), split)
