"""A collection of blocks that is stored on disk, and searched by words and by meaning."""

from ranker.retrieval.index.collection import Index, store_of

__all__ = ["Index", "store_of"]
